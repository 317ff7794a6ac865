#include "controllers.h"

/* The engine stops reckoning on a pod that outlasts its grace period by a minute. */
#define STUCK_FOR SECONDS(90)

/* Changes a pod, if it still exists, unless the edit returns false. */
static void edit_pod(struct history *history, int pod,
                     bool (*edit)(struct history *history, struct pod_state *pod))
{
    const struct record *stored = server_find(history, POD_RECORD, pod);

    if (!stored)
        return;

    struct record record = *stored;

    if (edit(history, &record.pod))
        server_update(history, record);
}

/* Workloads' controllers */

static int place_number(int workload, int slot)
{
    return workload * MOST_MEMBERS + slot;
}

static bool is_taken(const struct history *history, int place)
{
    EACH_EXISTING (record, &history->server.objects, POD_RECORD) {
        const struct pod_state *pod = &record->pod;

        if (place_number(pod->workload, pod->slot) == place &&
            (!pod->deletion_due || workload_of(history, record)->reuses_names))
            return true;
    }
    return false;
}

static void create_pod(struct history *history, int place)
{
    struct pod_state pod = {place / MOST_MEMBERS, place % MOST_MEMBERS, .node = NONE,
                            .nominated = NONE};
    const struct workload *workload = &history->workloads[pod.workload];

    if (history->deleted_workloads[pod.workload] || is_taken(history, place))
        return;
    pod.request = workload->requests[role_of_slot(pod.slot)];
    if (workload->kind == DECLARED_GANG && chance(history, 10))
        pod.request.of[CPUS]++;
    if (workload->kind != FOREIGN_PODS)
        pod.gated = chance(history, 3);
    else if (chance(history, 70))
        pod.node = roll(history, 0, MOST_NODES - 1);
    server_create(history, (struct record){POD_RECORD, .pod = pod});
}

static void plan_pods(struct history *history, int workload, int first_slot, int end_slot)
{
    millis spread = chance(history, 25) ? SECONDS(3) : 0;

    for (int slot = first_slot; slot < end_slot; slot++)
        history_plan(history, roll_delay(history, spread), create_pod,
                     place_number(workload, slot));
}

void controllers_create_group(struct history *history, int workload)
{
    struct group_state group = {.minimum = history->workloads[workload].minimum};

    if (!history->deleted_workloads[workload] && !server_find(history, GROUP_RECORD, workload))
        server_create(history, (struct record){GROUP_RECORD, workload, .group = group});
}

static bool workers_follow_leader(const struct workload *workload)
{
    return workload->kind == DECLARED_GANG && workload->leader_drives;
}

void controllers_start(struct history *history, int number)
{
    const struct workload *workload = &history->workloads[number];

    if (workload->kind == GROUP_GANG)
        history_plan(history, roll_delay(history, SECONDS(2)), controllers_create_group, number);
    plan_pods(history, number, 0, workers_follow_leader(workload) ? 1 : workload->size);
}

static bool ungate(struct history *history, struct pod_state *pod)
{
    (void)history;
    pod->gated = false;
    return true;
}

static void lift_gate(struct history *history, int pod)
{
    edit_pod(history, pod, ungate);
}

/* Another scheduler, which looks at no room */

static void bind_foreign_pod(struct history *history, int pod)
{
    server_bind(history, pod, roll(history, 0, MOST_NODES - 1), (struct start_mark){0});
}

/* Kubelets */

static bool mark_running(struct history *history, struct pod_state *pod)
{
    if (pod->phase != POD_PENDING)
        return false;
    pod->phase = POD_RUNNING;
    pod->started = history->now;
    return true;
}

static void start_pod(struct history *history, int pod)
{
    edit_pod(history, pod, mark_running);
}

void kubelet_end_pod(struct history *history, int pod, enum pod_phase phase)
{
    const struct record *stored = server_find(history, POD_RECORD, pod);

    if (!stored || stored->pod.node == NONE || pod_has_ended(&stored->pod))
        return;

    struct record record = *stored;

    record.pod.phase = phase;
    server_update(history, record);
}

static void enforce_deadline(struct history *history, int pod)
{
    kubelet_end_pod(history, pod, POD_FAILED);
}

static void finish_deletion(struct history *history, int pod)
{
    if (chance(history, 30))
        kubelet_end_pod(history, pod, POD_FAILED);
    server_remove(history, POD_RECORD, pod);
}

static void collect_orphans(struct history *history, int node)
{
    for (size_t pod = 0; pod < history->server.objects.of[POD_RECORD].count; pod++) {
        const struct record *record = server_find(history, POD_RECORD, (int)pod);

        if (record && record->pod.node == node && !server_find(history, NODE_RECORD, node))
            server_remove(history, POD_RECORD, (int)pod);
    }
}

/* Noticing */

static void notice_new_pod(struct history *history, const struct record *record)
{
    if (record->pod.gated)
        history_plan(history, roll_delay(history, SECONDS(20)), lift_gate, record->number);
    if (workload_of(history, record)->kind == FOREIGN_PODS && record->pod.node == NONE)
        history_plan(history, roll_delay(history, SECONDS(5)), bind_foreign_pod, record->number);
}

static void notice_leaving_pod(struct history *history, const struct record *record)
{
    const struct pod_state *pod = &record->pod;

    if (record->exists) {
        millis delay = chance(history, 5) ? STUCK_FOR : roll_delay(history, SECONDS(10));

        history_plan(history, delay, finish_deletion, record->number);
    }
    if (workload_of(history, record)->replaces_pods && pod->phase != POD_SUCCEEDED)
        history_plan(history, roll_delay(history, SECONDS(2)), create_pod,
                     place_number(pod->workload, pod->slot));
}

static void notice_pod(struct history *history, const struct record *before,
                       const struct record *after)
{
    const struct workload *workload = workload_of(history, after);
    const struct pod_state *was = &before->pod;
    const struct pod_state *is = &after->pod;

    if (!before->exists)
        notice_new_pod(history, after);
    if (is->node != NONE && (!before->exists || was->node == NONE))
        history_plan(history, roll_delay(history, SECONDS(1)), start_pod, after->number);
    if (is->started && !was->started && workload->run_limit)
        history_plan(history, workload->run_limit, enforce_deadline, after->number);
    if (is->started && !was->started && is->slot == 0 && workers_follow_leader(workload))
        plan_pods(history, is->workload, 1, workload->size);
    if (!after->exists || is->deletion_due != was->deletion_due)
        notice_leaving_pod(history, after);
}

void controllers_notice(struct history *history, const struct record *before,
                        const struct record *after)
{
    if (after->kind == POD_RECORD)
        notice_pod(history, before, after);
    else if (after->kind == NODE_RECORD && !after->exists)
        history_plan(history, roll_delay(history, SECONDS(40)), collect_orphans, after->number);
}
