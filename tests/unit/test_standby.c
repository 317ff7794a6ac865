/* An engine that follows another's work without stepping, and one that starts afresh. */
#include "support/sim.h"

static void test_a_standby_forgets_the_gangs_that_are_gone(void **state)
{
    struct sim *sim = *state;

    sim_pod(sim, "member", "cpu: 1", .labels = "berth.dev/gang: passing",
            .annotations = "berth.dev/min-members: '2'");
    engine_tidy(sim->engine, sim->now);
    assert_non_null(atom_find("passing"));
    sim_delete(sim, "Pod", "member");
    engine_tidy(sim->engine, sim->now);
    engine_tidy(sim->engine, sim->now += SECONDS(3600));
    assert_null(atom_find("passing"));
}

static void test_a_kept_place_is_used_up_by_the_leaders_bind(void **state)
{
    static const char keys[] = "godel.bytedance.com/reservation: 'true', "
                               "godel.bytedance.com/reservation-index: web";
    struct sim *sim = *state;

    sim_node(sim, "n1", "cpu: 2");
    sim_pod(sim, "web1", "cpu: 1", .annotations = keys, .spec = "nodeName: n1");
    sim_delete(sim, "Pod", "web1");
    sim_pod(sim, "web2", "cpu: 1", .annotations = keys);
    sim_patch(sim, "Pod", "web2", "spec: {nodeName: n1}");
    sim_pod(sim, "other", "cpu: 1");
    assert_int_equal(sim_step(sim), 1);
}

static void test_a_reset_forgets_the_binds_in_flight(void **state)
{
    struct sim *sim = *state;

    sim->hold_binds = true;
    sim_node(sim, "n1", "cpu: 1");
    sim_pod(sim, "a", "cpu: 1");
    assert_int_equal(sim_step(sim), 1);
    assert_int_equal(sim_used(sim, "n1", "cpu"), 1000);
    engine_reset(sim->engine);
    sim_relist(sim);
    assert_int_equal(sim_used(sim, "n1", "cpu"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_a_standby_forgets_the_gangs_that_are_gone),
        SIM_TEST(test_a_kept_place_is_used_up_by_the_leaders_bind),
        SIM_TEST(test_a_reset_forgets_the_binds_in_flight),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
