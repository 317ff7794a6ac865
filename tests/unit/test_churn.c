/* What the end of a pod costs on a full cluster, counted in attempts and searches; and that the
 * shortcuts which save them change no placement. */
#include "base/random.h"
#include "engine/state.h"
#include "engine/supply.h"
#include "support/gangs.h"

#define NO_RESERVATION POLICY "reservation: {enabled: false}\n"

static void run_on(struct sim *sim, const char *name, int node, const char *requests, int priority)
{
    sim_pod(sim, name, requests,
            .spec = sim_format(sim, "nodeName: n%d, priority: %d", node, priority));
}

/* Nodes of 4 CPUs, on which the pods `rNODE-0` to `rNODE-3` take one each. */
static void fill_cluster(struct sim *sim, int nodes, int priority)
{
    sim_nodes(sim, "n", nodes, "cpu: 4, memory: 64Gi");
    for (int pod = 0; pod < 4 * nodes; pod++)
        run_on(sim, sim_format(sim, "r%d-%d", pod / 4, pod % 4), pod / 4, "cpu: 1", priority);
}

static const char *unlike(struct sim *sim, int cpus, int index)
{
    return sim_format(sim, "cpu: %d, memory: %dMi", cpus, index + 1);
}

static size_t count_attempts(struct sim *sim)
{
    size_t attempts = 0;

    for (;;) {
        sim_step_within(sim, (struct step_limits){.binds = SIZE_MAX, .attempts = 0});
        if (!sim->unfinished)
            return attempts;
        sim_step_within(sim, (struct step_limits){.binds = SIZE_MAX, .attempts = 1});
        attempts++;
    }
}

static void test_room_for_one_costs_one_attempt(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, NO_RESERVATION);
    fill_cluster(sim, 2, 0);
    for (int i = 0; i < 50; i++)
        sim_pod(sim, sim_format(sim, "w%d", i), unlike(sim, 1, i));
    sim_step(sim);
    sim_delete(sim, "Pod", "r1-0");
    assert_int_equal(count_attempts(sim), 1);
    assert_string_equal(sim_node_of(sim, "w0"), "n1");
}

static void test_lanes_that_a_new_node_had_diagnosed_are_not_rechecked(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "reservation: {enabled: false}");
    sim_node(sim, "n0", "cpu: 1");
    for (int size = 2; size < 200; size++)
        sim_pod(sim, sim_format(sim, "p%d", size), sim_format(sim, "cpu: %d", size));
    sim_advance(sim, SECONDS(10));
    sim_node(sim, "n1", "cpu: 100m");
    sim_advance(sim, SECONDS(60));
    assert_int_equal(engine_next_wake(sim->engine), NEVER);
}

static void test_reserved_room_wakes_nobody_behind_it(void **state)
{
    struct sim *sim = *state;

    fill_cluster(sim, 1, 0);
    sim_pod(sim, "big", "cpu: 4");
    for (int i = 0; i < 50; i++)
        sim_pod(sim, sim_format(sim, "w%d", i), unlike(sim, 1, i));
    sim_advance(sim, SECONDS(60));
    sim_delete(sim, "Pod", "r0-0");
    assert_int_equal(count_attempts(sim), 0);

    /* They are told of the hold all the same, a few at a time. */
    sim_step(sim);
    assert_null(strstr(sim_message(sim, "w49"), "held"));
    sim_advance(sim, SECONDS(60));
    for (int i = 0; i < 50; i++)
        assert_contains(sim_message(sim, sim_format(sim, "w%d", i)), "is held for default/big");

    sim_delete(sim, "Pod", "big");
    assert_int_equal(sim_step(sim), 1);
    assert_string_equal(sim_node_of(sim, "w0"), "n0");
}

static void test_a_share_that_is_not_needed_goes_to_the_next(void **state)
{
    struct sim *sim = *state;

    fill_cluster(sim, 2, 0);
    sim_pod(sim, "first", "cpu: 2");
    sim_pod(sim, "second", "cpu: 1, memory: 1Gi");
    sim_pod(sim, "third", "cpu: 4");
    sim_advance(sim, SECONDS(60));
    assert_null(strstr(text_string(&sim->incidents), "for default/third"));
    for (int pod = 0; pod < 3; pod++)
        sim_delete(sim, "Pod", sim_format(sim, "r0-%d", pod));
    assert_int_equal(sim_step(sim), 2);
    assert_contains(text_string(&sim->incidents), "for default/third");
}

static void test_gangs_sleep_until_a_whole_one_may_fit(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, NO_RESERVATION);
    fill_cluster(sim, 4, 0);
    for (int i = 0; i < 20; i++)
        sim_gang(sim, sim_format(sim, "g%d", i), 4, unlike(sim, 1, i));
    sim_step(sim);
    for (int node = 0; node < 4; node++) {
        sim_delete(sim, "Pod", sim_format(sim, "r%d-0", node));
        assert_int_equal(count_attempts(sim), node == 3);
    }
    assert_int_equal(sim_count_placed(sim, "g0-"), 4);
}

static void test_a_gang_hears_of_room_on_more_nodes_than_the_news_lists(void **state)
{
    struct sim *sim = *state;
    int nodes = NEWS_MOST_NODES + 2;

    sim_nodes(sim, "n", nodes, "cpu: 1");
    for (int node = 0; node < nodes; node++)
        run_on(sim, sim_format(sim, "r%d", node), node, "cpu: 1", 0);
    sim_gang(sim, "g", nodes, "cpu: 1");
    assert_int_equal(sim_step(sim), 0);
    for (int node = 0; node < nodes; node++)
        sim_delete(sim, "Pod", sim_format(sim, "r%d", node));
    assert_int_equal(sim_step(sim), nodes);
}

static void test_no_search_while_all_lower_pods_would_not_do(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, NO_RESERVATION);
    fill_cluster(sim, 2, 10);
    sim_delete(sim, "Pod", "r0-0");
    run_on(sim, "low", 0, "cpu: 1", 0);
    for (int i = 0; i < 20; i++)
        sim_pod(sim, sim_format(sim, "w%d", i), unlike(sim, 2, i), .spec = "priority: 5");
    sim_step(sim);
    sim_delete(sim, "Pod", "r1-0");
    sim_advance(sim, SECONDS(60));
    assert_int_equal(sim->engine->preemption.searches, 0);

    sim_delete(sim, "Pod", "r0-1");
    sim_advance(sim, SECONDS(1));
    assert_string_equal(sim_claimant(sim, "low"), "w0");
    assert_int_equal(sim->engine->preemption.searches, 1);
}

/* A lane that can't fit stays asleep. Awake, it would stand for its queue until its turn came. */
static void wake_all_that_fit(struct engine *engine)
{
    LIST_EACH (lane, &engine->lanes.by_state[LANE_SHORT_OF_ROOM], struct lane, in_state) {
        struct shortage shortage;

        if (!shortage_find(engine, lane_first(lane), &OVERLOOKING_HOLDS, &shortage))
            lane_set_state(&engine->lanes, lane, LANE_AWAKE);
    }
}

/* Ends pods at random, and returns where each waiting pod went. The caller frees that. */
static struct text play_backlog(struct sim *sim, uint64_t seed, bool wakes_all)
{
    enum {
        NODES = 5,
        JOBS = 30
    };
    struct random dice = {seed};
    struct text story = {0};

    sim_reset(sim);
    sim_configure(sim, NO_RESERVATION "queues: [{name: q0}, {name: q1, order: fair}, "
                                      "{name: q2, shareBeforePriority: true}, "
                                      "{name: q3, priorityOffset: 1}]\n");
    fill_cluster(sim, NODES, 100);
    for (int job = 0; job < JOBS; job++) {
        struct pod_options options = {
            .requests = sim_format(sim, "cpu: %dm", 250 * (int)random_between(&dice, 1, 8))};
        const char *name = sim_format(sim, "j%d", job);

        options.labels = sim_format(sim, "berth.dev/queue: q%d", (int)random_between(&dice, 0, 3));
        options.spec = sim_format(sim, "preemptionPolicy: Never, priority: %d",
                                  (int)random_between(&dice, 0, 2));
        if (job % 3)
            sim_add_pods(sim, sim_format(sim, "%s-", name), 2, options);
        else
            sim_add_gang(sim, name, 2, options);
    }
    sim_step(sim);
    for (int pod = 0; pod < 4 * NODES; pod++) {
        sim_delete(sim, "Pod", sim_format(sim, "r%d-%d", pod % NODES, pod / NODES));
        if (random_between(&dice, 0, 1))
            continue;
        if (wakes_all)
            wake_all_that_fit(sim->engine);
        sim_step(sim);
        for (int i = 0; i < 2 * JOBS; i++)
            text_format(&story, "%s,", sim_node_of(sim, sim_format(sim, "j%d-%d", i / 2, i % 2)));
    }
    return story;
}

static void test_offers_place_as_waking_all_that_fit_does(void **state)
{
    for (long seed = 0; seed < test_setting("SEEDS", 40); seed++) {
        struct text offered = play_backlog(*state, (uint64_t)seed, false);
        struct text woken = play_backlog(*state, (uint64_t)seed, true);

        assert_contains(text_string(&woken), "n0");
        if (!string_equal(text_string(&offered), text_string(&woken)))
            fail_msg("seed %ld: the placements differ", seed);
        text_free(&offered);
        text_free(&woken);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_room_for_one_costs_one_attempt),
        SIM_TEST(test_lanes_that_a_new_node_had_diagnosed_are_not_rechecked),
        SIM_TEST(test_reserved_room_wakes_nobody_behind_it),
        SIM_TEST(test_a_share_that_is_not_needed_goes_to_the_next),
        SIM_TEST(test_gangs_sleep_until_a_whole_one_may_fit),
        SIM_TEST(test_a_gang_hears_of_room_on_more_nodes_than_the_news_lists),
        SIM_TEST(test_no_search_while_all_lower_pods_would_not_do),
        SIM_TEST(test_offers_place_as_waking_all_that_fit_does),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
