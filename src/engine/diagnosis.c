/* Puts into words why a unit waits. */
#include "base/hash.h"
#include "engine/baton.h"
#include "engine/hand_on.h"
#include "engine/node_groups.h"
#include "engine/nomination.h"
#include "engine/profiles.h"
#include "engine/quota.h"
#include "engine/reports.h"
#include "engine/supply.h"
#include "model/quantity.h"

/* No amount of waiting helps a pod that is larger than every node. */
static void describe_oversize(const struct engine *engine, const struct shape *shape,
                              struct text *message)
{
    const struct cluster *cluster = &engine->world.cluster;
    char asked[QUANTITY_TEXT_SIZE];
    char offered[QUANTITY_TEXT_SIZE];

    VECTOR_EACH (amount, &shape->request) {
        const struct column *column = cluster_column(cluster, amount->name);
        int64_t largest = 0;

        for (size_t node = 0; column && node < cluster->width && largest < amount->value; node++)
            largest = MAX(largest, column->allocatable[node]);
        if (largest && largest < amount->value)
            text_format(message, " It asks for %s %s, and the largest node has %s.",
                        policy_format_amount(engine->policy, amount->name, amount->value, asked),
                        amount->name,
                        policy_format_amount(engine->policy, amount->name, largest, offered));
    }
}

static void append_holder(struct text *message, const struct unit_hold *hold)
{
    const struct unit *unit = hold->unit;

    if (hold->kind == HOLD_PROMISE)
        text_append(message, "pods that were handed on");
    else if (!unit)
        text_format(message, "the next pod with the key %s", hold->replaces.key);
    else if (unit->of_gang)
        text_format(message, "the gang %s/%s", unit_gang(unit)->key.namespace,
                    unit_gang(unit)->key.name.name);
    else
        text_format(message, "%s/%s", unit_task(unit)->pod->object.namespace,
                    unit_task(unit)->pod->object.name);
}

static bool would_fit_but_for_holds(struct engine *engine, const struct request *request, int node)
{
    return node_takes_but_for_holds(engine, request->pod->shape, request->pipeline, node) &&
           (!request->within || bitmap_test(request->within, node)) &&
           !placer_node_takes(&engine->placer, request->pod->shape, request->pipeline, node);
}

/* Of the holds that are shown, the first on the node; NULL if there is none. */
static const struct hold *first_hold_among(const struct node_seats *seats)
{
    const struct hold *first = NULL;

    VECTOR_EACH (seat, seats) {
        const struct hold *hold = seat->hold;

        if (hold->applied && (!first || standing_before(&hold->standing, &first->standing)))
            first = hold;
    }
    return first;
}

/* A node that looks free to its user but is not needs saying. It names the first such hold. */
static bool describe_hold(struct engine *engine, const struct request *request,
                          struct text *message)
{
    const struct shape *shape = request->pod->shape;
    bool needs_room =
        placer_pipeline(&engine->placer, shape, request->pipeline)->checks_all_resources;
    const struct hold *first = NULL;
    int held_node = NO_NODE;

    for (int node = 0; (size_t)node < engine->holds.by_node.count; node++) {
        const struct node_seats *seats = &engine->holds.by_node.items[node];

        if (!seats->count ||
            (needs_room && !supply_may_fit(engine, &shape->request, node, &OVERLOOKING_HOLDS)))
            continue;

        const struct hold *hold = first_hold_among(seats);

        if (hold && (!first || standing_before(&hold->standing, &first->standing)) &&
            would_fit_but_for_holds(engine, request, node)) {
            first = hold;
            held_node = node;
        }
    }
    if (!first)
        return false;
    text_format(message, " Room on %s is held for ", engine->world.cluster.sites[held_node]->name);
    append_holder(message, unit_hold_of(first));
    text_append(message, ".");
    return true;
}

uint64_t diagnose_request(struct engine *engine, const struct request *request,
                          struct text *message)
{
    uint64_t cause = placer_diagnose(&engine->placer, request, message);

    if (!engine->world.cluster.node_count)
        return cause;
    describe_oversize(engine, request->pod->shape, message);
    return describe_hold(engine, request, message) ? hash_string("held", cause) : cause;
}

static uint64_t diagnose_task(struct engine *engine, struct task *task, struct text *message)
{
    struct request request = {task->pod, task->pipeline, NULL};
    struct bitmap bounds = {0};

    holds_show_to(engine, &task->unit);
    if (task->gang && gang_locality(task->gang)) {
        struct crew *crew = crew_of_one(task);
        struct search search;

        search_begin(&search, engine, crew, NULL);
        node_groups_find_nearest(&search, &bounds);
        search_end(&search);
        crew_free(crew);
        request.within = &bounds;
    }

    uint64_t cause = diagnose_request(engine, &request, message);

    bitmap_free(&bounds);
    return cause;
}

static bool is_stopped_by_queue(struct engine *engine, const struct unit *unit,
                                struct diagnosis *out)
{
    const struct job *job = unit_job(unit);
    bool barred = !unit->lane || unit->lane->state == LANE_BARRED;

    if (barred && job && job_is_refused(job) && (unit->of_gang || !unit_task(unit)->pod->gates)) {
        text_append(&out->message, job->refusal);
        out->reason = job->reason;
        out->cause = hash_string(job->refusal, 0) | 1;
        return true;
    }
    if (barred)
        return false;
    holds_show_to(engine, unit);

    struct overdraft overdraft = quota_check_unit(engine, unit);

    if (overdraft.quota)
        overdraft_describe(engine->policy, &overdraft, out);
    return overdraft.quota != NULL;
}

static void describe_nomination(const struct unit *unit, struct diagnosis *out)
{
    if (unit->of_gang)
        text_format(&out->message, "room is held for the gang %s", unit_gang(unit)->key.name.name);
    else
        text_format(&out->message, "room is held for it on %s", unit_task(unit)->nominated);
    text_append(&out->message, ", and it waits for the pods that are leaving to end");
    out->reason = REASON_VICTIMS;
    out->cause = hash_string(text_string(&out->message), out->reason) | 1;
}

void diagnose_unit(struct engine *engine, const struct unit *unit, struct diagnosis *out)
{
    text_truncate(&out->message, 0);
    if (unit_is_nominated(unit)) {
        describe_nomination(unit, out);
        return;
    }
    if (is_stopped_by_queue(engine, unit, out) || baton_diagnose(engine, unit, out))
        return;
    if (unit->of_gang) {
        gang_diagnose(engine, unit_gang(unit), out);
        return;
    }

    struct task *task = unit_task(unit);
    const struct pod *pod = task->pod;
    struct text *message = &out->message;

    if (pod->gates) {
        out->reason = REASON_GATED;
        text_format(message, "waiting for scheduling gates: %s", pod->gates);
    } else if (pod->unsupported) {
        out->reason = REASON_UNSUPPORTED;
        text_append(message, pod->unsupported);
    } else if (profiles_lack(engine, pod)) {
        out->reason = REASON_UNKNOWN_PROFILE;
        profiles_describe_lack(engine, pod, message);
    } else if (task->bind_error) {
        out->reason = REASON_BIND_FAILED;
        text_format(message, "the bind failed, and will be tried again: %s", task->bind_error);
    } else {
        out->reason = REASON_UNSCHEDULABLE;
        out->cause = diagnose_task(engine, task, message) | 1;
        hand_on_describe(engine, unit, message);
        return;
    }
    out->cause = hash_string(text_string(message), out->reason) | 1;
}
