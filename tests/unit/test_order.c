/* Whose turn it is, when waiting pods want different pools of nodes. */
#include "support/gangs.h"

#define ONE_BIND ((struct step_limits){1, SIZE_MAX, SIZE_MAX})
#define OF_POOL(name) .labels = "pool: " name
#define ON_POOL(name) .spec = "nodeSelector: {pool: " name "}"
#define RANKED_ON_POOL(priority, name) \
    .spec = "priority: " #priority ", nodeSelector: {pool: " name "}"

/* `queues` may be in the sim's arena. */
static void start(struct sim *sim, const char *queues, int cpus_of_a, int cpus_of_b)
{
    struct text config = {0};

    text_format(&config, POLICY "queues: [%s]", queues);
    sim_reset(sim);
    sim_configure(sim, text_string(&config));
    text_free(&config);
    sim_node(sim, "a", sim_format(sim, "cpu: %d", cpus_of_a), OF_POOL("a"));
    sim_node(sim, "b", sim_format(sim, "cpu: %d", cpus_of_b), OF_POOL("b"));
}

/* Caps */

static void test_oldest_pods_get_the_quota_whatever_their_pools(void **state)
{
    static const char *const trees[] = {
        "{name: org, children: [{name: q, maximum: {cpu: 2}}]}",
        "{name: org, maximum: {cpu: 2}, children: [{name: q}]}",
        "{name: org, children: [{name: q, maxJobs: 2}]}",
        "{name: org, children: [{name: q, limits: [{users: ['*'], maximum: {cpu: 2}}]}]}",
        "{name: org, children: [{name: q}]}, {name: r, guaranteed: {cpu: 14}, lendsGuarantee: no}",
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(trees); i++) {
        start(sim, trees[i], 8, 8);
        sim_pod(sim, "p1", "cpu: 1", IN_QUEUE("org.q, applicationId: p1"), ON_POOL("a"));
        sim_pod(sim, "p2", "cpu: 1", IN_QUEUE("org.q, applicationId: p2"), ON_POOL("a"));
        sim_pod(sim, "p3", "cpu: 1", IN_QUEUE("org.q, applicationId: p3"), ON_POOL("b"));
        if (sim_step(sim) != 2 || *sim_node_of(sim, "p3"))
            fail_msg("%s: p3 took the place of p2", trees[i]);
    }
}

static void test_highest_priority_gets_the_quota_whatever_its_pool(void **state)
{
    static const char *const settings[] = {"priorityFence: false", "priorityFence: true"};
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(settings); i++) {
        start(sim, sim_format(sim, "{name: q, maximum: {cpu: 2}, %s}", settings[i]), 8, 8);
        sim_pod(sim, "low", "cpu: 1", IN_QUEUE("q"), ON_POOL("b"));
        sim_pods(sim, "high", 2, "cpu: 1", IN_QUEUE("q"), RANKED_ON_POOL(5, "a"));
        sim_step(sim);
        if (sim_count_placed(sim, "high") != 2)
            fail_msg("%s: low took the place of high1", settings[i]);
    }
}

/* The older pod's pool serves another queue first, which may leave it room or none. */
static void test_quota_waits_for_the_older_pod_to_have_its_turn(void **state)
{
    struct sim *sim = *state;

    for (int room_left = 0; room_left <= 1; room_left++) {
        start(sim, "{name: q, maximum: {cpu: 5}}, {name: r}", 6 + room_left, 64);
        sim_pod(sim, "q-running", "cpu: 4", IN_QUEUE("q"), .spec = "nodeName: a");
        sim_pod(sim, "r-running", "cpu: 8", IN_QUEUE("r"), .spec = "nodeName: b");
        sim_pod(sim, "older", "cpu: 1", IN_QUEUE("q"), ON_POOL("a"));
        sim_pod(sim, "younger", "cpu: 1", IN_QUEUE("q"), ON_POOL("b"));
        sim_pods(sim, "rival", 2, "cpu: 1", IN_QUEUE("r"), ON_POOL("a"));
        assert_int_equal(sim_step(sim), 3);
        assert_int_equal(sim_count_placed(sim, "rival"), 2);
        assert_int_equal(sim_count_placed(sim, room_left ? "older" : "younger"), 1);
    }
}

/* The same, where the younger pod's pool is the one to be served. */
static void test_pod_that_is_first_in_its_pool_gives_way_within_its_quota(void **state)
{
    struct sim *sim = *state;

    start(sim, "{name: q, maximum: {cpu: 5}}, {name: r}", 8, 8);
    sim_pod(sim, "q-running", "cpu: 4", IN_QUEUE("q"), .spec = "nodeName: a");
    sim_pod(sim, "r-running", "cpu: 1", IN_QUEUE("r"), .spec = "nodeName: b");
    sim_pod(sim, "older", "cpu: 1", IN_QUEUE("q"), ON_POOL("a"));
    sim_pod(sim, "younger", "cpu: 1", IN_QUEUE("q"), ON_POOL("b"));
    sim_pod(sim, "rival", "cpu: 1", IN_QUEUE("r"), ON_POOL("b"));
    assert_int_equal(sim_step(sim), 2);
    assert_string_equal(sim_reason(sim, "younger"), "QueueQuota");
}

static void test_a_cap_is_shared_whatever_the_sizes_of_the_pools(void **state)
{
    static const struct {
        const char *children, *queue_of_x, *queue_of_z;
        size_t want_x, want_z;
    } cases[] = {
        {"{name: x}, {name: z}", "x", "z", 6, 6},
        {"{name: x}, {name: z, weight: 3}", "x", "z", 3, 9},
        {"{name: x}, {name: z, guaranteed: {cpu: 10}}", "x", "z", 2, 10},
        {"{name: x}, {name: z, priorityOffset: 1}", "x", "z", 0, 12},
        {"{name: q, order: fair}", "q", "q", 6, 6},
    };
    static const char labels[] = "berth.dev/queue: org.%s, applicationId: app-%s";
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        start(sim,
              sim_format(sim,
                         "{name: org, priorityFence: true, maximum: {cpu: 12}, children: [%s]}",
                         cases[i].children),
              100, 20);
        sim_pods(sim, "x", 20, "cpu: 1", ON_POOL("a"),
                 .labels = sim_format(sim, labels, cases[i].queue_of_x, "x"));
        sim_pods(sim, "z", 20, "cpu: 1", ON_POOL("b"),
                 .labels = sim_format(sim, labels, cases[i].queue_of_z, "z"));
        sim_step(sim);
        if (sim_count_placed(sim, "x") != cases[i].want_x ||
            sim_count_placed(sim, "z") != cases[i].want_z)
            fail_msg("%s: %zu and %zu", cases[i].children, sim_count_placed(sim, "x"),
                     sim_count_placed(sim, "z"));
    }
}

/* Each queue's oldest pods want the pool of which the other's younger ones are owed half. */
static void test_pools_are_split_when_queues_would_give_way_in_a_circle(void **state)
{
    struct sim *sim = *state;

    start(sim, "{name: q, maximum: {cpu: 100}}, {name: r, maximum: {cpu: 100}}", 8, 8);
    sim_pods(sim, "q-a", 8, "cpu: 1", IN_QUEUE("q"), ON_POOL("a"));
    sim_pods(sim, "r-b", 8, "cpu: 1", IN_QUEUE("r"), ON_POOL("b"));
    sim_pods(sim, "q-b", 8, "cpu: 1", IN_QUEUE("q"), ON_POOL("b"));
    sim_pods(sim, "r-a", 8, "cpu: 1", IN_QUEUE("r"), ON_POOL("a"));
    assert_int_equal(sim_step(sim), 16);
    assert_int_equal(sim_count_placed(sim, "q-a"), 4);
    assert_int_equal(sim_count_placed(sim, "r-b"), 4);
}

static void test_backlog_of_a_full_pool_costs_another_pool_one_try(void **state)
{
    struct sim *sim = *state;

    start(sim, "{name: q, maximum: {cpu: 100}}", 1, 8);
    sim_pods(sim, "backlog", 50, "cpu: 2", IN_QUEUE("q"), ON_POOL("a"));
    sim_pod(sim, "young", "cpu: 1", IN_QUEUE("q"), ON_POOL("b"));
    assert_int_equal(sim_step_within(sim, (struct step_limits){SIZE_MAX, 2, SIZE_MAX}), 1);
}

static void test_queue_with_no_cap_keeps_no_other_waiting_for_its_backlog(void **state)
{
    struct sim *sim = *state;

    start(sim, "{name: q}, {name: r}", 100, 8);
    sim_pod(sim, "q-running", "cpu: 4", IN_QUEUE("q"), .spec = "nodeName: a");
    sim_pod(sim, "r-running", "cpu: 1", IN_QUEUE("r"), .spec = "nodeName: b");
    sim_pods(sim, "backlog", 50, "cpu: 1", IN_QUEUE("q"), ON_POOL("a"));
    sim_pod(sim, "young", "cpu: 1", IN_QUEUE("q"), ON_POOL("b"));
    sim_pod(sim, "other", "cpu: 1", IN_QUEUE("r"), ON_POOL("b"));
    sim_step_within(sim, (struct step_limits){2, SIZE_MAX, SIZE_MAX});
    assert_string_equal(sim_node_of(sim, "other"), "b");
}

/* Changes of nodes */

static void test_oldest_pod_gets_a_node_that_has_just_come(void **state)
{
    struct sim *sim = *state;

    start(sim, "{name: q}", 1, 1);
    sim_pod(sim, "running", "cpu: 1", IN_QUEUE("q"), .spec = "nodeName: a");
    sim_pod(sim, "older", "cpu: 1", IN_QUEUE("q"), ON_POOL("a"));
    sim_pod(sim, "younger", "cpu: 1", IN_QUEUE("q"), .spec = "nodeSelector: {disk: fast}");
    assert_int_equal(sim_step(sim), 0);
    sim_node(sim, "new", "cpu: 1", .labels = "pool: a, disk: fast");
    assert_int_equal(sim_step(sim), 1);
    assert_string_equal(sim_node_of(sim, "older"), "new");
}

static void test_node_that_has_just_come_is_split(void **state)
{
    static const char *const pools[] = {"a", "new"};
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(pools); i++) {
        start(sim, "{name: q}, {name: r}", 2, 2);

        const char *spec = sim_format(sim, "nodeSelector: {pool: %s}", pools[i]);

        sim_pods(sim, "q", 10, "cpu: 1", IN_QUEUE("q"), .spec = spec);
        sim_pods(sim, "r", 10, "cpu: 1", IN_QUEUE("r"), .spec = spec);
        sim_step(sim);
        sim_node(sim, "new", "cpu: 8", .labels = sim_format(sim, "pool: %s", pools[i]));
        assert_int_equal(sim_step(sim), 8);
        assert_int_equal(sim_count_placed(sim, "q"), sim_count_placed(sim, "r"));
    }
}

static void test_usage_moves_with_a_node_that_changes_pools(void **state)
{
    struct sim *sim = *state;

    start(sim, "{name: q}, {name: r}", 2, 8);
    sim_pod(sim, "running", "cpu: 4", IN_QUEUE("q"), .spec = "nodeName: b");
    sim_pod(sim, "giant", "cpu: 100", IN_QUEUE("q"), ON_POOL("b"));
    sim_pods(sim, "q", 10, "cpu: 1", IN_QUEUE("q"), ON_POOL("a"));
    sim_pods(sim, "rival", 10, "cpu: 1", IN_QUEUE("r"), ON_POOL("a"));
    assert_int_equal(sim_step(sim), 2);
    sim_node(sim, "b", "cpu: 8", OF_POOL("a"));
    assert_int_equal(sim_step(sim), 4);
    assert_int_equal(sim_count_placed(sim, "rival"), 5);
}

/* The new node makes memory the scarce resource, so the queue that uses little of it goes first. */
static void test_shares_follow_the_size_of_a_pool(void **state)
{
    static const struct {
        const char *new_node;
        millis wait;
    } cases[] = {{"cpu: 100, memory: 1Gi", 0}, {"cpu: 10, memory: 1Gi", SECONDS(2)}};
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        start(sim, "{name: q}, {name: r}", 1, 1);
        sim_node(sim, "a", "cpu: 100, memory: 100Gi", OF_POOL("a"));
        sim_pod(sim, "q-running", "cpu: 50", IN_QUEUE("q"), .spec = "nodeName: a");
        sim_pod(sim, "r-running", "memory: 49Gi", IN_QUEUE("r"), .spec = "nodeName: a");
        sim_pods(sim, "q", 3, "cpu: 1m", IN_QUEUE("q"), ON_POOL("a"));
        sim_pods(sim, "r", 3, "cpu: 1m", IN_QUEUE("r"), ON_POOL("a"));
        sim_step_within(sim, ONE_BIND);
        assert_string_equal(sim_node_of(sim, "r0"), "a");
        sim_node(sim, "new", cases[i].new_node, OF_POOL("a"));
        sim_step_within(sim, (struct step_limits){.binds = 1});
        sim->now += cases[i].wait;
        sim_step_within(sim, ONE_BIND);
        assert_string_not_equal(sim_node_of(sim, "q0"), "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_oldest_pods_get_the_quota_whatever_their_pools),
        SIM_TEST(test_highest_priority_gets_the_quota_whatever_its_pool),
        SIM_TEST(test_quota_waits_for_the_older_pod_to_have_its_turn),
        SIM_TEST(test_pod_that_is_first_in_its_pool_gives_way_within_its_quota),
        SIM_TEST(test_a_cap_is_shared_whatever_the_sizes_of_the_pools),
        SIM_TEST(test_pools_are_split_when_queues_would_give_way_in_a_circle),
        SIM_TEST(test_backlog_of_a_full_pool_costs_another_pool_one_try),
        SIM_TEST(test_queue_with_no_cap_keeps_no_other_waiting_for_its_backlog),
        SIM_TEST(test_oldest_pod_gets_a_node_that_has_just_come),
        SIM_TEST(test_node_that_has_just_come_is_split),
        SIM_TEST(test_usage_moves_with_a_node_that_changes_pools),
        SIM_TEST(test_shares_follow_the_size_of_a_pool),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
