/* What a node is booked for, as pods, nodes and answers to binds come and go. */
#include "support/sim.h"

#define FOREIGN_ON_N1 "schedulerName: other, nodeName: n1"

static void test_failed_bind_leaves_nothing_behind(void **state)
{
    struct sim *sim = *state;

    sim->hold_binds = true;
    sim_node(sim, "n1", "cpu: 4");
    sim_pod(sim, "a", "cpu: 3");
    assert_int_equal(sim_step(sim), 1);
    assert_int_equal(sim_used(sim, "n1", "cpu"), 3000);

    sim_fail_bind(sim, "a", "refused");
    sim_fail_bind(sim, "a", "refused");
    sim_patch(sim, "Pod", "a", "metadata: {annotations: {touched: 'yes'}}");
    assert_int_equal(sim_step(sim), 0);
    assert_int_equal(sim_used(sim, "n1", "cpu"), 0);
    assert_contains(sim_message(sim, "a"), "refused");

    assert_int_equal(sim_advance(sim, SECONDS(1)), 1);
    assert_int_equal(sim_used(sim, "n1", "cpu"), 3000);
}

static void test_bound_pod_keeps_its_node(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n1", "cpu: 4");
    sim_pod(sim, "a", "cpu: 3");
    sim_step(sim);
    sim_fail_bind(sim, "a", "a late answer");
    sim_patch(sim, "Pod", "a", "spec: {nodeName: null}"); /* an update from before the bind */
    assert_int_equal(sim_advance(sim, SECONDS(60)), 0);
    assert_int_equal(sim_used(sim, "n1", "cpu"), 3000);
}

static void test_refused_pod_backs_off_and_lets_another_run(void **state)
{
    struct sim *sim = *state;

    sim->hold_binds = true;
    sim_node(sim, "n1", "cpu: 1");
    sim_pod(sim, "older", "cpu: 1");
    sim_pod(sim, "younger", "cpu: 1");
    sim_step(sim);
    sim_fail_bind(sim, "older", "denied by policy");
    sim_step(sim);
    assert_string_equal(sim_node_of(sim, "younger"), "n1");
    assert_string_equal(sim_reason(sim, "older"), "SchedulerError");
    assert_contains(sim_message(sim, "older"), "denied by policy");
}

static void test_unknown_outcome_keeps_the_room(void **state)
{
    struct sim *sim = *state;

    sim->hold_binds = true;
    sim_node(sim, "n1", "cpu: 4");
    sim_pod(sim, "a", "cpu: 3");
    sim_step(sim);
    sim_pod(sim, "b", "cpu: 3");
    sim_relist(sim);
    assert_int_equal(sim_advance(sim, SECONDS(3600)), 0);
    assert_int_equal(sim_used(sim, "n1", "cpu"), 3000);
}

static void test_pod_bound_elsewhere_moves_its_booking(void **state)
{
    struct sim *sim = *state;

    sim->hold_binds = true;
    sim_node(sim, "n1", "cpu: 4");
    sim_pod(sim, "a", "cpu: 3");
    sim_pod(sim, "b", "cpu: 1");
    sim_step(sim);
    sim_node(sim, "n2", "cpu: 4");
    sim_send(sim, (struct event){EVENT_BIND_DONE, .pod_uid = "default/a", .node = "n2"});
    sim_patch(sim, "Pod", "b", "spec: {nodeName: n2}");
    sim_step(sim);
    assert_int_equal(sim_used(sim, "n1", "cpu"), 0);
    assert_int_equal(sim_used(sim, "n2", "cpu"), 4000);
}

static void test_foreign_pod_outlives_its_node(void **state)
{
    struct sim *sim = *state;

    for (int pods_first = 0; pods_first <= 1; pods_first++) {
        sim_reset(sim);
        if (!pods_first)
            sim_node(sim, "n1", "cpu: 4");
        sim_pod(sim, "foreign", "cpu: 3", .spec = FOREIGN_ON_N1);
        if (!pods_first)
            sim_delete(sim, "Node", "n1");
        sim_step(sim);
        sim_node(sim, "n1", "cpu: 4");
        sim_pod(sim, "a", "cpu: 2");
        assert_int_equal(sim_step(sim), 0);
        assert_contains(sim_message(sim, "a"), "0/1 nodes are available: 1 Insufficient cpu.");

        sim_delete(sim, "Pod", "foreign");
        assert_int_equal(sim_step(sim), 1);
    }
}

static void test_sidecars_and_overhead_decide_the_node(void **state)
{
    static const char sidecar[] = "{name: s, restartPolicy: Always, resources: {limits: {cpu: 1}}}";
    static const char init[] = "{name: i, resources: {limits: {cpu: 3}}}";
    static const struct {
        const char *first, *second, *node;
        int64_t cost;
    } cases[] = {{sidecar, init, "large", 4500}, {init, sidecar, "small", 3500}};
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        sim_reset(sim);
        sim_node(sim, "small", "cpu: 4");
        sim_pod(sim, "a", "cpu: 2",
                .spec = sim_format(sim, "initContainers: [%s, %s], overhead: {cpu: 500m}",
                                   cases[i].first, cases[i].second));
        sim_step(sim);
        sim_node(sim, "large", "cpu: 4.5");
        sim_step(sim);
        assert_string_equal(sim_node_of(sim, "a"), cases[i].node);
        assert_int_equal(sim_used(sim, cases[i].node, "cpu"), cases[i].cost);
    }
}

static void test_resized_pod_holds_room_until_its_status_follows(void **state)
{
    static const char status[] =
        "status: {containerStatuses: [{name: main, resources: {requests: {cpu: %d}}}]}";
    struct sim *sim = *state;

    sim_node(sim, "n1", "cpu: 4");
    sim_pod(sim, "resized", "cpu: 2", .spec = "nodeName: n1");
    sim_patch(sim, "Pod", "resized", status, 4);
    sim_pod(sim, "a", "cpu: 1");
    assert_int_equal(sim_step(sim), 0);
    sim_patch(sim, "Pod", "resized", status, 2);
    assert_int_equal(sim_step(sim), 1);
}

static void test_nothing_is_decided_before_all_lists_are_in(void **state)
{
    enum {
        POD_SOURCE,
        NODE_SOURCE
    };
    struct sim *sim = *state;

    sim_send(sim, (struct event){EVENT_LIST_BEGIN, .source = POD_SOURCE});
    sim_send(sim, (struct event){EVENT_LIST_BEGIN, .source = NODE_SOURCE});
    sim_pod(sim, "a", "cpu: 1");
    sim_send(sim, (struct event){EVENT_LIST_END, .source = POD_SOURCE});
    sim_advance(sim, SECONDS(10));
    assert_int_equal(sim->reports, 0);

    sim_send(sim, (struct event){EVENT_LIST_END, .source = NODE_SOURCE});
    sim_step(sim);
    assert_string_equal(sim_message(sim, "a"), "no nodes available to schedule pods");

    sim_node(sim, "empty", "cpu: 0, pods: 0");
    assert_int_equal(sim_step(sim), 0);
    assert_contains(sim_message(sim, "a"), "1 Insufficient cpu, 1 Too many pods.");
}

static void test_relist_drops_what_was_deleted_unseen(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n1", "cpu: 4");
    sim_node(sim, "gone", "cpu: 4");
    sim_pod(sim, "a", "cpu: 4", .metadata = "uid: first", .spec = "nodeName: n1");
    sim_step(sim);

    /* A namesake replaces the pod, and the watch misses both deletions. */
    store_remove(&sim->store, store_find(&sim->store, "Node", "gone"));
    sim_pod(sim, "a", "cpu: 3", .metadata = "uid: second");
    sim_relist(sim);
    assert_int_equal(sim_step(sim), 1);
    assert_int_equal(sim_used(sim, "n1", "cpu"), 3000);
    assert_int_equal(sim_used(sim, "gone", "cpu"), -1);
}

static void test_finished_pods_hold_nothing_and_terminating_ones_everything(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n1", "cpu: 4");
    sim_pod(sim, "done", "cpu: 1", .spec = FOREIGN_ON_N1);
    sim_pod(sim, "going", "cpu: 2", .spec = FOREIGN_ON_N1);
    sim_patch(sim, "Pod", "done", "status: {phase: Succeeded}");
    sim_patch(sim, "Pod", "going", "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}");
    sim_pod(sim, "doomed", "cpu: 1", .metadata = "deletionTimestamp: '2026-01-01T00:00:00Z'");
    assert_int_equal(sim_step(sim), 0);
    assert_int_equal(sim_used(sim, "n1", "cpu"), 2000);
}

static void test_saturated_usage_recovers(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n1", "memory: 4Gi");
    sim_pod(sim, "small", "memory: 1Gi", .spec = FOREIGN_ON_N1);
    sim_pod(sim, "huge1", "memory: 7Ei", .spec = FOREIGN_ON_N1);
    sim_pod(sim, "huge2", "memory: 7Ei", .spec = FOREIGN_ON_N1);
    sim_pod(sim, "a", "memory: 3Gi");
    assert_int_equal(sim_step(sim), 0);
    assert_true(sim_used(sim, "n1", "memory") == INT64_MAX);

    sim_delete(sim, "Pod", "huge1");
    sim_delete(sim, "Pod", "huge2");
    assert_int_equal(sim_step(sim), 1);
    assert_int_equal(sim_used(sim, "n1", "memory"), INT64_C(4) << 30);
}

static void test_resource_is_counted_from_before_a_node_offers_it(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n1", "cpu: 4");
    sim_pod(sim, "running", "example.com/fpga: 1", .spec = FOREIGN_ON_N1);
    sim_pod(sim, "a", "example.com/fpga: 1");
    sim_pod(sim, "b", "example.com/fpga: 1");
    assert_int_equal(sim_step(sim), 0);
    sim_node(sim, "n1", "cpu: 4, example.com/fpga: 2");
    assert_int_equal(sim_step(sim), 1);
    assert_contains(sim_message(sim, "b"), "Insufficient example.com/fpga");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_failed_bind_leaves_nothing_behind),
        SIM_TEST(test_bound_pod_keeps_its_node),
        SIM_TEST(test_refused_pod_backs_off_and_lets_another_run),
        SIM_TEST(test_unknown_outcome_keeps_the_room),
        SIM_TEST(test_pod_bound_elsewhere_moves_its_booking),
        SIM_TEST(test_foreign_pod_outlives_its_node),
        SIM_TEST(test_sidecars_and_overhead_decide_the_node),
        SIM_TEST(test_resized_pod_holds_room_until_its_status_follows),
        SIM_TEST(test_nothing_is_decided_before_all_lists_are_in),
        SIM_TEST(test_relist_drops_what_was_deleted_unseen),
        SIM_TEST(test_finished_pods_hold_nothing_and_terminating_ones_everything),
        SIM_TEST(test_saturated_usage_recovers),
        SIM_TEST(test_resource_is_counted_from_before_a_node_offers_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
