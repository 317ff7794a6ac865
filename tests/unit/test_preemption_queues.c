/* Evicting inside a full queue, and reclaiming what another has borrowed. */
#include "support/evictions.h"

#define RECLAIM POLICY "preemption: {reclaim: true}\n"
#define SPARK(role) .labels = "berth.dev/queue: a, applicationId: spark, spark-role: " role

static void test_a_full_queue_evicts_its_own_though_nodes_have_room(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "queues: [{name: a, maximum: {cpu: 2}}, {name: b}]");
    sim_node(sim, "n0", "cpu: 8");
    sim_pod(sim, "lowest", "cpu: 1", RUNNING_ON("n0", 0), IN_QUEUE("b"));
    sim_pod(sim, "low", "cpu: 1", RUNNING_ON("n0", 1), IN_QUEUE("a"));
    sim_pod(sim, "middling", "cpu: 1", RUNNING_ON("n0", 2), IN_QUEUE("a"));
    sim_pod(sim, "claimant", "cpu: 1", PRIORITY(9), IN_QUEUE("a"));
    assert_string_equal(sim_step_victims(sim), "low");
    sim_pod(sim, "low-again", "cpu: 1", PRIORITY(1), IN_QUEUE("a"));
    assert_int_equal(sim_advance(sim, SECONDS(10)), 0);
    assert_int_equal(sim_end_victims(sim), 1);
    assert_string_equal(sim_node_of(sim, "claimant"), "n0");
}

static void test_one_victim_serves_for_both_quota_and_room(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "queues: [{name: a, maximum: {cpu: 1}}, {name: b}]");
    sim_nodes(sim, "n", 2, "cpu: 1");
    sim_pod(sim, "other", "cpu: 1", RUNNING_ON("n0", 0), IN_QUEUE("b"));
    sim_pod(sim, "own", "cpu: 1", RUNNING_ON("n1", 1), IN_QUEUE("a"));
    sim_pod(sim, "claimant", "cpu: 1", PRIORITY(9), IN_QUEUE("a"));
    assert_string_equal(sim_step_victims(sim), "own");
}

static void test_an_executor_goes_and_the_driver_last_with_its_application(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, RECLAIM "queues: [{name: a}, {name: b, guaranteed: {cpu: 4}}]");
    sim_node(sim, "n0", "cpu: 3");
    sim_node(sim, "n1", "cpu: 1");
    sim_pods(sim, "executor", 3, "cpu: 1", RUNNING_ON("n0", 0), SPARK("executor"));
    sim_pod(sim, "driver", "cpu: 1", RUNNING_ON("n1", 0), SPARK("driver"));
    sim_pod(sim, "first", "cpu: 1", IN_QUEUE("b"));
    assert_string_equal(sim_step_victims(sim), "executor2");
    assert_string_equal(
        sim_eviction(sim, "executor2"),
        "Preempted by default/first, whose queue root.b reclaims what root.a has borrowed");
    sim_end_victims(sim);
    sim_pod(sim, "second", "cpu: 1", IN_QUEUE("b"),
            .spec = "nodeSelector: {kubernetes.io/hostname: n1}");
    assert_string_equal(sim_step_victims(sim), "executor0 executor1 driver");
}

static void test_how_much_is_reclaimed(void **state)
{
    static const struct {
        const char *name, *switches, *holder, *claimant;
        int pod_cpus; /* of the holder's, which fill 8 CPUs */
        int64_t left;
    } cases[] = {
        {"up to the guarantee", "", "", "guaranteed: {cpu: 3}", 1, 5},
        {"up to what is deserved", "", "", "deserved: {cpu: 3}", 1, 5},
        {"nothing with no share", "", "", "", 1, 8},
        {"by weight", "reclaimByWeight: true", "weight: 3", "", 1, 6},
        {"not from within a share", "", "deserved: {cpu: 6}", "deserved: {cpu: 6}", 1, 6},
        {"to below what is deserved", "", "deserved: {cpu: 6}", "deserved: {cpu: 2}", 4, 4},
        {"never below a guarantee", "", "guaranteed: {cpu: 6}", "guaranteed: {cpu: 2}", 4, 8},
        {"not if unreclaimable", "", "reclaimable: false", "guaranteed: {cpu: 3}", 1, 8},
        {"not across a fence", "", "", "guaranteed: {cpu: 3}, preemptionFence: true", 1, 8},
        {"not from above", "reclaimSparesHigher: true", "", "guaranteed: {cpu: 3}", 1, 8},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        sim_reset(sim);
        sim_configure(sim, sim_format(sim,
                                      POLICY "preemption: {reclaim: true, %s}\n"
                                             "queues: [{name: a, %s}, {name: b, %s}]",
                                      cases[i].switches, cases[i].holder, cases[i].claimant));
        sim_node(sim, "n0", "cpu: 8");
        sim_pods(sim, "holder", 8 / cases[i].pod_cpus,
                 sim_format(sim, "cpu: %d", cases[i].pod_cpus), RUNNING_ON("n0", 1), IN_QUEUE("a"));
        sim_pods(sim, "claimant", 8, "cpu: 1", IN_QUEUE("b"));
        for (int round = 0; round < 3; round++) {
            sim_advance(sim, SECONDS(20));
            sim_end_victims(sim);
        }
        if (sim_queue_used(sim, "root.a", "cpu") != 1000 * cases[i].left)
            fail_msg("%s: %zu evictions", cases[i].name, sim->evictions);
    }
}

static void test_a_guarantee_stops_priority_too(void **state)
{
    static const struct {
        int guaranteed;
        const char *verdict; /* NULL if the claimant evicts */
    } cases[] = {
        {2, NULL},
        {3, "Some evictions would leave a queue below its guarantee."},
        {4, "2 pods in a queue that is within its share"},
        {5, "2 pods in a queue that is within its share"},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        sim_reset(sim);
        sim_configure(
            sim, sim_format(sim, POLICY "queues: [{name: a, guaranteed: {cpu: %d}}, {name: b}]",
                            cases[i].guaranteed));
        sim_node(sim, "n0", "cpu: 4");
        sim_pods(sim, "low", 2, "cpu: 2", RUNNING_ON("n0", 0), IN_QUEUE("a"));
        sim_pod(sim, "claimant", "cpu: 1", PRIORITY(9), IN_QUEUE("b"));
        assert_string_equal(sim_step_victims(sim), cases[i].verdict ? "" : "low1");
        if (cases[i].verdict)
            assert_contains(sim_preemption_verdict(sim, "claimant"), cases[i].verdict);
    }
}

static void test_a_gangs_minimum_does_not_shield_what_is_borrowed(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, RECLAIM "queues: [{name: a, deserved: {cpu: 8, " GPUS(
                           2) "}}, "
                              "{name: b, deserved: {" GPUS(2) "}}]");
    sim_node(sim, "n0", "cpu: 8, " GPUS(4));
    sim_member(sim, "g", 0, 3, "cpu: 1", RUNNING_ON("n0", 0), IN_QUEUE("a"));
    sim_member(sim, "g", 1, 3, GPUS(2), RUNNING_ON("n0", 0), IN_QUEUE("a"));
    sim_member(sim, "g", 2, 3, GPUS(2), RUNNING_ON("n0", 0), IN_QUEUE("a"));
    sim_pod(sim, "claimant", GPUS(1), IN_QUEUE("b"));
    assert_string_equal(sim_step_victims(sim), "g-0 g-1 g-2");
}

static void test_a_pod_that_could_claim_its_room_back_is_no_victim(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, RECLAIM "queues: [{name: a, deserved: {" GPUS(1) "}}, {name: b}]");
    sim_node(sim, "n0", "cpu: 1, " GPUS(1));
    sim_pod(sim, "entitled", "cpu: 1, " GPUS(1), RUNNING_ON("n0", 0), IN_QUEUE("a"));
    sim_pod(sim, "urgent", "cpu: 1", PRIORITY(9), IN_QUEUE("b"));
    assert_string_equal(sim_step_victims(sim), "");
}

static void test_room_won_by_share_falls_only_to_a_pod_within_the_share(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, RECLAIM "queues: [{name: a, deserved: {cpu: 1}}, {name: b}]");
    sim_node(sim, "n0", "cpu: 2");
    sim_pod(sim, "urgent", "cpu: 2", RUNNING_ON("n0", 9), IN_QUEUE("b"));
    sim_pod(sim, "small", "cpu: 1", IN_QUEUE("a"));
    assert_string_equal(sim_step_victims(sim), "urgent");
    assert_int_equal(sim_end_victims(sim), 1);

    sim_pod(sim, "large", "cpu: 2", PRIORITY(5), IN_QUEUE("a"));
    assert_string_equal(sim_step_victims(sim), "");
    assert_contains(sim_preemption_verdict(sim, "large"), "in room that a queue has reclaimed");
    sim_delete(sim, "Pod", "large");
    sim_pod(sim, "filler", "cpu: 1", RUNNING_ON("n0", 9), IN_QUEUE("b"), PROTECTED);
    sim_pod(sim, "modest", "cpu: 1", PRIORITY(5), IN_QUEUE("a"));
    assert_string_equal(sim_step_victims(sim), "small");
}

static void test_reclaimed_room_is_held_against_any_priority(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, RECLAIM "queues: [{name: a}, {name: b, guaranteed: {cpu: 1}}]");
    sim_node(sim, "n0", "cpu: 1");
    sim_pod(sim, "borrower", "cpu: 1", RUNNING_ON("n0", 9), IN_QUEUE("a"));
    sim_pod(sim, "claimant", "cpu: 1", IN_QUEUE("b"));
    assert_string_equal(sim_step_victims(sim), "borrower");
    sim_pod(sim, "borrower-again", "cpu: 1", PRIORITY(9), IN_QUEUE("a"));
    sim_step(sim);
    sim_restart(sim);
    sim_delete(sim, "Pod", "borrower");
    sim_advance(sim, SECONDS(60));
    assert_string_equal(sim_node_of(sim, "claimant"), "n0");
    assert_int_equal(sim->evictions, 1);
}

static void test_a_reservation_gives_way_only_to_a_queue_that_could_reclaim_it(void **state)
{
    static const struct {
        const char *reserver, *victims;
    } cases[] = {
        {"berth.dev/queue: borrowing", "low"},
        {"berth.dev/queue: entitled", ""},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        sim_reset(sim);
        sim_configure(sim, RECLAIM "queues: [{name: borrowing}, {name: b, guaranteed: {cpu: 2}}, "
                                   "{name: entitled, guaranteed: {cpu: 3}}]");
        sim_node(sim, "n0", "cpu: 3");
        sim_pod(sim, "low", "cpu: 2", RUNNING_ON("n0", 0), IN_QUEUE("borrowing"));
        sim_pod(sim, "big", "cpu: 3", .labels = cases[i].reserver,
                .spec = "priority: 9, preemptionPolicy: Never");
        sim_advance(sim, SECONDS(10));
        assert_contains(text_string(&sim->incidents), "Reserved room on n0 for default/big");
        sim_pod(sim, "claimant", "cpu: 2", IN_QUEUE("b"));
        assert_string_equal(sim_step_victims(sim), cases[i].victims);
        if (!*cases[i].victims)
            assert_contains(sim_preemption_verdict(sim, "claimant"),
                            "Some nodes are reserved for more urgent work.");
        sim_end_victims(sim);
        assert_string_equal(sim_node_of(sim, "claimant"), *cases[i].victims ? "n0" : "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_a_full_queue_evicts_its_own_though_nodes_have_room),
        SIM_TEST(test_one_victim_serves_for_both_quota_and_room),
        SIM_TEST(test_an_executor_goes_and_the_driver_last_with_its_application),
        SIM_TEST(test_how_much_is_reclaimed),
        SIM_TEST(test_a_guarantee_stops_priority_too),
        SIM_TEST(test_a_gangs_minimum_does_not_shield_what_is_borrowed),
        SIM_TEST(test_a_pod_that_could_claim_its_room_back_is_no_victim),
        SIM_TEST(test_room_won_by_share_falls_only_to_a_pod_within_the_share),
        SIM_TEST(test_reclaimed_room_is_held_against_any_priority),
        SIM_TEST(test_a_reservation_gives_way_only_to_a_queue_that_could_reclaim_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
