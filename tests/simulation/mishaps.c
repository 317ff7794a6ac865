#include "mishaps.h"

#include "checks.h"
#include "controllers.h"
#include "generator.h"
#include "trace.h"

/* Copies one that exists, chosen at random. False if there is none. */
static bool pick(struct history *history, enum record_kind kind, struct record *out)
{
    int seen = 0;

    EACH_EXISTING (record, &history->server.objects, kind) {
        if (roll(history, 0, seen++) == 0)
            *out = *record;
    }
    return seen > 0;
}

/* Pods and workloads */

static void end_a_pod(struct history *history)
{
    struct record pod;

    if (pick(history, POD_RECORD, &pod))
        kubelet_end_pod(history, pod.number, chance(history, 75) ? POD_SUCCEEDED : POD_FAILED);
}

static void delete_a_pod(struct history *history)
{
    struct record pod;

    if (!pick(history, POD_RECORD, &pod))
        return;
    if (chance(history, 25))
        server_remove(history, POD_RECORD, pod.number);
    else
        server_delete_pod(history, pod.number);
}

static void resize_a_pod(struct history *history)
{
    struct record pod;

    if (!pick(history, POD_RECORD, &pod))
        return;
    pod.pod.request.of[CPUS] = roll(history, 1, 4);
    server_update(history, pod);
}

static void delete_a_workload(struct history *history)
{
    int workload = roll(history, 0, history->workload_count - 1);

    history->deleted_workloads[workload] = true;
    if (chance(history, 70))
        server_remove(history, GROUP_RECORD, workload);
    for (size_t pod = 0; pod < history->server.objects.of[POD_RECORD].count; pod++) {
        const struct record *record = server_find(history, POD_RECORD, (int)pod);

        if (record && record->pod.workload == workload)
            server_delete_pod(history, (int)pod);
    }
}

static void change_a_group(struct history *history)
{
    struct record group;

    if (!pick(history, GROUP_RECORD, &group))
        return;
    if (chance(history, 50)) {
        group.group.minimum = roll(history, 1, 4);
        server_update(history, group);
        return;
    }
    server_remove(history, GROUP_RECORD, group.number);
    if (chance(history, 80))
        history_plan(history, roll_delay(history, SECONDS(10)), controllers_create_group,
                     group.number);
}

/* Nodes */

static void create_node(struct history *history, int node)
{
    if (!server_find(history, NODE_RECORD, node))
        server_create(history, (struct record){NODE_RECORD, node, .node = generate_node(history)});
}

static void add_a_node(struct history *history)
{
    create_node(history, roll(history, 0, MOST_NODES - 1));
}

static void lose_a_node(struct history *history)
{
    struct record node;

    if (!pick(history, NODE_RECORD, &node))
        return;
    history->outcome.feats[FEAT_NODE_LOSS]++;
    server_remove(history, NODE_RECORD, node.number);
    if (chance(history, 70))
        history_plan(history, roll_delay(history, SECONDS(20)), create_node, node.number);
}

static void change_a_node(struct history *history)
{
    struct record node;

    if (!pick(history, NODE_RECORD, &node))
        return;
    if (chance(history, 50))
        node.node = generate_node(history);
    else if (chance(history, 70))
        node.node.cordoned = !node.node.cordoned;
    server_update(history, node);
}

/* Rules */

static void change_the_queue(struct history *history)
{
    if (chance(history, 30))
        server_remove(history, QUEUE_RECORD, 0);
    else
        server_create(history, (struct record){QUEUE_RECORD, .queue = generate_queue(history)});
}

static void change_a_budget(struct history *history)
{
    struct record budget = {BUDGET_RECORD, .number = roll(history, 0, COLOURS - 1)};

    budget.disruptions_allowed = roll(history, 0, 2);
    if (chance(history, 20))
        server_remove(history, BUDGET_RECORD, budget.number);
    else
        server_create(history, budget);
}

static void reload(struct history *history)
{
    trace(history, "berth reloads");
    history->outcome.feats[FEAT_RELOAD]++;
    if (chance(history, 75))
        generate_configuration(history);
    instance_reload(history, history->leader);
    if (history->standby)
        instance_reload(history, history->standby);
}

/* berth and its connections */

static struct instance *pick_instance(struct history *history)
{
    return history->standby && chance(history, 30) ? history->standby : history->leader;
}

static void expire_a_watch(struct history *history)
{
    enum record_kind kind = chance(history, 50) ? POD_RECORD : roll(history, 0, RECORD_KINDS - 1);

    history->outcome.feats[FEAT_RELIST]++;
    watch_relist(history, pick_instance(history), kind);
}

static void stall_a_watch(struct history *history)
{
    struct instance *instance = pick_instance(history);
    struct watch *watch = &instance->watches[roll(history, POD_RECORD, GROUP_RECORD)];

    watch->stalled_until = history->now + SECONDS(roll(history, 1, 30));
}

static void lose_the_leader(struct history *history)
{
    struct instance *standby = history->standby;

    trace(history, standby ? "the standby takes over" : "berth restarts");
    history->outcome.feats[standby ? FEAT_TAKEOVER : FEAT_RESTART]++;
    writes_abandon(history);
    if (!standby) {
        instance_destroy(history->leader);
        history->leader = instance_start(history, true);
        return;
    }
    history->standby = history->leader;
    history->leader = standby;
    instance_demote(history, history->standby);
    instance_promote(history, standby);
    check_books(history, standby);
}

/* As a request to its routes may, between any two events. */
static void question_berth(struct history *history)
{
    struct instance *instance = pick_instance(history);
    struct arena arena = {0};
    struct explanation explanation;
    struct job_views jobs;
    struct pod_views pods;
    struct hold_views holds;
    struct cluster_view cluster;

    trace(history, "the %s is asked about every pod", instance->leads ? "leader" : "standby");
    EACH_EXISTING (pod, &instance->told, POD_RECORD)
        engine_explain(instance->engine, name_of("p", pod->number).text, &arena, &explanation);
    engine_view_jobs(instance->engine, &arena, &jobs);
    engine_page_pods(instance->engine, &(struct pod_filter){0}, &(struct page){.limit = SIZE_MAX},
                     &arena, &pods);
    engine_page_holds(instance->engine, &(struct page){.limit = SIZE_MAX}, &arena, &holds);
    engine_view_cluster(instance->engine, &arena, &cluster);
    arena_free(&arena);
    check_books(history, instance);
}

/* Choosing */

static const struct mishap {
    void (*cause)(struct history *history);
    int weight;
} mishaps[] = {
    {generate_workload, 26}, {end_a_pod, 8},        {delete_a_pod, 10},   {resize_a_pod, 4},
    {delete_a_workload, 4},  {change_a_group, 3},   {add_a_node, 3},      {lose_a_node, 4},
    {change_a_node, 5},      {change_the_queue, 3}, {change_a_budget, 2}, {reload, 5},
    {expire_a_watch, 6},     {stall_a_watch, 4},    {lose_the_leader, 7}, {question_berth, 3},
};

void cause_a_mishap(struct history *history)
{
    const struct mishap *chosen = &mishaps[0];
    int total = chosen->weight;

    for (size_t i = 1; i < ARRAY_LEN(mishaps); i++) {
        if (!(history->climate.mishaps & 1U << i))
            continue;
        total += mishaps[i].weight;
        if (roll(history, 1, total) <= mishaps[i].weight)
            chosen = &mishaps[i];
    }
    chosen->cause(history);
}

static void strike(struct history *history, int unused)
{
    (void)unused;
    if (!history->calm)
        cause_a_mishap(history);
}

void invite_a_mishap(struct history *history)
{
    if (!history->calm && chance(history, 40))
        history_plan(history, roll_delay(history, SECONDS(1)), strike, NONE);
}

void delete_everything(struct history *history)
{
    for (int workload = 0; workload < history->workload_count; workload++) {
        history->deleted_workloads[workload] = true;
        server_remove(history, GROUP_RECORD, workload);
    }
    for (size_t pod = 0; pod < history->server.objects.of[POD_RECORD].count; pod++)
        server_remove(history, POD_RECORD, (int)pod);
}
