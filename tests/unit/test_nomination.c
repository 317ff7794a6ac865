/* The room that was cleared for a claimant, from the eviction until it starts. */
#include "support/evictions.h"

#define HOST_PORT .container = "ports: [{containerPort: 80, hostPort: 80}]"

/* Leaves `claimant` waiting for two victims on n0. */
static void evict_two(struct sim *sim)
{
    sim_node(sim, "n0", "cpu: 2");
    sim_pods(sim, "low", 2, "cpu: 1", RUNNING_ON("n0", 0));
    sim_pod(sim, "claimant", "cpu: 2", PRIORITY(5));
    assert_string_equal(sim_step_victims(sim), "low0 low1");
}

static void test_a_claimant_is_told_where_it_will_go(void **state)
{
    struct sim *sim = *state;

    evict_two(sim);
    assert_string_equal(sim_nomination(sim, "claimant"), "n0");
    assert_string_equal(sim_reason(sim, "claimant"), "WaitingForVictims");
    assert_string_equal(
        sim_preemption_verdict(sim, "claimant"),
        "Room is held for it, and it starts when the pods that are leaving have gone.");
}

static void reload(struct sim *sim)
{
    sim_reload(sim, POLICY "preemption: {delay: 1h}");
}

static void relabel(struct sim *sim)
{
    sim_patch(sim, "Pod", "claimant", "metadata: {labels: {a: b}}");
}

static void test_the_hold_outlasts_disturbances(void **state)
{
    static void (*const disturbances[])(struct sim *) = {sim_restart, sim_relist, reload, relabel};
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(disturbances); i++) {
        sim_reset(sim);
        sim_configure(sim, POLICY "reservation: {enabled: false}");
        evict_two(sim);
        sim_pod(sim, "low-again", "cpu: 1");
        sim_delete(sim, "Pod", "low0");
        disturbances[i](sim);
        assert_int_equal(sim_advance(sim, SECONDS(20)), 0);
        assert_string_equal(sim_nomination(sim, "claimant"), "n0");
        sim_delete(sim, "Pod", "low1");
        sim_step(sim);
        assert_string_equal(sim_node_of(sim, "claimant"), "n0");
        assert_int_equal(sim->evictions, 2);
    }
}

static void test_a_gang_keeps_its_room_as_members_come_and_go(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "reservation: {enabled: false}");
    sim_nodes(sim, "n", 2, "cpu: 1");
    sim_pod(sim, "low", "cpu: 1", RUNNING_ON("n0", 0));
    sim_gang(sim, "g", 2, "cpu: 1", PRIORITY(5));
    sim_step(sim);
    sim_pod(sim, "low-again", "cpu: 1");
    sim_member(sim, "g", 2, 2, "cpu: 1", PRIORITY(5));
    assert_int_equal(sim_advance(sim, SECONDS(5)), 0);
    sim_delete(sim, "Pod", "g-0");
    assert_int_equal(sim_advance(sim, SECONDS(5)), 0);
    assert_int_equal(sim_end_victims(sim), 2);
    assert_int_equal(sim_count_placed(sim, "g-"), 2);
    assert_int_equal(sim->evictions, 1);
}

static void test_the_room_is_let_go_with_its_claimant(void **state)
{
    struct sim *sim = *state;

    evict_two(sim);
    sim_pod(sim, "low-again", "cpu: 1");
    sim_delete(sim, "Pod", "low0");
    assert_int_equal(sim_step(sim), 0);
    sim_delete(sim, "Pod", "claimant");
    assert_int_equal(sim_step(sim), 1);
}

static void test_a_claimant_takes_room_that_opens_elsewhere(void **state)
{
    struct sim *sim = *state;

    evict_two(sim);
    sim_node(sim, "n1", "cpu: 2");
    sim_step(sim);
    assert_string_equal(sim_node_of(sim, "claimant"), "n1");
}

static void test_a_returning_victim_cannot_stand_in_the_way_again(void **state)
{
    static const struct {
        struct pod_options victim, claimant;
    } cases[] = {
        {{"cpu: 1", HOST_PORT}, {"cpu: 2, memory: 1Gi", HOST_PORT, PRIORITY(5)}},
        {{"cpu: 1", .labels = "app: a"},
         {"cpu: 2, memory: 1Gi", .spec = "priority: 5, " AVOIDS("app: a")}},
        {{"cpu: 1", .spec = AVOIDS("app: a")},
         {"cpu: 2, memory: 1Gi", .labels = "app: a", PRIORITY(5)}},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        sim_reset(sim);
        sim_node(sim, "n0", "cpu: 8, memory: 1Gi");
        sim_add_pod(sim, "rival", cases[i].victim);
        sim_pod(sim, "slow", "memory: 1Gi");
        sim_step(sim);
        sim_add_pod(sim, "claimant", cases[i].claimant);
        assert_string_equal(sim_step_victims(sim), "rival slow");
        sim_delete(sim, "Pod", "rival");
        sim_add_pod(sim, "rival-again", cases[i].victim);
        assert_int_equal(sim_advance(sim, SECONDS(20)), 0);
        assert_int_equal(sim_end_victims(sim), 1);
        assert_string_equal(sim_node_of(sim, "claimant"), "n0");
    }
}

static void test_nobody_is_evicted_for_room_that_is_coming_anyway(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "n", 2, "cpu: 1");
    sim_pod(sim, "low", "cpu: 1", RUNNING_ON("n0", 0));
    sim_pod(sim, "ending", "cpu: 1", RUNNING_ON("n1", 9),
            .metadata = "deletionTimestamp: '2026-01-01T00:00:30Z'");
    sim_pod(sim, "claimant", "cpu: 1", PRIORITY(5));
    assert_string_equal(sim_step_victims(sim), "");
    assert_string_equal(sim_nomination(sim, "claimant"), "n1");
}

static void test_a_stuck_victim_leads_to_a_new_plan_and_blocks_nobody(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "n", 2, "cpu: 2");
    sim_node(sim, "tiny", "cpu: 1");
    sim_pod(sim, "stuck", "cpu: 2", RUNNING_ON("n0", 0));
    sim_pod(sim, "second", "cpu: 2", RUNNING_ON("n1", 1));
    sim_pod(sim, "claimant", "cpu: 2", PRIORITY(5));
    assert_string_equal(sim_step_victims(sim), "stuck");
    sim_pod(sim, "bystander", "cpu: 1");
    assert_int_equal(sim_advance(sim, SECONDS(30 + 59)), 1);
    assert_string_equal(sim_victims(sim), "stuck");

    sim_advance(sim, SECONDS(1));
    assert_string_equal(sim_victims(sim), "stuck second");
    assert_string_equal(sim_nomination(sim, "claimant"), "n1");
    assert_int_equal(sim_used(sim, "n0", "cpu"), 2000);
}

static void test_a_more_urgent_pod_takes_the_room_and_the_claimant_plans_again(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n1", "cpu: 2");
    sim_pod(sim, "middling", "cpu: 2", RUNNING_ON("n1", 1));
    evict_two(sim);
    sim_pod(sim, "urgent", "cpu: 2", PRIORITY(9));
    sim_advance(sim, SECONDS(1));
    assert_string_equal(sim_nomination(sim, "urgent"), "n0");
    assert_string_equal(sim_nomination(sim, "claimant"), "n1");
    assert_string_equal(sim_claimant(sim, "middling"), "claimant");
}

static void test_where_queues_are_apart_only_its_own_may_take_the_room(void **state)
{
    static const struct {
        const char *urgent, *winner;
    } cases[] = {{"urgent", "urgent"}, {"far/urgent", "claimant"}};
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        sim_reset(sim);
        sim_configure(sim, POLICY "preemption: {withinQueue: true}");
        evict_two(sim);
        sim_pod(sim, cases[i].urgent, "cpu: 2", PRIORITY(9));
        sim_advance(sim, SECONDS(10));
        assert_int_equal(sim_end_victims(sim), 1);
        assert_string_equal(sim_node_of(sim, cases[i].winner), "n0");
    }
}

static void test_a_bystander_keeps_its_room_when_a_neighbour_loses_its_own(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "preemption: {withinQueue: true}");
    sim_node(sim, "n0", "cpu: 2");
    sim_pod(sim, "low", "cpu: 1", RUNNING_ON("n0", 0));
    sim_pod(sim, "far/low", "cpu: 1", RUNNING_ON("n0", 0));
    sim_pod(sim, "claimant", "cpu: 1", PRIORITY(5));
    sim_pod(sim, "far/bystander", "cpu: 1", PRIORITY(5));
    sim_step(sim);
    sim_pod(sim, "urgent", "cpu: 1", PRIORITY(9));
    sim_advance(sim, SECONDS(20));
    assert_int_equal(sim_end_victims(sim), 2);
    assert_string_equal(sim_node_of(sim, "far/bystander"), "n0");
    assert_string_equal(sim_node_of(sim, "urgent"), "n0");
}

static void test_a_later_reservation_does_not_take_the_room(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 2");
    sim_pod(sim, "kept", "cpu: 1", RUNNING_ON("n0", 0), PROTECTED);
    sim_pod(sim, "low", "cpu: 1", RUNNING_ON("n0", 0));
    sim_pod(sim, "claimant", "cpu: 1", PRIORITY(5));
    sim_step(sim);
    sim_pod(sim, "big", "cpu: 2", PRIORITY(9));
    sim_advance(sim, SECONDS(10));
    assert_contains(text_string(&sim->incidents), "Reserved room on n0 for default/big");
    assert_int_equal(sim_end_victims(sim), 1);
    assert_string_equal(sim_node_of(sim, "claimant"), "n0");
}

static void test_a_claimant_does_not_stray_into_reserved_room(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "preemption: {reclaim: true}\n"
                              "queues: [{name: a, guaranteed: {cpu: 4}}, {name: b}]");
    sim_node(sim, "n0", "cpu: 2");
    sim_node(sim, "n1", "cpu: 1");
    sim_pod(sim, "kept", "cpu: 1", RUNNING_ON("n0", 0), PROTECTED, IN_QUEUE("b"));
    sim_pod(sim, "low", "cpu: 1", RUNNING_ON("n1", 0), IN_QUEUE("b"));
    sim_pod(sim, "big", "cpu: 2", PRIORITY(9), IN_QUEUE("a"));
    sim_advance(sim, SECONDS(10));
    sim_pod(sim, "claimant", "cpu: 1", IN_QUEUE("a"));
    assert_int_equal(sim_step(sim), 0);
    assert_int_equal(sim_end_victims(sim), 1);
    assert_string_equal(sim_node_of(sim, "claimant"), "n1");
}

static void test_a_claimant_leaves_an_older_peer_its_reservation(void **state)
{
    static const char *const residents[] = {"priority: 5, nodeName: n0",
                                            "priority: 0, nodeName: n0"};
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(residents); i++) {
        sim_reset(sim);
        sim_node(sim, "n0", "cpu: 4");
        sim_node(sim, "tiny", "cpu: 500m");
        sim_pod(sim, "low", "cpu: 500m", .spec = "priority: 0, nodeName: tiny");
        sim_pod(sim, "peer", "cpu: 1", .spec = "priority: 5, nodeName: n0");
        sim_pod(sim, "resident", "cpu: 1", .spec = residents[i]);
        sim_pod(sim, "big", "cpu: 4", .spec = "priority: 5");
        sim_advance(sim, SECONDS(5));
        assert_contains(text_string(&sim->incidents), "Reserved room on n0 for default/big");

        sim_pod(sim, "later", i ? "cpu: 3" : "cpu: 1", .spec = "priority: 5");
        assert_int_equal(sim_advance(sim, SECONDS(60)), 0);
        assert_int_equal(sim->evictions, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_a_claimant_is_told_where_it_will_go),
        SIM_TEST(test_the_hold_outlasts_disturbances),
        SIM_TEST(test_a_gang_keeps_its_room_as_members_come_and_go),
        SIM_TEST(test_the_room_is_let_go_with_its_claimant),
        SIM_TEST(test_a_claimant_takes_room_that_opens_elsewhere),
        SIM_TEST(test_a_returning_victim_cannot_stand_in_the_way_again),
        SIM_TEST(test_nobody_is_evicted_for_room_that_is_coming_anyway),
        SIM_TEST(test_a_stuck_victim_leads_to_a_new_plan_and_blocks_nobody),
        SIM_TEST(test_a_more_urgent_pod_takes_the_room_and_the_claimant_plans_again),
        SIM_TEST(test_where_queues_are_apart_only_its_own_may_take_the_room),
        SIM_TEST(test_a_bystander_keeps_its_room_when_a_neighbour_loses_its_own),
        SIM_TEST(test_a_later_reservation_does_not_take_the_room),
        SIM_TEST(test_a_claimant_does_not_stray_into_reserved_room),
        SIM_TEST(test_a_claimant_leaves_an_older_peer_its_reservation),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
