#include "engine/bid.h"

#include "engine/leavers.h"
#include "engine/nomination.h"

enum {
    /* Of system-cluster-critical; no class that a user can make reaches it. */
    CRITICAL_PRIORITY = 2000000000
};

#define BIND_SETTLES_WITHIN SECONDS(1)

/* Opening */

/* A reservation gives way only to a queue that could take the room back once it was used. */
static void weigh_reservations(struct bid *bid)
{
    struct engine *engine = bid->engine;

    bitmap_resize(&bid->reserved, engine->world.cluster.width);
    VECTOR_EACH (item, &engine->holds.ranked) {
        struct hold *hold = *item;

        if (!hold->applied || !hold->is_reservation)
            continue;

        const struct queue *queue = unit_job(unit_hold_of(hold)->unit)->queue;

        if (entitlement_covers(&bid->entitlement, queue) &&
            entitlement_finds_borrowing(&bid->entitlement, queue)) {
            holds_excuse(&engine->holds, hold);
            continue;
        }
        VECTOR_EACH (seat, &hold->seats)
            bitmap_put(&bid->reserved, seat->node, true);
    }
}

static void show_holds(struct bid *bid)
{
    const struct unit *unit = bid->unit;
    struct viewer viewer = {unit_standing(unit), unit->hold ? &unit->hold->hold : NULL, NEVER,
                            .heeds_all_firm = bid->reclaims};

    viewer.standing.firm |= unit_is_nominated(unit);
    holds_show(&bid->engine->holds, &viewer);
    if (!bid->reclaims)
        nominations_give_way(bid->engine, unit);
}

void bid_open(struct bid *bid, struct engine *engine, struct unit *unit)
{
    *bid = (struct bid){
        .engine = engine,
        .unit = unit,
        .crew = crew_acquire(unit),
        .job = unit_job(unit),
        .mark = txn_mark(&engine->txn),
        .retry_at = NEVER,
    };
    entitlement_prepare(engine);
    spoils_refresh(engine);
    show_holds(bid);
    leavers_lift(engine, unit->priority);
    entitlement_init(&bid->entitlement, engine, &bid->arena, bid->crew);
    bid->reclaims = entitlement_has_debtor(&bid->entitlement);
    if (bid->reclaims)
        show_holds(bid);
    weigh_reservations(bid);
}

void bid_close(struct bid *bid)
{
    txn_undo(&bid->engine->txn, bid->mark);
    crew_recount(bid->crew);
    crew_release(bid->unit, bid->crew);
    entitlement_free(&bid->entitlement);
    bitmap_free(&bid->reserved);
    arena_free(&bid->arena);
}

/* What a pod is */

int32_t victim_priority(const struct task *task)
{
    return task->gang ? MAX(task->pod->priority, task->gang->unit.priority) : task->pod->priority;
}

enum consent victim_consent(const struct engine *engine, const struct task *task)
{
    const struct pod *pod = task->pod;

    if (pod->consent != CONSENT_UNSAID || !pod->priority_class)
        return pod->consent;

    const struct priority_class_object *class =
        catalog_get(&engine->world.catalog, OBJECT_PRIORITY_CLASS, NULL, pod->priority_class);

    return class ? class->consent : CONSENT_UNSAID;
}

static bool is_of_the_system(const struct engine *engine, const struct pod *pod)
{
    return pod->priority >= CRITICAL_PRIORITY || pod_belongs_to_node(pod) ||
           (engine->policy->preemption.spare_system &&
            string_equal(pod->object.namespace, "kube-system"));
}

bool task_is_fair_game(const struct engine *engine, const struct task *task)
{
    return (task->job || engine->policy->preemption.foreign_victims) &&
           !is_of_the_system(engine, task->pod);
}

/* The two rules */

static bool is_fenced_off(const struct queue *own, const struct queue *other)
{
    for (; own->parent; own = own->parent) {
        if (own->settings.preemption_fence)
            return !other || !queue_is_within(other, own);
    }
    return false;
}

static bool is_unreclaimable(const struct queue *queue, const struct queue *shared)
{
    while (queue != shared && !queue->settings.unreclaimable)
        queue = queue->parent;
    return queue != shared;
}

/* As the queue that the two parties share sees it. */
static int64_t priority_at(int64_t priority, const struct queue *queue, const struct queue *shared)
{
    for (; queue != shared; queue = queue->parent)
        priority =
            (queue->settings.priority_fence ? 0 : priority) + queue->settings.priority_offset;
    return priority;
}

static bool yields_to_priority(const struct bid *bid, const struct task *task)
{
    return bid->engine->policy->preemption.by_priority &&
           victim_priority(task) < bid->unit->priority;
}

static enum immunity judge_across_queues(struct bid *bid, const struct task *task,
                                         const struct task *head, enum ground *ground)
{
    const struct preemption_policy *policy = &bid->engine->policy->preemption;
    const struct queue *own = bid->job->queue;
    const struct queue *other = task->job->queue;
    const struct queue *shared = common_ancestor(own, other);
    bool covered = bid->reclaims && entitlement_covers(&bid->entitlement, other);

    if (is_unreclaimable(other, shared))
        return IMMUNE_BY_QUEUE;
    /* Priority gives way to shares, or the two rules would undo each other for ever. */
    if (entitlement_shields(&bid->entitlement, other, &head->pod->shape->request))
        return IMMUNE_BY_SHARE;
    if (covered &&
        (!policy->reclaim_spares_higher || priority_at(victim_priority(task), other, shared) <=
                                               priority_at(bid->unit->priority, own, shared))) {
        *ground = GROUND_RECLAIM;
        return NOT_IMMUNE;
    }
    if (yields_to_priority(bid, task))
        return policy->within_queue ? IMMUNE_BY_QUEUE : NOT_IMMUNE;
    return covered || policy->by_priority ? IMMUNE_BY_PRIORITY : IMMUNE_BY_QUEUE;
}

static enum immunity judge_by_rule(struct bid *bid, const struct task *task,
                                   const struct task *head, enum ground *ground)
{
    const struct queue *other = task->job ? task->job->queue : NULL;

    *ground = GROUND_PRIORITY;
    if (is_fenced_off(bid->job->queue, other))
        return IMMUNE_BY_QUEUE;
    if (other && other != bid->job->queue)
        return judge_across_queues(bid, task, head, ground);
    if (!bid->engine->policy->preemption.by_priority)
        return IMMUNE_BY_QUEUE;
    return yields_to_priority(bid, task) ? NOT_IMMUNE : IMMUNE_BY_PRIORITY;
}

/* Judging */

static enum immunity immune_until(struct bid *bid, millis time, enum immunity immunity)
{
    bid->retry_at = MIN(bid->retry_at, time);
    return immunity;
}

static enum immunity judge_by_time(struct bid *bid, const struct task *task)
{
    const struct engine *engine = bid->engine;
    millis protection = MAX(engine->policy->preemption.minimum_run_time, task->pod->protected_for);
    millis mature_at = saturating_add(task_started(task), protection);

    if (!task->allocation.bound)
        return immune_until(bid, engine->now + BIND_SETTLES_WITHIN, IMMUNE_AS_UNBOUND);
    if (protection > 0 && engine->now < mature_at)
        return immune_until(bid, mature_at, IMMUNE_AS_YOUNG);
    if (engine->now < task->spared_until)
        return immune_until(bid, task->spared_until, IMMUNE_AS_UNDELETABLE);
    return NOT_IMMUNE;
}

static bool is_kin(const struct bid *bid, const struct task *task)
{
    return (task->gang && task->gang == bid->crew->gang) ||
           (task->job == bid->job && job_is_declared(bid->job));
}

enum immunity bid_judge(struct bid *bid, const struct task *task, const struct task *head,
                        enum ground *ground)
{
    const struct engine *engine = bid->engine;

    if (is_kin(bid, task))
        return IMMUNE_AS_KIN;
    if (!task_is_staying(task))
        return IMMUNE_AS_LEAVING;
    if (!task_is_fair_game(engine, task))
        return is_of_the_system(engine, task->pod) ? IMMUNE_AS_SYSTEM : IMMUNE_AS_FOREIGN;

    enum immunity immunity = judge_by_rule(bid, task, head, ground);

    if (immunity)
        return immunity;
    if (bid->spares_reclaimers && task->won_by_share && *ground == GROUND_PRIORITY)
        return IMMUNE_AS_RECLAIMER;

    enum consent consent = victim_consent(engine, task);

    if (consent == CONSENT_REFUSED ||
        (engine->policy->preemption.needs_consent && consent != CONSENT_GIVEN))
        return IMMUNE_BY_CHOICE;
    return judge_by_time(bid, task);
}
