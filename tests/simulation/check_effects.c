/* What berth may do, given what it knows. */
#include "checks.h"
#include "room.h"
#include "trace.h"

static const struct record *subject_of(struct history *history, const struct pod *pod)
{
    const struct record *record =
        snapshot_find(&history->leader->told, POD_RECORD, number_in_name(pod->object.uid));

    if (!record)
        history_fail(history, "berth acts on %s, which it knows to be gone", pod->object.uid);
    return record;
}

/* Binds */

/* In this step, from this effect on. */
static int count_binds(struct history *history, const struct effect *first, int workload)
{
    int count = 0;

    VECTOR_EACH (effect, &history->leader->effects.list) {
        if (effect >= first && effect->type == EFFECT_BIND)
            count += subject_of(history, effect->pod)->pod.workload == workload;
    }
    return count;
}

static const char *gang_obstacle(struct history *history, const struct effect *effect,
                                 const struct record *pod)
{
    const struct workload *workload = workload_of(history, pod);
    struct muster muster = muster_gang(history, history->leader, pod->pod.workload);
    int rack = rack_of(history->leader, number_in_name(effect->node));

    history->outcome.feats[FEAT_GANG_START] += !muster.staying;
    if (workload->kind == DECLARED_GANG)
        return NULL;
    if (muster.minimum == NONE)
        return "its group doesn't exist";
    if (!muster.staying &&
        muster.succeeded + count_binds(history, effect, pod->pod.workload) < muster.minimum)
        return "its gang starts below its minimum";
    if (workload->racks == ONE_RACK_REQUIRED &&
        (rack == NONE || (muster.racks && !(muster.racks & 1U << rack))))
        return "it is outside its gang's rack";
    return NULL;
}

static const char *bind_obstacle(struct history *history, const struct effect *effect)
{
    const struct record *pod = subject_of(history, effect->pod);
    const struct workload *workload = workload_of(history, pod);
    struct room room = room_measure(history, history->leader);
    const char *obstacle = room_node_obstacle(&room, pod, number_in_name(effect->node));

    if (workload->kind == FOREIGN_PODS)
        return "it is another scheduler's";
    if (node_of(history->leader, pod) != NONE)
        return "it has a node already";
    if (pod_has_ended(&pod->pod) || pod->pod.deletion_due || pod->pod.gated)
        return "it has ended, is being deleted or is gated";
    if (!obstacle)
        obstacle = room_quota_obstacle(&room, pod);
    if (obstacle)
        return obstacle;

    /* A gang stays in a queue that was removed while it ran, for as long as it has pods. */
    bool draining =
        workload->queue == QUEUE_C && !snapshot_find(&history->leader->told, QUEUE_RECORD, 0);
    bool may_go_on = workload_is_gang(workload) &&
                     (draining || room.queues[workload->queue].running & 1U << pod->pod.workload);

    if (!may_go_on && !room_queue_is_open(&room, workload->queue))
        return "its queue is closed or missing";
    return workload_is_gang(workload) ? gang_obstacle(history, effect, pod) : NULL;
}

/* Evictions */

static const char *preemption_obstacle(struct history *history, const struct workload *victim,
                                       const struct workload *claimant)
{
    const struct preemption_policy *policy = &history->configuration.preemption;
    bool foreign = victim->kind == FOREIGN_PODS;
    /* Work that runs in a queue which doesn't exist is charged to the root. */
    bool other_queue = !foreign && (victim->queue != claimant->queue || victim->queue == QUEUE_C);
    bool by_priority = policy->by_priority && victim->priority < claimant->priority;

    history->outcome.feats[by_priority ? FEAT_PREEMPTION : FEAT_RECLAIM]++;
    if (!policy->enabled || claimant->never_preempts)
        return "the claimant may not preempt";
    if (victim->consent == CONSENT_REFUSED || (foreign && !policy->foreign_victims))
        return "it is protected";
    if (victim == claimant || (!by_priority && !(policy->reclaim && other_queue)))
        return "the claimant has no claim on it";
    return NULL;
}

static const char *eviction_obstacle(struct history *history, const struct effect *effect)
{
    const struct record *pod = subject_of(history, effect->pod);
    const struct workload *workload = workload_of(history, pod);

    if (!is_staying(history->leader, pod))
        return "it has no room, or is leaving already";
    if (effect->claimant)
        return preemption_obstacle(history, workload,
                                   workload_of(history, subject_of(history, effect->claimant)));
    history->outcome.feats[FEAT_RELEASE]++;
    if (!workload_is_gang(workload) || !history->configuration.gangs.release_after)
        return "it is in no gang that may be released";
    return NULL;
}

static const char *failure_obstacle(struct history *history, const struct effect *effect)
{
    const struct record *pod = subject_of(history, effect->pod);

    history->outcome.feats[FEAT_TIMEOUT]++;
    if (!workload_of(history, pod)->fails_on_timeout || node_of(history->leader, pod) != NONE)
        return "it is not waiting in a gang that fails at its time-out";
    return NULL;
}

static void refuse(struct history *history, const char *verb, const struct effect *effect,
                   const char *obstacle)
{
    if (obstacle)
        history_fail(history, "berth %s %s, but %s", verb, effect->pod->object.uid, obstacle);
}

static void note_wins_by_share(struct history *history, const struct effect *effect)
{
    int victim = subject_of(history, effect->pod)->pod.workload;
    int claimant = subject_of(history, effect->claimant)->pod.workload;

    history->won_by_share[claimant] |=
        history->won_by_share[victim] ||
        history->workloads[victim].priority > history->workloads[claimant].priority;
}

void check_effect(struct history *history, const struct effect *effect)
{
    if (instance_is_listing(history->leader))
        history_fail(history, "berth acts while a list is open");
    history->outcome.feats[FEAT_BIND] += effect->type == EFFECT_BIND;
    if (effect->type == EFFECT_EVICT && effect->claimant)
        note_wins_by_share(history, effect);
    if (effect->type == EFFECT_BIND)
        refuse(history, "binds", effect, bind_obstacle(history, effect));
    else if (effect->type == EFFECT_EVICT)
        refuse(history, "evicts", effect, eviction_obstacle(history, effect));
    else if (effect->type == EFFECT_FAIL)
        refuse(history, "fails", effect, failure_obstacle(history, effect));
}

/* Plans */

static bool ends_a_plan(const struct effects *effects, const struct effect *effect)
{
    bool is_last = effect + 1 == effects->list.items + effects->list.count;

    return effect->claimant &&
           (is_last || !effect[1].claimant ||
            effect[1].claimant->owner.uid != effect->claimant->owner.uid ||
            (!effect->claimant->membership && effect[1].claimant != effect->claimant));
}

static void seat(struct history *history, struct room *room, const struct record *pod)
{
    int node = dealings_with(history->leader, pod->number)->nominated;

    if (node == NONE || node_of(history->leader, pod) != NONE || pod->pod.deletion_due)
        return;

    const char *obstacle = room_node_obstacle(room, pod, node);

    if (!obstacle)
        obstacle = room_quota_obstacle(room, pod);
    if (obstacle)
        history_fail(history, "berth evicts for p%d on n%d, but %s", pod->number, node, obstacle);
    room_add(room, pod, node);
}

void check_eviction_plan(struct history *history, const struct effect *effect)
{
    const struct instance *leader = history->leader;

    if (!ends_a_plan(&leader->effects, effect))
        return;

    const struct record *claimant = subject_of(history, effect->claimant);
    enum workload_kind kind = workload_of(history, claimant)->kind;
    int workload = claimant->pod.workload;
    struct muster muster = muster_gang(history, leader, workload);
    bool together =
        (kind == PLAIN_GANG || kind == GROUP_GANG) && !muster.staying && !muster.succeeded;
    struct room room = room_empty(history, leader);

    EACH_EXISTING (pod, &leader->told, POD_RECORD) {
        if (is_staying(leader, pod))
            room_add(&room, pod, node_of(leader, pod));
    }
    EACH_EXISTING (pod, &leader->told, POD_RECORD) {
        if (pod == claimant || (together && pod->pod.workload == workload))
            seat(history, &room, pod);
    }
}
