/* Large units don't starve, and small ones use what they don't need. */
#include "support/gangs.h"

static const char *deadline(struct sim *sim, int seconds)
{
    return sim_format(sim, "activeDeadlineSeconds: %d", seconds);
}

static void test_big_pod_starts_when_the_node_has_drained(void **state)
{
    struct sim *sim = *state;
    int big_started = 0;

    sim_node(sim, "n0", GPUS(4));
    for (int i = 1; i <= 4; i++)
        sim_pod(sim, sim_format(sim, "ends%d", 10 * i), GPUS(1), .spec = deadline(sim, 10 * i));
    sim_step(sim);
    for (int second = 1; second <= 45 && !big_started; second++) {
        sim_advance(sim, SECONDS(1));
        if (second == 1)
            sim_pod(sim, "big", GPUS(4));
        if (second % 5 == 1 && second > 1)
            sim_pod(sim, sim_format(sim, "long%d", second), GPUS(1), .spec = deadline(sim, 40));
        if (second % 10 == 0)
            sim_delete(sim, "Pod", sim_format(sim, "ends%d", second));
        if (second == 12)
            sim_pod(sim, "short", GPUS(1), .spec = deadline(sim, 28));
        if (second == 13)
            assert_string_equal(sim_node_of(sim, "short"), "n0");
        if (second == 40)
            sim_delete(sim, "Pod", "short");
        sim_step(sim);
        if (*sim_node_of(sim, "big"))
            big_started = second;
    }
    assert_int_equal(big_started, 40);
    assert_int_equal(sim_count_placed(sim, "long"), 0);
    assert_contains(text_string(&sim->incidents),
                    "Reserved room on n0 for default/big\n"
                    "Placed default/short on n0, which is reserved\n"
                    "Placed default/big on n0, which is reserved\n"
                    "Unreserved room on n0 for default/big, because it was placed\n");
}

static void test_no_backfill_when_the_start_is_unknown(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 16, " GPUS(4));
    sim_pod(sim, "endless", GPUS(1));
    sim_pod(sim, "big", "cpu: 8, " GPUS(4));
    sim_advance(sim, SECONDS(5));
    sim_pod(sim, "short", GPUS(1), .spec = deadline(sim, 1));
    sim_pod(sim, "beside", "cpu: 8");
    sim_pod(sim, "too-much", "cpu: 1");
    assert_int_equal(sim_step(sim), 1);
    assert_string_equal(sim_node_of(sim, "beside"), "n0");
    assert_contains(sim_message(sim, "short"), "Room on n0 is held for default/big.");

    sim_pod(sim, "urgent", GPUS(1), .spec = "priority: 1");
    assert_int_equal(sim_step(sim), 1);
}

static void test_pod_that_never_fits_holds_nothing(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "n", 2, GPUS(4));
    sim_pod(sim, "huge", GPUS(8));
    sim_advance(sim, SECONDS(60));
    sim_pod(sim, "small", GPUS(1));
    assert_int_equal(sim_step(sim), 1);
    assert_contains(sim_message(sim, "huge"),
                    "asks for 8 nvidia.com/gpu, and the largest node has 4.");
    assert_int_equal(sim->incidents.length, 0);
}

static void test_daemons_are_not_expected_to_end(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 4");
    sim_pod(sim, "daemon", "cpu: 1", .spec = "nodeName: n0",
            .metadata = "ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: d, uid: u, "
                        "controller: true}]");
    sim_pod(sim, "whole", "cpu: 4");
    sim_advance(sim, SECONDS(60));
    assert_int_equal(sim->incidents.length, 0);
}

static void fill(struct sim *sim, int nodes)
{
    sim_nodes(sim, "n", nodes, GPUS(2));
    for (int i = 0; i < 2 * nodes; i++)
        sim_pod(sim, sim_format(sim, "busy%d", i), GPUS(1),
                .spec = sim_format(sim, "nodeName: n%d", i / 2));
}

static size_t count_incidents(const struct sim *sim, const char *words)
{
    size_t count = 0;

    for (const char *at = text_string(&sim->incidents); (at = strstr(at, words)); at++)
        count++;
    return count;
}

static void test_two_gangs_reserve_in_turn(void **state)
{
    struct sim *sim = *state;

    fill(sim, 4);
    sim_gang(sim, "a", 3, GPUS(2));
    sim_gang(sim, "b", 3, GPUS(2));
    sim_advance(sim, SECONDS(5));
    assert_int_equal(count_incidents(sim, "Reserved room"), 3); /* past the cap, but the oldest */
    for (int i = 0; i < 6; i++) {
        sim_delete(sim, "Pod", sim_format(sim, "busy%d", i));
        sim_pod(sim, sim_format(sim, "small%d", i), GPUS(1));
        sim_advance(sim, SECONDS(1));
    }
    assert_int_equal(sim_count_placed(sim, "a-"), 3);
    for (int index = 0; index < 3; index++) {
        sim_delete(sim, "Pod", sim_format(sim, "a-%d", index));
        sim_advance(sim, SECONDS(1));
    }
    assert_int_equal(sim_count_placed(sim, "b-"), 3);
}

static void test_reserved_share_is_capped_and_passed_on(void **state)
{
    struct sim *sim = *state;

    fill(sim, 8);
    for (int i = 0; i < 5; i++)
        sim_pod(sim, sim_format(sim, "big%d", i), GPUS(2));
    sim_advance(sim, SECONDS(30));
    assert_int_equal(count_incidents(sim, "Reserved room"), 2);
    sim_delete(sim, "Pod", "big0");
    sim_step(sim);
    assert_contains(text_string(&sim->incidents), "for default/big2\n");
    assert_int_equal(count_incidents(sim, "Reserved room"), 3);
}

static void test_reservation_expires_unless_it_makes_progress(void **state)
{
    struct sim *sim = *state;

    fill(sim, 1);
    sim_pod(sim, "big", GPUS(2));
    sim_advance(sim, SECONDS(10));
    sim_delete(sim, "Pod", "busy0");
    sim_pod(sim, "small", GPUS(1));
    assert_int_equal(sim_advance(sim, SECONDS(7100)), 0);
    assert_int_equal(sim_advance(sim, SECONDS(200)), 1);
    assert_contains(text_string(&sim->incidents), "because it expired");
}

static void test_reservation_moves_off_a_lost_node(void **state)
{
    struct sim *sim = *state;

    fill(sim, 3);
    sim_pod(sim, "big", GPUS(2));
    sim_advance(sim, SECONDS(5));
    sim_delete(sim, "Node", "n0");
    sim_step(sim);
    assert_contains(text_string(&sim->incidents), "Reserved room on n1");
    sim_patch(sim, "Node", "n1", "spec: {unschedulable: true}");
    sim_step(sim);
    assert_contains(text_string(&sim->incidents), "Reserved room on n2");
}

static void test_deleted_pods_place_is_kept_for_its_replacement(void **state)
{
    static const char keys[] = "godel.bytedance.com/reservation: 'true', "
                               "godel.bytedance.com/reservation-index: web";
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 1");
    sim_pod(sim, "web1", "cpu: 1", .annotations = keys);
    sim_pod(sim, "other", "cpu: 1");
    sim_step(sim);
    sim_delete(sim, "Pod", "web1");
    assert_int_equal(sim_advance(sim, SECONDS(30)), 0);
    sim_pod(sim, "web2", "cpu: 1", .annotations = keys);
    sim_step(sim);
    assert_string_equal(sim_node_of(sim, "web2"), "n0");

    sim_delete(sim, "Pod", "web2");
    assert_int_equal(sim_advance(sim, SECONDS(61)), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_big_pod_starts_when_the_node_has_drained),
        SIM_TEST(test_no_backfill_when_the_start_is_unknown),
        SIM_TEST(test_pod_that_never_fits_holds_nothing),
        SIM_TEST(test_daemons_are_not_expected_to_end),
        SIM_TEST(test_two_gangs_reserve_in_turn),
        SIM_TEST(test_reserved_share_is_capped_and_passed_on),
        SIM_TEST(test_reservation_expires_unless_it_makes_progress),
        SIM_TEST(test_reservation_moves_off_a_lost_node),
        SIM_TEST(test_deleted_pods_place_is_kept_for_its_replacement),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
