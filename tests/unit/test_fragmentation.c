/* With no configuration, pods go where they leave the most GPUs usable. */
#include <math.h>

#include "plugins/waste.h"
#include "support/gangs.h"

static void test_small_pods_leave_a_node_whole(void **state)
{
    static const char *const sizes[] = {GPUS(1), "cpu: 4, memory: 8Gi, " GPUS(1)};
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(sizes); i++) {
        sim_reset(sim);
        sim_nodes(sim, "n", 2, "cpu: 32, memory: 128Gi, " GPUS(4));
        for (int pod = 0; pod < 4; pod++) {
            sim_pod(sim, sim_format(sim, "small%d", pod), sizes[i]);
            assert_int_equal(sim_step(sim), 1);
        }
        sim_pod(sim, "large", GPUS(4));
        sim_step(sim);
        assert_string_equal(sim_node_of(sim, "large"), "n1");
    }
}

/* Packing by GPUs alone would choose the fuller node, and strand its last GPU. */
static void test_a_pod_with_no_gpu_takes_spare_cpus(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "tight", "cpu: 32, " GPUS(4));
    sim_node(sim, "roomy", "cpu: 48, " GPUS(4));
    sim_pods(sim, "trainer", 3, "cpu: 8, " GPUS(1), .spec = "nodeName: tight");
    sim_pod(sim, "loader", "cpu: 8");
    sim_step(sim);
    assert_string_equal(sim_node_of(sim, "loader"), "roomy");
    sim_pods(sim, "later", 5, "cpu: 8, " GPUS(1));
    assert_int_equal(sim_step(sim), 5);
}

static void test_a_pod_with_no_gpu_prefers_a_node_with_none(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "gpus", "cpu: 64, memory: 64Gi, " GPUS(1));
    sim_node(sim, "plain", "cpu: 4, memory: 4Gi");
    sim_pod(sim, "web", "cpu: 3, memory: 3Gi");
    sim_step(sim);
    assert_string_equal(sim_node_of(sim, "web"), "plain");
}

static void test_cpus_are_kept_for_gpus_before_any_is_asked_for(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "n", 4, "cpu: 16, " GPUS(2));
    sim_pods(sim, "web", 4, "cpu: 4");
    sim_step(sim);
    sim_pods(sim, "trainer", 8, "cpu: 6, " GPUS(1));
    assert_int_equal(sim_step(sim), 8);
}

static void test_the_choice_follows_the_pods_seen(void **state)
{
    static const struct {
        const char *seen;
        const char *want;
    } cases[] = {{GPUS(1), "two"}, {GPUS(2), "three"}};
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        sim_reset(sim);
        sim_node(sim, "three", GPUS(3));
        sim_node(sim, "two", GPUS(2));
        sim_pods(sim, "elsewhere", 8, cases[i].seen, .spec = "nodeName: unknown");
        sim_pod(sim, "single", GPUS(1));
        sim_step(sim);
        assert_string_equal(sim_node_of(sim, "single"), cases[i].want);
    }
}

static void test_a_new_lesson_reaches_cached_scores(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "plain", 200, "cpu: 1");
    sim_node(sim, "five", GPUS(5));
    sim_node(sim, "three", GPUS(3));
    sim_pod(sim, "first", GPUS(1));
    sim_step(sim);
    assert_string_equal(sim_node_of(sim, "first"), "three");
    sim_pods(sim, "pair", 3, GPUS(2), .spec = "nodeName: unknown");
    sim_pod(sim, "second", GPUS(1));
    sim_step(sim);
    assert_string_equal(sim_node_of(sim, "second"), "five");
}

static void test_a_wanted_model_is_kept_for_those_who_need_it(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "wanted", GPUS(1), .labels = "model: new");
    sim_node(sim, "other", GPUS(2), .labels = "model: old");
    sim_pod(sim, "picky", GPUS(1), .spec = "nodeName: unknown, nodeSelector: {model: new}");
    sim_pod(sim, "easy", GPUS(1));
    sim_step(sim);
    assert_string_equal(sim_node_of(sim, "easy"), "other");
}

static void test_a_preference_outweighs_packing(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "part-used", GPUS(4));
    sim_node(sim, "liked", GPUS(4), .labels = "liked: 'yes'");
    sim_pod(sim, "resident", GPUS(1), .spec = "nodeName: part-used");
    sim_pods(sim, "whole", 8, GPUS(4), .spec = "nodeName: unknown");
    sim_pod(sim, "fond", GPUS(1),
            .spec =
                "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{"
                "weight: 1, preference: {matchExpressions: [{key: liked, operator: Exists}]}}]}}");
    sim_step(sim);
    assert_string_equal(sim_node_of(sim, "fond"), "liked");
}

static void test_old_pods_fade(void **state)
{
    struct sim *sim = *state;
    struct cluster cluster = {0};
    struct demand *demand = demand_create(&cluster);
    const struct lesson *lesson = demand_lesson(demand);

    sim_node(sim, "n0", GPUS(1));
    sim_pod(sim, "old", "cpu: 1, " GPUS(1));
    sim_pod(sim, "new", "cpu: 9, " GPUS(1));
    cluster_put_node(&cluster, (struct node *)store_find(&sim->store, "Node", "n0")->object);
    for (int count = 0; count < 200000; count++) {
        demand_count(demand, sim_get_pod(sim, count < 100000 ? "old" : "new"));
        demand_review(demand);
    }
    assert_float_equal(lesson->cpu_per_share, 9, 0.01);
    assert_in_range(lesson->epoch, 50, 200);
    cluster_free(&cluster);
    demand_destroy(demand);
}

/* The usual pods are one of 4 CPUs and a whole GPU, and one of 1 CPU and 0.6 of a GPU. */
static void test_waste_by_hand(void **state)
{
    static const struct {
        const char *name;
        struct vacancy vacancy;
        double want;
    } cases[] = {
        {"full", {.cpu = 8, .reaches = 1}, 0},
        {"idle", {8, 0, 2, .reaches = 1}, 0},
        {"out of reach", {8, 0, 2, .reaches = 0}, 2000},
        {"a remnant that suits neither", {8, 0, 1, 1, 1, {300}}, 300},
        {"a remnant that suits one", {8, 0, 0, 1, 1, {700}}, 700 / 2.0},
        /* Half of the GPUs are starved: 2 * 1000 * 1000 / 2000. One whole copy lacks CPUs. */
        {"short of CPUs", {4, 0, 2, .reaches = 1}, 1000 + 1000 / 2.0},
    };
    struct usual_pod pods[] = {{0.5, 1, .need = {1, 600}}, {0.5, 4, .need = {1, WHOLE_DEVICE}}};
    struct lesson lesson = {.pods = {pods, .count = 2}, .cpu_per_share = 0.004};

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        double waste = vacancy_waste(&cases[i].vacancy, &lesson);

        if (fabs(waste - cases[i].want) > 1e-6)
            fail_msg("%s: %g, want %g", cases[i].name, waste, cases[i].want);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_small_pods_leave_a_node_whole),
        SIM_TEST(test_a_pod_with_no_gpu_takes_spare_cpus),
        SIM_TEST(test_a_pod_with_no_gpu_prefers_a_node_with_none),
        SIM_TEST(test_cpus_are_kept_for_gpus_before_any_is_asked_for),
        SIM_TEST(test_the_choice_follows_the_pods_seen),
        SIM_TEST(test_a_new_lesson_reaches_cached_scores),
        SIM_TEST(test_a_wanted_model_is_kept_for_those_who_need_it),
        SIM_TEST(test_a_preference_outweighs_packing),
        SIM_TEST(test_old_pods_fade),
        cmocka_unit_test(test_waste_by_hand),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
