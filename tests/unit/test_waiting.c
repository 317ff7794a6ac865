/* Who goes next, what waiting costs, and what waiting pods are told. */
#include "support/sim.h"

static void test_priority_then_age(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n1", "cpu: 3");
    sim_pod(sim, "young", "cpu: 1", .metadata = "creationTimestamp: '2026-01-01T00:00:02Z'");
    sim_pod(sim, "undated", "cpu: 1");
    sim_pod(sim, "old", "cpu: 1", .metadata = "creationTimestamp: '2026-01-01T00:00:01Z'");
    sim_pod(sim, "urgent", "cpu: 2", .spec = "priority: 10");
    assert_int_equal(sim_step(sim), 2);
    assert_string_equal(sim_node_of(sim, "urgent"), "n1");
    assert_string_equal(sim_node_of(sim, "old"), "n1");
}

static void test_urgent_pod_overtakes_a_backlog(void **state)
{
    struct sim *sim = *state;
    struct step_limits one_bind = {1, SIZE_MAX, SIZE_MAX};

    sim_node(sim, "n1", "cpu: 100");
    for (int i = 0; i < 20; i++)
        sim_pod(sim, sim_format(sim, "p%d", i), "cpu: 1");
    assert_int_equal(sim_step_within(sim, one_bind), 1);
    sim_pod(sim, "urgent", "cpu: 1", .spec = "priority: 10");
    assert_int_equal(sim_step_within(sim, one_bind), 1);
    assert_string_equal(sim_node_of(sim, "urgent"), "n1");
}

static void test_gated_pod_waits_for_its_gates(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n1", "cpu: 1");
    sim_pod(sim, "a", "cpu: 1", .spec = "schedulingGates: [{name: example.com/quota}]");
    assert_int_equal(sim_step(sim), 0);
    assert_string_equal(sim_reason(sim, "a"), "SchedulingGated");
    assert_contains(sim_message(sim, "a"), "example.com/quota");
    sim_patch(sim, "Pod", "a", "spec: {schedulingGates: null}");
    assert_int_equal(sim_step(sim), 1);
}

static void test_resource_claims_are_never_ignored(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n1", "cpu: 1");
    sim_pod(sim, "a", "cpu: 1", .spec = "resourceClaims: [{name: gpu, resourceClaimName: one}]");
    assert_int_equal(sim_step(sim), 0);
    assert_string_equal(sim_reason(sim, "a"), "Unsupported");
}

static void test_other_schedulers_pods_are_left_alone(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n1", "cpu: 1");
    sim_pod(sim, "a", "cpu: 1", .spec = "schedulerName: other");
    assert_int_equal(sim_step(sim), 0);
    assert_int_equal(sim->reports, 0);
}

static void test_alike_pods_share_one_failure(void **state)
{
    struct sim *sim = *state;
    struct step_limits two_attempts = {SIZE_MAX, SIZE_MAX, 2};

    sim_node(sim, "n1", "cpu: 1");
    for (int i = 0; i < 50; i++)
        sim_pod(sim, sim_format(sim, "big%d", i), "cpu: 2", .labels = sim_format(sim, "n: p%d", i));
    sim_pod(sim, "small", "cpu: 1");
    assert_int_equal(sim_step_within(sim, two_attempts), 1);
}

static void test_a_pod_is_told_when_its_cause_changes_not_its_counts(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n1", "cpu: 1");
    sim_pod(sim, "a", "cpu: 2");
    sim_step(sim);
    sim_node(sim, "n2", "cpu: 1");
    sim_advance(sim, SECONDS(60));
    assert_int_equal(sim->reports, 1);

    sim_node(sim, "n3", "cpu: 8", .spec = "unschedulable: true");
    sim_step(sim);
    assert_contains(sim_message(sim, "a"),
                    "0/3 nodes are available: 1 node(s) were unschedulable, 2 Insufficient cpu.");

    /* A second change so soon is held back, but not lost. */
    sim_delete(sim, "Node", "n3");
    sim_step(sim);
    assert_int_equal(sim->reports, 2);
    sim_advance(sim, SECONDS(60));
    assert_contains(sim_message(sim, "a"), "0/2 nodes are available: 2 Insufficient cpu.");
}

static void test_a_backlog_that_cannot_run_sets_no_timer(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n1", "cpu: 1");
    for (int i = 0; i < 100; i++) {
        sim_pod(sim, sim_format(sim, "large%d", i), sim_format(sim, "cpu: %d", 2 + i));
        sim_pod(sim, sim_format(sim, "member%d", i), "cpu: 1",
                .labels = sim_format(sim, "berth.dev/gang: g%d", i / 2),
                .annotations = "berth.dev/min-members: '2'");
    }
    sim_advance(sim, SECONDS(60));
    assert_int_equal(sim->reports, 200);
    assert_int_equal(engine_next_wake(sim->engine), NEVER);

    /* A node that is busy but large enough is still found. */
    sim_pod(sim, "busy", "cpu: 2", .spec = "nodeName: n2");
    sim_node(sim, "n2", "cpu: 2");
    sim_advance(sim, SECONDS(60));
    assert_contains(text_string(&sim->incidents), "Reserved room on n2 for default/large0");
}

static void test_reports_wait_for_room_in_the_writer(void **state)
{
    struct sim *sim = *state;
    struct step_limits three_reports = {SIZE_MAX, 3, SIZE_MAX};

    for (int i = 0; i < 5; i++)
        sim_pod(sim, sim_format(sim, "p%d", i), "cpu: 1");
    sim_step_within(sim, three_reports);
    assert_int_equal(sim->reports, 3);
    sim_step_within(sim, three_reports);
    assert_int_equal(sim->reports, 5);
}

static void test_each_node_reports_its_first_failing_filter(void **state)
{
    struct sim *sim = *state;
    const char *port = "image: app, ports: [{containerPort: 80, hostPort: 80}]";

    sim_node(sim, "cordoned", "cpu: 1", .spec = "unschedulable: true");
    sim_node(sim, "tainted", "cpu: 1", .spec = "taints: [{key: k, effect: NoSchedule}]");
    sim_node(sim, "unlabelled", "cpu: 1");
    sim_node(sim, "busy", "cpu: 1", .labels = "disk: ssd");
    sim_node(sim, "small", "cpu: 1", .labels = "disk: ssd");
    sim_pod(sim, "web", "", .container = port, .spec = "nodeName: busy");
    sim_pod(sim, "a", "cpu: 2, memory: 1Gi", .container = port,
            .spec = "nodeSelector: {disk: ssd}");
    sim_step(sim);
    assert_contains(sim_message(sim, "a"),
                    "0/5 nodes are available: 1 Insufficient cpu, 1 Insufficient memory, "
                    "1 node(s) didn't have free ports for the requested pod ports, "
                    "1 node(s) didn't match Pod's node affinity/selector, "
                    "1 node(s) had untolerated taint(s), 1 node(s) were unschedulable.");
}

static void test_small_gpu_pods_leave_a_node_whole(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n1", "cpu: 32, memory: 128Gi, nvidia.com/gpu: 4");
    sim_node(sim, "n2", "cpu: 32, memory: 128Gi, nvidia.com/gpu: 4");
    for (int i = 0; i < 4; i++)
        sim_pod(sim, sim_format(sim, "small%d", i), "cpu: 2, memory: 8Gi, nvidia.com/gpu: 1");
    sim_step(sim);
    sim_pod(sim, "large", "cpu: 8, memory: 32Gi, nvidia.com/gpu: 4");
    sim_step(sim);
    assert_int_equal(sim->binds, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_priority_then_age),
        SIM_TEST(test_urgent_pod_overtakes_a_backlog),
        SIM_TEST(test_gated_pod_waits_for_its_gates),
        SIM_TEST(test_resource_claims_are_never_ignored),
        SIM_TEST(test_other_schedulers_pods_are_left_alone),
        SIM_TEST(test_alike_pods_share_one_failure),
        SIM_TEST(test_a_pod_is_told_when_its_cause_changes_not_its_counts),
        SIM_TEST(test_a_backlog_that_cannot_run_sets_no_timer),
        SIM_TEST(test_reports_wait_for_room_in_the_writer),
        SIM_TEST(test_each_node_reports_its_first_failing_filter),
        SIM_TEST(test_small_gpu_pods_leave_a_node_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
