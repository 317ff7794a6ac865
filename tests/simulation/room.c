#include "room.h"

static const struct dealings *find_dealings(const struct instance *instance,
                                            const struct record *pod)
{
    static const struct dealings none = {.sent_to = NONE};

    return (size_t)pod->number < instance->dealings.count ? &instance->dealings.items[pod->number]
                                                          : &none;
}

int node_of(const struct instance *instance, const struct record *pod)
{
    if (pod_has_ended(&pod->pod))
        return NONE;
    return pod->pod.node != NONE ? pod->pod.node : find_dealings(instance, pod)->sent_to;
}

bool is_staying(const struct instance *instance, const struct record *pod)
{
    return node_of(instance, pod) != NONE && !pod->pod.deletion_due &&
           !find_dealings(instance, pod)->evicting;
}

int rack_of(const struct instance *instance, int node)
{
    const struct record *record = snapshot_find(&instance->told, NODE_RECORD, node);

    return record ? record->node.rack : NONE;
}

struct muster muster_gang(const struct history *history, const struct instance *instance,
                          int workload)
{
    const struct record *group = snapshot_find(&instance->told, GROUP_RECORD, workload);
    struct muster muster = {.minimum = history->workloads[workload].minimum};

    if (history->workloads[workload].kind == GROUP_GANG)
        muster.minimum = group ? group->group.minimum : NONE;
    EACH_EXISTING (pod, &instance->told, POD_RECORD) {
        if (pod->pod.workload != workload)
            continue;
        muster.succeeded += pod->pod.phase == POD_SUCCEEDED;
        if (!is_staying(instance, pod))
            continue;

        int rack = rack_of(instance, node_of(instance, pod));

        muster.staying++;
        muster.racks |= rack == NONE ? 0 : 1U << rack;
    }
    return muster;
}

/* Adding up */

static void add(struct amounts *sum, struct amounts more)
{
    for (enum resource kind = 0; kind < RESOURCE_KINDS; kind++)
        sum->of[kind] += more.of[kind];
}

void room_hold(struct room *room, const struct record *pod, int node)
{
    const struct workload *workload = workload_of(room->history, pod);

    add(&room->nodes[node].used, pod->pod.request);
    if (workload->kind == FOREIGN_PODS)
        return;
    for (int queue = workload->queue; queue != NONE; queue = queue_parent(queue)) {
        add(&room->queues[queue].used, pod->pod.request);
        add(&room->queues[queue].by_user[workload->user], pod->pod.request);
    }
}

void room_add(struct room *room, const struct record *pod, int node)
{
    const struct workload *workload = workload_of(room->history, pod);
    struct node_use *use = &room->nodes[node];

    room_hold(room, pod, node);
    use->present |= 1U << workload->colour;
    if (workload->shuns != NONE && workload->shuns_rack)
        use->shunned_in_rack |= 1U << workload->shuns;
    else if (workload->shuns != NONE)
        use->shunned_on_node |= 1U << workload->shuns;
    if (workload->kind == FOREIGN_PODS)
        return;
    for (int queue = workload->queue; queue != NONE; queue = queue_parent(queue))
        room->queues[queue].running |= 1U << pod->pod.workload;
}

struct room room_empty(const struct history *history, const struct instance *instance)
{
    return (struct room){history, .instance = instance};
}

struct room room_measure(const struct history *history, const struct instance *instance)
{
    struct room room = room_empty(history, instance);

    EACH_EXISTING (pod, &instance->told, POD_RECORD) {
        if (node_of(instance, pod) != NONE)
            room_add(&room, pod, node_of(instance, pod));
    }
    return room;
}

/* Nodes */

static bool is_repelled(const struct room *room, const struct workload *workload, int node)
{
    int rack = rack_of(room->instance, node);
    unsigned own = 1U << workload->colour;
    unsigned shunned = workload->shuns == NONE ? 0 : 1U << workload->shuns;

    for (int other = 0; other < MOST_NODES; other++) {
        const struct node_use *use = &room->nodes[other];
        bool same_rack = rack != NONE && rack_of(room->instance, other) == rack;

        if ((other == node && use->shunned_on_node & own) ||
            (same_rack && use->shunned_in_rack & own) ||
            ((workload->shuns_rack ? same_rack : other == node) && use->present & shunned))
            return true;
    }
    return false;
}

const char *room_node_obstacle(const struct room *room, const struct record *pod, int node)
{
    const struct record *record = snapshot_find(&room->instance->told, NODE_RECORD, node);
    const struct workload *workload = workload_of(room->history, pod);

    if (!record)
        return "there is no such node";
    if (record->node.cordoned)
        return "the node is cordoned";
    if (workload->only_rack != NONE && workload->only_rack != record->node.rack)
        return "the pod does not select the node";
    for (enum resource kind = 0; kind < RESOURCE_KINDS; kind++) {
        int asked = pod->pod.request.of[kind];

        if (asked && room->nodes[node].used.of[kind] + asked > record->node.allocatable.of[kind])
            return "it overbooks the node";
    }
    return is_repelled(room, workload, node) ? "it breaks an anti-affinity" : NULL;
}

/* Queues */

static const struct queue_facts *find_queue(const struct room *room, int queue)
{
    const struct record *object = snapshot_find(&room->instance->told, QUEUE_RECORD, 0);

    if (queue != QUEUE_C)
        return &room->history->configuration.queues[queue];
    return object ? &object->queue : NULL;
}

bool room_queue_is_open(const struct room *room, int queue)
{
    for (; queue != NONE; queue = queue_parent(queue)) {
        const struct queue_facts *facts = find_queue(room, queue);

        if (!facts || facts->closed)
            return false;
    }
    return true;
}

static bool exceeds(struct amounts used, struct amounts asked, struct amounts maximum)
{
    for (enum resource kind = 0; kind < RESOURCE_KINDS; kind++) {
        if (asked.of[kind] && maximum.of[kind] && used.of[kind] + asked.of[kind] > maximum.of[kind])
            return true;
    }
    return false;
}

const char *room_quota_obstacle(const struct room *room, const struct record *pod)
{
    const struct workload *workload = workload_of(room->history, pod);

    for (int queue = workload->queue; queue != NONE; queue = queue_parent(queue)) {
        const struct queue_facts *facts = find_queue(room, queue);
        const struct queue_use *use = &room->queues[queue];

        if (!facts)
            continue;
        if (exceeds(use->used, pod->pod.request, facts->maximum))
            return "it overbooks a queue";
        if (exceeds(use->by_user[workload->user], pod->pod.request, facts->user_maximum))
            return "it overbooks its user's limit";
        if (facts->max_jobs && !(use->running & 1U << pod->pod.workload) &&
            __builtin_popcount(use->running) >= facts->max_jobs)
            return "it starts one job too many";
    }
    return NULL;
}
