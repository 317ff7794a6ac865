#include "oracle.h"

#include "room.h"
#include "trace.h"

/* Waiting pods of one workload, and how many of them must be placed together. */
struct party {
    const struct record *pods[MOST_MEMBERS];
    int count;
    int needed;
    bool needs_leader;
};

bool pod_is_waiting(const struct history *history, const struct record *pod)
{
    return workload_of(history, pod)->kind != FOREIGN_PODS && pod->pod.node == NONE &&
           !pod_has_ended(&pod->pod);
}

/* Searching */

/* With the pods from `next` on, and on nodes of that rack unless it is NONE. */
static bool fits(const struct room *room, struct party party, int next, int rack)
{
    if (party.needed <= 0 && !party.needs_leader)
        return true;
    if (party.count - next < MAX(party.needed, 1))
        return false;

    const struct record *pod = party.pods[next];
    struct party rest = party;

    rest.needed--;
    rest.needs_leader &= role_of_slot(pod->pod.slot) != LEADER;
    for (int node = 0; node < MOST_NODES && !room_quota_obstacle(room, pod); node++) {
        if ((rack != NONE && rack_of(room->instance, node) != rack) ||
            room_node_obstacle(room, pod, node))
            continue;

        struct room fuller = *room;

        room_add(&fuller, pod, node);
        if (fits(&fuller, rest, next + 1, rack))
            return true;
    }
    return fits(room, party, next + 1, rack);
}

/* If a gang's members have come to be in several racks, berth may keep it to any one of them. */
static bool fits_as_required(const struct room *room, struct party party)
{
    int workload = party.pods[0]->pod.workload;

    if (room->history->workloads[workload].racks != ONE_RACK_REQUIRED)
        return fits(room, party, 0, NONE);

    unsigned homes = muster_gang(room->history, room->instance, workload).racks;
    unsigned fitting = 0;

    for (int rack = 0; rack < RACKS; rack++)
        fitting |= fits(room, party, 0, rack) ? 1U << rack : 0;
    return homes ? (fitting & homes) == homes : fitting != 0;
}

/* Reservations */

static bool is_in_party(const struct party *party, const struct record *pod)
{
    for (int i = 0; i < party->count; i++) {
        if (party->pods[i] == pod)
            return true;
    }
    return false;
}

/* A gang may rank above its age, since it is as old as its oldest member, or is under repair. */
static bool may_outrank(const struct history *history, const struct record *holder,
                        const struct record *pod)
{
    const struct workload *holders = workload_of(history, holder);
    int priority = workload_of(history, pod)->priority;

    if (holders->priority != priority)
        return holders->priority > priority;
    return workload_is_gang(holders) || holder->created <= pod->created;
}

/* The events don't say how many declared members a node is reserved for, so all may be there. */
static void hold_reserved(struct room *room, const struct record *holder, int node)
{
    const struct workload *workload = workload_of(room->history, holder);
    struct record member = *holder;

    room_hold(room, holder, node);
    for (int slot = 0; workload->kind == DECLARED_GANG && slot < workload->minimum; slot++) {
        member.pod.request = workload->requests[role_of_slot(slot)];
        room_hold(room, &member, node);
    }
}

/* Returns the nodes on which it took room. */
static unsigned take_reserved_room(struct history *history, const struct party *party,
                                   struct room *room)
{
    unsigned taken = 0;

    EACH_EXISTING (holder, &history->leader->told, POD_RECORD) {
        unsigned nodes = dealings_with(history->leader, holder->number)->reserved_nodes;
        bool outranks = false;

        for (int i = 0; nodes && i < party->count; i++)
            outranks |= may_outrank(history, holder, party->pods[i]);
        if (!outranks || is_in_party(party, holder) || !pod_is_waiting(history, holder))
            continue;
        taken |= nodes;
        for (int node = 0; node < MOST_NODES; node++) {
            if (nodes & 1U << node)
                hold_reserved(room, holder, node);
        }
    }
    return taken;
}

/* Preemption */

/* The plainest kind of victim, which no share, guarantee or gang can protect. */
static bool is_sure_victim(const struct history *history, const struct workload *claimant,
                           const struct record *pod)
{
    const struct workload *workload = workload_of(history, pod);

    return workload->kind == LONE_PODS && workload->queue == claimant->queue &&
           workload->priority < claimant->priority && workload->consent != CONSENT_REFUSED &&
           !history->won_by_share[pod->pod.workload] &&
           snapshot_find(&history->leader->told, NODE_RECORD, pod->pod.node);
}

/* Victims are sought on one node at a time, and nothing is evicted to start one more job. */
static bool fits_by_evicting(struct history *history, struct party party, int node)
{
    const struct workload *claimant = workload_of(history, party.pods[0]);
    struct room full = room_measure(history, history->leader);
    struct room room = room_empty(history, history->leader);

    EACH_EXISTING (pod, &history->leader->told, POD_RECORD) {
        int place = node_of(history->leader, pod);

        if (place != NONE && !(place == node && is_sure_victim(history, claimant, pod)))
            room_add(&room, pod, place);
    }
    for (enum queue_number queue = 0; queue < QUEUES; queue++)
        room.queues[queue].running = full.queues[queue].running;
    return !take_reserved_room(history, &party, &room) &&
           !room_node_obstacle(&room, party.pods[0], node) &&
           !room_quota_obstacle(&room, party.pods[0]);
}

static void judge_eviction(struct history *history, struct party party)
{
    const struct preemption_policy *policy = &history->configuration.preemption;
    const struct workload *claimant = workload_of(history, party.pods[0]);

    if (claimant->kind != LONE_PODS || claimant->never_preempts || !policy->enabled ||
        !policy->by_priority || policy->strict_budgets)
        return;
    for (int node = 0; node < MOST_NODES; node++) {
        if (fits_by_evicting(history, party, node))
            history_fail(history, "p%d waits, but could evict on n%d", party.pods[0]->number, node);
    }
}

/* Judging */

static void judge_party(struct history *history, struct party party)
{
    struct room room = room_measure(history, history->leader);

    history->outcome.feats[FEAT_JUDGED_WAIT]++;
    if (!room_queue_is_open(&room, workload_of(history, party.pods[0])->queue))
        return;
    take_reserved_room(history, &party, &room);
    if (fits_as_required(&room, party))
        history_fail(history, "p%d waits, but %s", party.pods[0]->number,
                     party.count > 1 ? "its gang fits" : "it fits");
    judge_eviction(history, party);
}

static void judge_alone(struct history *history, const struct record *pod)
{
    judge_party(history, (struct party){{pod}, .count = 1, .needed = 1});
}

static void judge_one_by_one(struct history *history, const struct party *waiting)
{
    for (int i = 0; i < waiting->count; i++)
        judge_alone(history, waiting->pods[i]);
}

static bool has_had_leader(const struct history *history, int workload, bool counting_past)
{
    EACH_EXISTING (pod, &history->leader->told, POD_RECORD) {
        if (pod->pod.workload == workload && role_of_slot(pod->pod.slot) == LEADER &&
            (is_staying(history->leader, pod) ||
             (counting_past && pod->pod.phase == POD_SUCCEEDED)))
            return true;
    }
    return false;
}

static void judge_gang(struct history *history, int number, struct party waiting)
{
    const struct workload *workload = &history->workloads[number];
    const struct record *group = server_find(history, GROUP_RECORD, number);
    struct muster muster = muster_gang(history, history->leader, number);
    /* Members that succeeded count, unless enough wait for a whole new run. */
    bool counting_past = muster.staying || waiting.count < muster.minimum;

    if (muster.minimum == NONE || (workload->needs_admission && !group->group.admitted))
        return;
    waiting.needed = muster.minimum - muster.staying - (counting_past ? muster.succeeded : 0);
    waiting.needs_leader =
        workload->needs_leader && !has_had_leader(history, number, counting_past);
    if (waiting.needed > 0 || waiting.needs_leader)
        judge_party(history, waiting);
    else
        judge_one_by_one(history, &waiting);
}

static bool is_largest_of_its_role(const struct party *waiting, const struct record *pod)
{
    for (int i = 0; i < waiting->count; i++) {
        const struct pod_state *other = &waiting->pods[i]->pod;

        if (role_of_slot(other->slot) == role_of_slot(pod->pod.slot) &&
            other->request.of[CPUS] > pod->pod.request.of[CPUS])
            return false;
    }
    return true;
}

/* With a member that fits, it has started by now or has timed out. Until it starts only a role's
 * first members are tried, and those may be its largest. */
static void judge_declared_gang(struct history *history, int number, const struct party *waiting)
{
    bool started = muster_gang(history, history->leader, number).staying > 0;

    /* Its time-out may have begun only when a reservation expired. */
    if (!started &&
        history->now <= history->leader->last_unreserved + history->workloads[number].timeout)
        return;
    for (int i = 0; i < waiting->count; i++) {
        if (started || is_largest_of_its_role(waiting, waiting->pods[i]))
            judge_alone(history, waiting->pods[i]);
    }
}

void oracle_judge_waiting_pods(struct history *history)
{
    for (int number = 0; number < history->workload_count; number++) {
        enum workload_kind kind = history->workloads[number].kind;
        struct party waiting = {0};

        EACH_EXISTING (pod, &history->leader->told, POD_RECORD) {
            if (pod->pod.workload == number && pod_is_waiting(history, pod))
                waiting.pods[waiting.count++] = pod;
        }
        if (kind == LONE_PODS)
            judge_one_by_one(history, &waiting);
        else if (kind == DECLARED_GANG)
            judge_declared_gang(history, number, &waiting);
        else if (waiting.count)
            judge_gang(history, number, waiting);
    }
}
