/* Quotas, fairness, placement and reloads. */
#include "support/gangs.h"

#define AS_USER(user, groups) \
    .annotations =            \
        "yunikorn.apache.org/user.info: '{\"user\": \"" user "\", \"groups\": [" groups "]}'"

static void test_three_different_reasons(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "queues: [{name: org, children: [{name: a, maximum: {cpu: 2}}]}]");
    sim_node(sim, "n0", "cpu: 64");
    sim_pods(sim, "p", 3, "cpu: 1", IN_QUEUE("root.org.a"));
    sim_pod(sim, "parent", "cpu: 1", IN_QUEUE("org"));
    sim_pod(sim, "missing", "cpu: 1", IN_QUEUE("nope"));
    assert_int_equal(sim_step(sim), 2);
    assert_string_equal(sim_reason(sim, "p2"), "QueueQuota");
    assert_string_equal(sim_message(sim, "p2"),
                        "queue root.org.a allows no more cpu: used 2, max 2, asked 1");
    assert_string_equal(sim_reason(sim, "parent"), "QueueNotLeaf");
    assert_string_equal(sim_reason(sim, "missing"), "QueueNotFound");
    sim_delete(sim, "Pod", "p0");
    assert_int_equal(sim_step(sim), 1);
}

static void test_full_cluster_is_unschedulable_until_the_quota_is_spent(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "queues: [{name: a, maximum: {cpu: 4}}, {name: b}]");
    sim_node(sim, "n0", "cpu: 3");
    sim_pod(sim, "big", "cpu: 4", IN_QUEUE("a"));
    sim_pod(sim, "unlimited", "cpu: 4", IN_QUEUE("b"));
    sim_step(sim);
    assert_string_equal(sim_reason(sim, "big"), "Unschedulable");
    sim_pod(sim, "small", "cpu: 1", IN_QUEUE("a"));
    sim_advance(sim, SECONDS(2));
    assert_string_equal(sim_reason(sim, "big"), "QueueQuota");
    assert_string_equal(sim_reason(sim, "unlimited"), "Unschedulable");
}

static void test_resized_pod_holds_quota_until_its_status_follows(void **state)
{
    static const char status[] =
        "status: {containerStatuses: [{name: main, resources: {requests: {cpu: %d}}}]}";
    struct sim *sim = *state;

    sim_configure(sim, POLICY "queues: [{name: a, maximum: {cpu: 4}}]");
    sim_node(sim, "n0", "cpu: 64");
    sim_pod(sim, "resized", "cpu: 2", IN_QUEUE("a"), .spec = "nodeName: n0");
    sim_patch(sim, "Pod", "resized", status, 4);
    sim_pod(sim, "next", "cpu: 1", IN_QUEUE("a"));
    assert_int_equal(sim_step(sim), 0);
    sim_patch(sim, "Pod", "resized", status, 2);
    assert_int_equal(sim_step(sim), 1);
}

static void test_failed_binds_and_foreign_pods_take_no_quota(void **state)
{
    struct sim *sim = *state;

    sim->hold_binds = true;
    sim_node(sim, "n0", "cpu: 64");
    sim_pod(sim, "foreign", "cpu: 5", .spec = "schedulerName: other, nodeName: n0");
    sim_pod(sim, "orphan", "cpu: 2", .spec = "nodeName: gone");
    sim_pod(sim, "a", "cpu: 1");
    sim_step(sim);
    assert_int_equal(sim_queue_used(sim, "root.default", "cpu"), 3000);
    sim_fail_bind(sim, "a", "refused");
    assert_int_equal(sim_queue_used(sim, "root", "cpu"), 2000);
}

static void add_spark_pod(struct sim *sim, const char *application, const char *role)
{
    static const char groups[] =
        "yunikorn.apache.org/task-groups: '[{\"name\": \"driver\", \"minMember\": 1, "
        "\"minResource\": {\"cpu\": 1}}, {\"name\": \"executor\", \"minMember\": 1, "
        "\"minResource\": {\"cpu\": 1}}]'";

    sim_pod(sim, sim_format(sim, "%s-%s", application, role), "cpu: 1",
            .labels = sim_format(sim, "berth.dev/queue: a, spark-app-selector: %s", application),
            .annotations = sim_format(sim, "yunikorn.apache.org/task-group-name: %s, %s", role,
                                      *role == 'd' ? groups : ""));
}

static void test_two_spark_drivers_do_not_share_a_quota_that_fits_one_app(void **state)
{
    struct sim *sim = *state;

    for (int restart = 0; restart <= 1; restart++) {
        sim_reset(sim);
        sim_configure(sim, POLICY "queues: [{name: a, maximum: {cpu: 2}}]");
        sim_node(sim, "n0", "cpu: 64");
        add_spark_pod(sim, "first", "driver");
        add_spark_pod(sim, "second", "driver");
        sim_pod(sim, "plain", "cpu: 1", IN_QUEUE("a"));
        assert_int_equal(sim_step(sim), 1);
        if (restart)
            sim_restart(sim);
        assert_int_equal(sim_advance(sim, SECONDS(10)), 0);
        assert_contains(sim_message(sim, "second-driver"), "used 1, held 1, max 2, asked 2");
        add_spark_pod(sim, "first", "executor");
        sim_step(sim);
        assert_int_equal(sim_count_placed(sim, "first-"), 2);
    }
}

static void add_group(struct sim *sim, const char *name, int cpus, const char *status)
{
    sim_apply(sim,
              "{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, metadata: {name: %s}, "
              "spec: {minMember: 1, queue: a, minResources: {cpu: %d}}, status: {%s}}",
              name, cpus, status);
}

static void add_group_pod(struct sim *sim, const char *group, const char *requests)
{
    sim_pod(sim, sim_format(sim, "%s-pod", group), requests,
            .annotations = sim_format(sim, "scheduling.k8s.io/group-name: %s", group));
}

static void test_finished_group_holds_no_quota(void **state)
{
    struct sim *sim = *state;

    for (int restart = 0; restart <= 1; restart++) {
        sim_reset(sim);
        sim_configure(sim, POLICY "queues: [{name: a, maximum: {cpu: 2}}]");
        sim_node(sim, "n0", "cpu: 64");
        add_group(sim, "first", 2, "");
        add_group(sim, "second", 2, "");
        add_group_pod(sim, "first", "cpu: 1");
        add_group_pod(sim, "second", "cpu: 1");
        assert_int_equal(sim_step(sim), 1);
        assert_string_equal(sim_reason(sim, "second-pod"), "QueueQuota");
        add_group(sim, "first", 2, "phase: Running");
        sim_delete(sim, "Pod", "first-pod");
        if (restart)
            sim_restart(sim);
        assert_int_equal(sim_step(sim), 1);
    }
}

static void test_group_that_can_never_be_placed_holds_no_quota(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "queues: [{name: a, maximum: {cpu: 8}}]");
    sim_nodes(sim, "n", 2, "cpu: 4");
    add_group(sim, "hopeless", 8, "");
    add_group_pod(sim, "hopeless", "cpu: 8");
    add_group(sim, "modest", 2, "");
    add_group_pod(sim, "modest", "cpu: 2");
    assert_int_equal(sim_step(sim), 1);
}

static void test_shares(void **state)
{
    static const struct {
        const char *name, *queues;
        size_t want_a, want_b;
    } cases[] = {
        {"equal", "{name: a}, {name: b}", 6, 6},
        {"weights", "{name: a, weight: 1}, {name: b, weight: 3}", 3, 9},
        {"deserved", "{name: a, deserved: {cpu: 2}}, {name: b, deserved: {cpu: 4}}", 4, 8},
        {"a guarantee is a floor", "{name: a}, {name: b, guaranteed: {cpu: 9}}", 3, 9},
        {"a low one changes nothing", "{name: a}, {name: b, guaranteed: {cpu: 1}}", 6, 6},
        {"what one can't use is lent", "{name: a, maximum: {cpu: 2}}, {name: b}", 2, 10},
        {"an offset", "{name: a}, {name: b, priorityOffset: 1}", 0, 12},
        {"a withheld guarantee",
         "{name: a}, {name: b}, {name: idle, guaranteed: {cpu: 8}, lendsGuarantee: false}", 4, 4},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        sim_reset(sim);
        sim_configure(sim, sim_format(sim, POLICY "queues: [%s]", cases[i].queues));
        sim_nodes(sim, "n", 3, "cpu: 4");
        sim_pods(sim, "a", 20, "cpu: 1", IN_QUEUE("a"));
        sim_pods(sim, "b", 20, "cpu: 1", IN_QUEUE("b"));
        sim_step(sim);
        if (sim_count_placed(sim, "a") != cases[i].want_a ||
            sim_count_placed(sim, "b") != cases[i].want_b)
            fail_msg("%s: %zu and %zu", cases[i].name, sim_count_placed(sim, "a"),
                     sim_count_placed(sim, "b"));
    }
}

static void test_a_pool_is_split_whatever_is_used_elsewhere(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "small", 2, "cpu: 4", .labels = "pool: small");
    sim_nodes(sim, "large", 10, "cpu: 4", .labels = "pool: large");
    sim_nodes(sim, "cordoned", 5, "cpu: 4", .labels = "pool: small", .spec = "unschedulable: true");
    sim_pods(sim, "a/large", 60, "cpu: 1", .spec = "nodeSelector: {pool: large}");
    sim_pods(sim, "a/small", 20, "cpu: 1", .spec = "nodeSelector: {pool: small}");
    sim_pods(sim, "b/small", 20, "cpu: 1",
             .spec = "nodeSelector: {pool: small}, tolerations: [{key: k, operator: Exists}]");
    sim_step(sim);
    assert_int_equal(sim_count_placed(sim, "a/large"), 40);
    assert_int_equal(sim_count_placed(sim, "a/small"), 4);
    assert_int_equal(sim_count_placed(sim, "b/small"), 4);
}

static void test_fence_hides_priority_from_siblings(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "queues: [{name: a, priorityFence: true}, {name: b}]");
    sim_node(sim, "n0", "cpu: 2");
    sim_pod(sim, "a-low", "cpu: 1", IN_QUEUE("a"));
    sim_pod(sim, "a-high", "cpu: 1", IN_QUEUE("a"), .spec = "priority: 100");
    sim_pod(sim, "a-also", "cpu: 1", IN_QUEUE("a"),
            .spec = "priority: 99, preemptionPolicy: Never");
    sim_pod(sim, "b", "cpu: 1", IN_QUEUE("b"), .spec = "priority: 1");
    sim_step(sim);
    assert_string_equal(sim_node_of(sim, "b"), "n0");
    assert_string_equal(sim_node_of(sim, "a-high"), "n0");
}

static void test_jobs_go_in_turn_or_first_come(void **state)
{
    struct sim *sim = *state;

    for (int fair = 0; fair <= 1; fair++) {
        sim_reset(sim);
        sim_configure(
            sim, sim_format(sim, POLICY "queues: [{name: a, order: %s}]", fair ? "fair" : "fifo"));
        sim_node(sim, "n0", "cpu: 9, memory: 18Gi");
        sim_pods(sim, "x", 9, "cpu: 1, memory: 4Gi", IN_QUEUE("a, applicationId: x"));
        sim_pods(sim, "y", 9, "cpu: 3, memory: 1Gi", IN_QUEUE("a, applicationId: app-y"));
        sim_step(sim);
        assert_int_equal(sim_count_placed(sim, "x"), fair ? 3 : 4);
        assert_int_equal(sim_count_placed(sim, "y"), fair ? 2 : 1);
    }
}

static void test_cap_on_running_applications(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "queues: [{name: a, maxJobs: 1}]");
    sim_node(sim, "n0", "cpu: 64");
    sim_pods(sim, "x", 2, "cpu: 1", IN_QUEUE("a, applicationId: x"));
    sim_pods(sim, "y", 2, "cpu: 1", IN_QUEUE("a, applicationId: app-y"));
    assert_int_equal(sim_step(sim), 2);
    assert_contains(sim_message(sim, "y0"), "no more running applications: used 1, max 1");
    sim_delete(sim, "Pod", "x0");
    assert_int_equal(sim_step(sim), 0);
    sim_delete(sim, "Pod", "x1");
    assert_int_equal(sim_step(sim), 2);
}

static void test_user_and_group_limits(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim,
                  POLICY "queues: [{name: a, limits: [{users: [u1], maximum: {cpu: 1}}, "
                         "{groups: [g], maximum: {cpu: 3}}, {users: ['*'], maximum: {cpu: 2}}]}]");
    sim_node(sim, "n0", "cpu: 64");
    sim_pods(sim, "one", 4, "cpu: 1", IN_QUEUE("a"), AS_USER("u1", ""));
    sim_pods(sim, "two", 4, "cpu: 1", IN_QUEUE("a"), AS_USER("u2", "\"g\""));
    sim_pods(sim, "three", 4, "cpu: 1", IN_QUEUE("a"), AS_USER("u3", "\"g\""));
    sim_step(sim);
    assert_int_equal(sim_count_placed(sim, "one"), 1);
    assert_int_equal(sim_count_placed(sim, "two"), 2);
    assert_int_equal(sim_count_placed(sim, "three"), 1);
    assert_contains(sim_message(sim, "three3"), "the limit for the group g in queue root.a");
}

static void test_removed_queue_drains(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim,
                  POLICY "queues: [{name: a, maximum: {cpu: 1}}, {name: b, maximum: {cpu: 1}}]");
    sim_node(sim, "n0", "cpu: 64");
    sim_pods(sim, "a", 2, "cpu: 1", IN_QUEUE("a"));
    sim_pods(sim, "b", 2, "cpu: 1", IN_QUEUE("b"));
    sim_step(sim);
    sim_reload(sim, POLICY "queues: [{name: b, maximum: {cpu: 2}}]");
    assert_int_equal(sim_step(sim), 1);
    assert_int_equal(sim_queue_used(sim, "root.a", "cpu"), 1000);
    assert_contains(sim_message(sim, "a1"), "draining");
    sim_delete(sim, "Pod", "a0");
    assert_int_equal(sim_step(sim), 0);
    assert_int_equal(sim_queue_used(sim, "root.a", "cpu"), -1);

    sim_reload(sim, POLICY "queues: [{name: a}, {name: b}]");
    assert_int_equal(sim_step(sim), 1);
}

static void test_reload_that_changes_nothing_writes_nothing(void **state)
{
    static const char config[] = POLICY "queues: [{name: a, maximum: {cpu: 1}}]";
    struct sim *sim = *state;

    sim_configure(sim, config);
    sim_node(sim, "n0", "cpu: 1");
    sim_pods(sim, "a", 3, "cpu: 1", IN_QUEUE("a"));
    sim_gang(sim, "g", 2, "cpu: 1");
    sim_step(sim);

    size_t reports = sim->reports;

    sim_reload(sim, config);
    sim_step(sim);
    assert_int_equal(sim->reports, reports);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_three_different_reasons),
        SIM_TEST(test_full_cluster_is_unschedulable_until_the_quota_is_spent),
        SIM_TEST(test_resized_pod_holds_quota_until_its_status_follows),
        SIM_TEST(test_failed_binds_and_foreign_pods_take_no_quota),
        SIM_TEST(test_two_spark_drivers_do_not_share_a_quota_that_fits_one_app),
        SIM_TEST(test_finished_group_holds_no_quota),
        SIM_TEST(test_group_that_can_never_be_placed_holds_no_quota),
        SIM_TEST(test_shares),
        SIM_TEST(test_a_pool_is_split_whatever_is_used_elsewhere),
        SIM_TEST(test_fence_hides_priority_from_siblings),
        SIM_TEST(test_jobs_go_in_turn_or_first_come),
        SIM_TEST(test_cap_on_running_applications),
        SIM_TEST(test_user_and_group_limits),
        SIM_TEST(test_removed_queue_drains),
        SIM_TEST(test_reload_that_changes_nothing_writes_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
