#include "generator.h"

#include "controllers.h"
#include "trace.h"

/* Nodes and queues */

struct node_state generate_node(struct history *history)
{
    struct node_state node = {0};

    node.allocatable.of[CPUS] = roll(history, 2, 6);
    node.allocatable.of[GPUS] = chance(history, 50) ? roll(history, 1, 4) : 0;
    node.allocatable.of[PODS] = chance(history, 10) ? roll(history, 1, 3) : 110;
    node.rack = chance(history, 10) ? NONE : roll(history, 0, RACKS - 1);
    return node;
}

static struct amounts generate_share(struct history *history, int percent)
{
    struct amounts share = {0};

    if (chance(history, percent)) {
        share.of[CPUS] = chance(history, 85) ? roll(history, 1, 8) : 0;
        share.of[GPUS] = chance(history, 30) ? roll(history, 1, 3) : 0;
    }
    return share;
}

struct queue_facts generate_queue(struct history *history)
{
    struct queue_facts queue = {0};

    queue.maximum = generate_share(history, 30);
    queue.user_maximum = generate_share(history, 8);
    queue.guaranteed = generate_share(history, 40);
    for (enum resource kind = 0; kind < RESOURCE_KINDS; kind++) {
        if (queue.maximum.of[kind])
            queue.guaranteed.of[kind] = MIN(queue.guaranteed.of[kind], queue.maximum.of[kind]);
    }
    queue.max_jobs = chance(history, 8) ? roll(history, 1, 2) : 0;
    queue.weight = roll(history, 1, 3);
    queue.closed = chance(history, 3);
    queue.fair = chance(history, 25);
    return queue;
}

/* The configuration */

static struct preemption_policy generate_preemption(struct history *history)
{
    struct preemption_policy policy = {0};

    policy.enabled = chance(history, 85);
    policy.by_priority = chance(history, 90);
    policy.within_queue = chance(history, 15);
    policy.reclaim = chance(history, 60);
    policy.reclaim_by_weight = chance(history, 50);
    policy.reclaim_spares_higher = chance(history, 30);
    policy.delay = chance(history, 20) ? SECONDS(roll(history, 1, 10)) : 0;
    policy.minimum_run_time = chance(history, 20) ? SECONDS(roll(history, 1, 20)) : 0;
    policy.strict_budgets = chance(history, 20);
    policy.foreign_victims = chance(history, 20);
    return policy;
}

void generate_configuration(struct history *history)
{
    struct configuration *configuration = &history->configuration;

    for (enum queue_number queue = 0; queue < QUEUE_C; queue++)
        configuration->queues[queue] = generate_queue(history);
    /* A unit that can't reserve is tried again now and then, which would hide a lost wake-up. */
    configuration->reservation.enabled = chance(history, 60);
    configuration->reservation.delay = SECONDS(roll(history, 0, 5));
    configuration->reservation.max_percent = chance(history, 50) ? 25 : 100;
    configuration->reservation.expiry = SECONDS(chance(history, 25) ? 40 : 3600);
    configuration->gangs.release_after = chance(history, 80) ? SECONDS(roll(history, 5, 40)) : 0;
    configuration->gangs.release_broken = chance(history, 20);
    configuration->preemption = generate_preemption(history);
    trace_configuration(history);
}

/* Workloads */

static struct amounts generate_request(struct history *history, bool with_gpus)
{
    struct amounts request = {.of[PODS] = 1};

    request.of[CPUS] = chance(history, 60) ? 1 : roll(history, 2, 4);
    request.of[GPUS] = with_gpus ? roll(history, 1, 2) : 0;
    return request;
}

static void generate_template(struct history *history, struct workload *workload)
{
    static const enum queue_number leaves[] = {QUEUE_A, QUEUE_A, QUEUE_B_X, QUEUE_B_Y, QUEUE_C};
    bool with_gpus = chance(history, 25);

    workload->requests[LEADER] = workload->requests[WORKER] = generate_request(history, with_gpus);
    if (chance(history, 30))
        workload->requests[LEADER] = generate_request(history, false);
    workload->queue = leaves[roll(history, 0, ARRAY_LEN(leaves) - 1)];
    workload->user = roll(history, 0, USERS - 1);
    workload->priority = roll(history, 0, 2);
    if (history->climate.rising_priorities)
        workload->priority += history->workload_count / 2;
    workload->colour = roll(history, 0, COLOURS - 1);
    workload->shuns = chance(history, 20) ? roll(history, 0, COLOURS - 1) : NONE;
    workload->shuns_rack = chance(history, 25);
    workload->only_rack = chance(history, 12) ? roll(history, 0, RACKS - 1) : NONE;
    workload->run_limit = chance(history, 15) ? SECONDS(roll(history, 2, 40)) : 0;
    workload->keep_room_for = chance(history, 8) ? SECONDS(roll(history, 1, 30)) : 0;
    workload->never_preempts = chance(history, 10);
    workload->consent = chance(history, 15) ? roll(history, CONSENT_GIVEN, CONSENT_REFUSED) : 0;
}

static void generate_gang(struct history *history, struct workload *workload)
{
    workload->minimum = roll(history, 2, 3);
    workload->size = workload->minimum;
    if (chance(history, 35))
        workload->size = roll(history, workload->minimum - 1, MOST_MEMBERS);
    workload->leader_drives = chance(history, workload->kind == DECLARED_GANG ? 60 : 10);
    if (workload->kind == DECLARED_GANG) {
        workload->timeout = SECONDS(roll(history, 5, 40));
        workload->fails_on_timeout = chance(history, 30);
        return;
    }
    if (chance(history, 35))
        workload->racks = chance(history, 70) ? ONE_RACK_REQUIRED : ONE_RACK_PREFERRED;
    workload->needs_leader = chance(history, 25);
    workload->needs_admission = workload->kind == GROUP_GANG && chance(history, 30);
}

void generate_workload(struct history *history)
{
    if (history->workload_count == MOST_WORKLOADS)
        return;

    int number = history->workload_count++;
    struct workload *workload = &history->workloads[number];

    workload->kind = roll(history, 0, WORKLOAD_KINDS - 1);
    if (!(history->climate.workload_kinds & 1U << workload->kind))
        workload->kind = LONE_PODS;
    generate_template(history, workload);
    if (workload_is_gang(workload))
        generate_gang(history, workload);
    else
        workload->size = roll(history, 1, 3);
    /* The other scheduler would put an evicted pod straight back, for ever. */
    workload->replaces_pods = workload->kind != FOREIGN_PODS && chance(history, 70);
    workload->reuses_names = chance(history, 40);
    trace_workload(history, number);
    controllers_start(history, number);
}

/* The beginning */

/* Each bit is set three times in four. */
static unsigned generate_bits(struct history *history)
{
    uint64_t bits = random_next(&history->random);

    return (unsigned)(bits | bits >> 32);
}

void generate_beginning(struct history *history)
{
    struct climate *climate = &history->climate;

    climate->write_faults = chance(history, 60) ? roll(history, 1, 30) : 0;
    climate->longest_lag = chance(history, 70) ? SECONDS(roll(history, 1, 5)) : 0;
    climate->tight_limits = chance(history, 25);
    climate->rising_priorities = chance(history, 50);
    climate->workload_kinds = generate_bits(history);
    climate->mishaps = generate_bits(history);
    generate_configuration(history);
    for (int node = roll(history, 1, MOST_NODES - 1); node-- > 0;)
        server_create(history, (struct record){NODE_RECORD, node, .node = generate_node(history)});
    if (chance(history, 85))
        server_create(history, (struct record){QUEUE_RECORD, .queue = generate_queue(history)});
    for (int count = roll(history, 1, 5); count > 0; count--)
        generate_workload(history);
}
