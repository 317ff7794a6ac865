#include "offline/plan.h"

#include <assert.h>
#include <time.h>

#include "base/prefetch.h"
#include "offline/statuses.h"

static double clock_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static enum outcome starting_outcome(const struct pod *pod, const struct atoms *scheduler_names)
{
    if (pod_finished(pod))
        return OUTCOME_FINISHED;
    if (pod->node_name)
        return OUTCOME_BOUND;
    if (pod->terminating)
        return OUTCOME_DELETED;
    if (scheduler_names->count && !atoms_contain(scheduler_names, pod->scheduler_name))
        return OUTCOME_FOREIGN;
    return OUTCOME_PENDING;
}

/* Does to the pod what the API server does when it is created. */
static void admit_pod(struct manifests *manifests, struct pod_record *record, millis now)
{
    struct pod *pod = record->pod;
    const char *refusal = priority_resolve(&manifests->classes, &record->priority, &pod->priority);

    priority_lend_class(&manifests->classes, &record->priority, pod);
    if (refusal)
        pod->unsupported = arena_copy(&pod->object.arena, refusal);
    if (!pod->object.created)
        pod->object.created = now;
    /* The engine reports only a cause that the pod doesn't show already. */
    pod->shown_reason = pod->shown_message = NULL;
}

/* Many pods name each node, so those that have been found are kept by address. */
static void note_if_orphan(struct manifests *manifests, struct map *found_nodes,
                           struct pod_record *record)
{
    if (map_get(found_nodes, record->node))
        return;
    if (manifests_find(manifests, "Node", NULL, record->node))
        map_put(found_nodes, record->node, record);
    else
        notes_add(&manifests->notes, NOTE_ORPHANS, "%s (on %s)", record->id, record->node);
}

static void note_what_is_missing(struct manifests *manifests)
{
    bool has_nodes = false;

    VECTOR_EACH (manifest, &manifests->others)
        has_nodes |= (*manifest)->object && (*manifest)->object->kind == OBJECT_NODE;
    if (!manifests->roster.records.count)
        notes_add(&manifests->notes, NOTE_MISSING, "no pods");
    if (!has_nodes)
        notes_add(&manifests->notes, NOTE_MISSING,
                  "no nodes (`kubectl get nodes -o yaml` prints a cluster's)");
}

static const char *name_in(const char *id)
{
    const char *slash = strchr(id, '/');

    return slash ? slash + 1 : id;
}

/* Offers a pod of the workload that was named instead, or a namesake from another namespace. */
static bool fail_with_suggestion(const struct roster *roster, const char *id, struct error *error)
{
    const struct pod_record *best = NULL;

    VECTOR_EACH (record, &roster->records) {
        bool alike = string_starts_with(name_in((*record)->id), name_in(id));

        if (alike &&
            (!best || (string_starts_with((*record)->id, id) && !string_starts_with(best->id, id))))
            best = *record;
    }
    if (best)
        return error_set(error, "the input has no pod %s; did you mean %s?", id, best->id);
    return error_set(error, "the input has no pod %s", id);
}

static void keep_object(void *context, struct object *object)
{
    struct manifests *manifests = context;

    vector_push(&manifests->derived, object);
}

/* All that each pod needs is done in one pass, since they are too many to stay in the cache. */
/* Its name and UID follow it in its arena. */
PREFETCHER void prefetch_later_pod(const struct pod_records *records, size_t index)
{
    enum {
        PODS_AHEAD = 4,
        USUAL_STRINGS = 128,
    };

    if (index + PODS_AHEAD < records->count)
        prefetch(records->items[index + PODS_AHEAD]->pod, sizeof(struct pod) + USUAL_STRINGS);
}

static void apply_pods(struct plan *plan, millis now)
{
    const struct atoms *scheduler_names = &engine_policy(plan->engine)->scheduler_names;
    struct event event = {.type = EVENT_UPSERT};
    const struct pod_records *records = &plan->manifests.roster.records;
    struct map found_nodes = {0};

    for (size_t index = 0; index < records->count; index++) {
        struct pod_record *record = records->items[index];

        prefetch_later_pod(records, index);
        admit_pod(&plan->manifests, record, now);
        record->outcome = starting_outcome(record->pod, scheduler_names);
        if (record->outcome == OUTCOME_BOUND)
            note_if_orphan(&plan->manifests, &found_nodes, record);
        event.object = &record->pod->object;
        record->pod = NULL;
        engine_apply(plan->engine, &event, now);
    }
    map_free(&found_nodes);
}

static void apply_objects(struct plan *plan, millis now)
{
    struct event event = {.type = EVENT_UPSERT};

    VECTOR_EACH (manifest, &plan->manifests.others) {
        event.object = (*manifest)->object;
        (*manifest)->object = NULL;
        if (event.object)
            engine_apply(plan->engine, &event, now);
    }
    priority_classes_export(&plan->manifests.classes, keep_object, &plan->manifests);
    VECTOR_EACH (object, &plan->manifests.derived) {
        event.object = *object;
        engine_apply(plan->engine, &event, now);
    }
    plan->manifests.derived.count = 0;
    apply_pods(plan, now);
}

static void record_gpus(struct plan *plan, struct pod_record *record,
                        const struct device_grants *grants)
{
    struct arena scratch = {0};
    struct node_view view;
    bool given[MOST_DEVICES] = {0};

    if (engine_view_node(plan->engine, record->node, &scratch, &view)) {
        VECTOR_EACH (grant, &grants->list)
            given[node_find_device(view.node, grant->device)] = true;
    }
    for (int number = 0; number < MOST_DEVICES; number++) {
        if (given[number])
            *arena_append(&plan->manifests.roster.arena, &record->gpus) = number;
    }
    arena_free(&scratch);
}

static void add_victim(struct plan *plan, const struct pod *pod)
{
    struct object *like = &pod_create()->object;

    like->uid = arena_copy(&like->arena, pod->object.uid);
    vector_push(&plan->ending, like);
}

static void record_effect(struct plan *plan, const struct effect *effect)
{
    struct roster *roster = &plan->manifests.roster;
    struct pod_record *record = effect->pod->tag;

    switch (effect->type) {
    case EFFECT_BIND:
        record->outcome = OUTCOME_PLACED;
        record->node = effect->node; /* no node leaves a plan */
        if (effect->grants)
            record_gpus(plan, record, effect->grants);
        vector_push(&plan->placed, record);
        break;
    case EFFECT_WAITING:
        record->reason = effect->reason;
        record->message = roster_atom(roster, effect->message);
        break;
    case EFFECT_EVICT:
        assert(record->outcome == OUTCOME_BOUND); /* a plan confirms no bind of its own */
        record->outcome = OUTCOME_EVICTED;
        record->message = roster_atom(roster, effect->message);
        record->claimant = effect->claimant ? effect->claimant->tag : NULL;
        vector_push(&plan->evicted, record);
        add_victim(plan, effect->pod);
        break;
    default:
        break;
    }
}

static void record_effects(void *plan, const struct effects *effects)
{
    VECTOR_EACH (effect, &effects->list) {
        if (effect->pod)
            record_effect(plan, effect);
    }
}

/* Plays the kubelets, whose pods end at once. True if there were any victims. */
static bool delete_victims(struct plan *plan, millis now)
{
    bool any = plan->ending.count > 0;

    VECTOR_EACH (like, &plan->ending)
        engine_apply(plan->engine, &(struct event){.type = EVENT_DELETE, .object = *like}, now);
    plan->ending.count = 0;
    return any;
}

/* This ends, since no victim comes back. */
static void step_until_settled(struct plan *plan, struct step_limits limits, millis now)
{
    struct effects effects = {.drain = record_effects, .context = plan};

    for (bool more = true; more; effects_clear(&effects)) {
        more = engine_step(plan->engine, now, limits, &effects);
        effects_drain(&effects);
        more |= delete_victims(plan, now);
    }
    effects_free(&effects);
}

/* Causes are asked for last: the engine is slow to revise one, and this clock stands still. */
static void schedule(struct plan *plan, millis now)
{
    struct step_limits silent = STEP_UNLIMITED;

    silent.reports = 0;
    step_until_settled(plan, silent, now);
    step_until_settled(plan, STEP_UNLIMITED, now);
}

static bool share_a_gang(const struct pod_record *a, const struct pod_record *b)
{
    size_t namespace_length = (size_t)(name_in(a->id) - a->id);

    return a->gang && a->gang == b->gang && strncmp(a->id, b->id, namespace_length) == 0;
}

static void gather_victims(struct plan *plan)
{
    struct explanation *explanation = &plan->explanation;

    explanation->victims.items =
        arena_alloc(&plan->arena, plan->evicted.count, sizeof(struct eviction_view));
    VECTOR_EACH (victim, &plan->evicted) {
        const struct pod_record *claimant = (*victim)->claimant;

        if (claimant && (claimant == plan->explained || share_a_gang(claimant, plan->explained)))
            explanation->victims.items[explanation->victims.count++] = eviction_of(*victim);
    }
}

static void finish_explanation(struct plan *plan, const char *uid, const char *scheduler_name)
{
    struct explanation *explanation = &plan->explanation;

    switch (plan->explained->outcome) {
    case OUTCOME_PENDING:
        engine_explain(plan->engine, uid, &plan->arena, explanation);
        break;
    case OUTCOME_BOUND:
        *explanation = (struct explanation){
            .state = STATE_BOUND, .node = plan->explained->node, .message = ""};
        break;
    case OUTCOME_EVICTED:
        explanation->state = STATE_EVICTED;
        explanation->eviction = eviction_of(plan->explained);
        explanation->message = plan->explained->message;
        break;
    case OUTCOME_FINISHED:
        explanation->message = "The pod has finished, and holds nothing.";
        break;
    case OUTCOME_DELETED:
        explanation->message = "The pod is being deleted.";
        break;
    case OUTCOME_FOREIGN:
        explanation->message =
            arena_format(&plan->arena, "The pod asks for the scheduler \"%s\".", scheduler_name);
        break;
    case OUTCOME_PLACED: /* the trace has filled it in */
    case OUTCOME_COUNT:
        break;
    }
    explanation->pod = plan->explained->id;
    explanation->gang = plan->explained->gang;
    explanation->request = plan->explained->shape->request;
}

static bool decide_and_explain(struct plan *plan, const char *id, millis now, struct error *error)
{
    if (!plan->explained)
        return fail_with_suggestion(&plan->manifests.roster, id, error);

    const char *uid = arena_copy(&plan->arena, plan->explained->pod->object.uid);
    const char *scheduler_name = arena_copy(&plan->arena, plan->explained->pod->scheduler_name);

    apply_objects(plan, now);
    if (plan->explained->outcome == OUTCOME_PENDING)
        engine_trace(plan->engine, uid, &plan->arena, &plan->explanation);
    schedule(plan, now);
    finish_explanation(plan, uid, scheduler_name);
    gather_victims(plan);
    return true;
}

static bool decide(struct plan *plan, const struct plan_request *request, struct error *error)
{
    struct policy *policy = request->policy;

    manifests_expand(&plan->manifests);

    /* Just after the newest pod was created, so that a plan never depends on the day it is made. */
    millis now = roster_newest(&plan->manifests.roster) + SECONDS(1);

    if (request->explained)
        plan->explained = map_get_string(&plan->manifests.roster.by_id, request->explained);
    roster_close(&plan->manifests.roster);
    manifests_settle_claims(&plan->manifests);
    statuses_work_out(&plan->manifests);
    note_what_is_missing(&plan->manifests);
    policy->evicts_at_once = true;
    policy->volumes_bind_at_once = true;
    plan->engine = engine_create(policy, error);
    if (!plan->engine)
        return false;
    if (request->explained)
        return decide_and_explain(plan, request->explained, now, error);
    apply_objects(plan, now);
    schedule(plan, now);
    return true;
}

struct plan *plan_create(const struct plan_request *request, struct error *error)
{
    struct plan *plan = xcalloc(1, sizeof(*plan));
    double start = clock_seconds();
    bool good = true;

    VECTOR_EACH (path, &request->paths)
        good = good && manifests_read(&plan->manifests, *path, error);
    plan->load_seconds = clock_seconds() - start;
    if (!good)
        policy_free(request->policy);
    if (!good || !decide(plan, request, error)) {
        plan_free(plan);
        return NULL;
    }
    plan->schedule_seconds = clock_seconds() - start - plan->load_seconds;
    return plan;
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    engine_destroy(plan->engine);
    manifests_free(&plan->manifests);
    vector_free(&plan->placed);
    vector_free(&plan->evicted);
    vector_free(&plan->ending);
    arena_free(&plan->arena);
    free(plan);
}
