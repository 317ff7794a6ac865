/* Gangs as claimants and as victims. */
#include "support/evictions.h"

#define TASK_GROUPS                                                                \
    "yunikorn.apache.org/task-group-name: driver, "                                \
    "yunikorn.apache.org/task-groups: '[{\"name\": \"driver\", \"minMember\": 1, " \
    "\"minResource\": {\"cpu\": 1}}, {\"name\": \"executor\", \"minMember\": 2, "  \
    "\"minResource\": {\"cpu\": 1}}]'"

static void add_executors(struct sim *sim)
{
    sim_pods(sim, "executor", 2, "cpu: 1", .labels = "applicationId: spark",
             .annotations = "yunikorn.apache.org/task-group-name: executor");
}

static void test_a_gang_takes_free_room_and_a_victims(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "n", 2, GPUS(1));
    sim_pod(sim, "low", GPUS(1), RUNNING_ON("n0", 0));
    sim_gang(sim, "g", 2, GPUS(1), PRIORITY(9));
    assert_string_equal(sim_step_victims(sim), "low");
    assert_contains(sim_eviction(sim, "low"), " of the gang g, whose priority 9 is above 0");
    sim_pod(sim, "low-again", GPUS(1));
    sim_pod(sim, "peer", GPUS(1), PRIORITY(9));
    assert_int_equal(sim_advance(sim, SECONDS(20)), 0);
    assert_int_equal(sim_end_victims(sim), 2);
    assert_int_equal(sim_count_placed(sim, "g-"), 2);
    assert_int_equal(sim->evictions, 1);
}

static void test_a_gang_that_cannot_fit_whole_evicts_nobody(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "n", 3, GPUS(1));
    sim_pod(sim, "low", GPUS(1), RUNNING_ON("n0", 0));
    sim_pod(sim, "high", GPUS(1), RUNNING_ON("n1", 9));
    sim_gang(sim, "g", 3, GPUS(1), PRIORITY(5));
    sim_advance(sim, SECONDS(60));
    assert_int_equal(sim->evictions, 0);
}

static void test_free_room_and_victims_lie_in_one_domain(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "a", 2, GPUS(1), .labels = "rack: a");
    sim_nodes(sim, "b", 2, GPUS(1), .labels = "rack: b");
    sim_nodes(sim, "c", 2, GPUS(1), .labels = "rack: c");
    sim_pod(sim, "on-a0", GPUS(1), RUNNING_ON("a0", 0), PROTECTED);
    sim_pod(sim, "on-b0", GPUS(1), RUNNING_ON("b0", 0));
    sim_pod(sim, "on-b1", GPUS(1), RUNNING_ON("b1", 0));
    sim_pod(sim, "on-c0", GPUS(1), RUNNING_ON("c0", 0));
    sim_gang(sim, "g", 2, GPUS(1), PRIORITY(9), .annotations = "berth.dev/required-topology: rack");
    assert_string_equal(sim_step_victims(sim), "on-c0");
    assert_int_equal(sim_end_victims(sim), 2);
    assert_int_equal(sim_node_of(sim, "g-0")[0], 'c');
    assert_int_equal(sim_node_of(sim, "g-1")[0], 'c');
}

static void test_a_gang_evicts_only_for_its_minimum_at_first(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 3");
    sim_pods(sim, "low", 3, "cpu: 1", RUNNING_ON("n0", 0));
    for (int i = 0; i < 3; i++)
        sim_member(sim, "g", i, 2, "cpu: 1", PRIORITY(9));
    assert_string_equal(sim_step_victims(sim), "low1 low2");
    assert_int_equal(sim_end_victims(sim), 2);
    assert_string_equal(sim_victims(sim), "low0");
}

static void test_a_victim_is_spared_once_a_later_one_makes_room_for_all(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 1");
    sim_node(sim, "n1", "cpu: 2");
    sim_pod(sim, "small", "cpu: 1", RUNNING_ON("n0", 0));
    sim_pod(sim, "large", "cpu: 2", RUNNING_ON("n1", 1));
    sim_gang(sim, "g", 2, "cpu: 1", PRIORITY(9));
    assert_string_equal(sim_step_victims(sim), "large");
}

static void test_a_victim_is_spared_if_the_others_clear_another_domain(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "queues: [{name: a, maximum: {" GPUS(2) "}}, {name: b}]");
    sim_node(sim, "n0", "cpu: 1, " GPUS(2), .labels = "rack: r0");
    sim_node(sim, "n1", "cpu: 2, " GPUS(4), .labels = "rack: r1");
    sim_pod(sim, "needless", "cpu: 1", RUNNING_ON("n0", 0), IN_QUEUE("b"));
    sim_pod(sim, "also-needless", "cpu: 1", RUNNING_ON("n1", 1), IN_QUEUE("b"));
    sim_pod(sim, "in-quota", "cpu: 1, " GPUS(2), RUNNING_ON("n1", 2), IN_QUEUE("a"));
    sim_gang(sim, "g", 1, "cpu: 1, " GPUS(2), PRIORITY(9), IN_QUEUE("a"),
             .annotations = "berth.dev/required-topology: rack");
    assert_string_equal(sim_step_victims(sim), "in-quota");
    assert_int_equal(sim_end_victims(sim), 1);
}

static void test_members_above_the_minimum_go_first(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 4");
    for (int i = 0; i < 4; i++)
        sim_member(sim, "g", i, 2, "cpu: 1", RUNNING_ON("n0", 0));
    sim_pod(sim, "first", "cpu: 2", PRIORITY(9));
    assert_string_equal(sim_step_victims(sim), "g-2 g-3");
    sim_pod(sim, "second", "cpu: 1", PRIORITY(9));
    assert_string_equal(sim_step_victims(sim), "g-0 g-1 g-2 g-3");
    assert_contains(sim_eviction(sim, "g-0"), "; it can't go on without g-1");
}

static void test_a_whole_gang_is_costed_whole(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "n", 4, "cpu: 2");
    for (int i = 0; i < 3; i++)
        sim_member(sim, "g", i, 3, "cpu: 2", .spec = sim_format(sim, "nodeName: n%d", i));
    sim_pods(sim, "lone", 2, "cpu: 1", RUNNING_ON("n3", 0));
    sim_pod(sim, "first", "cpu: 2", PRIORITY(9));
    assert_string_equal(sim_step_victims(sim), "lone0 lone1");
    sim_pods(sim, "later", 3, "cpu: 2", PRIORITY(9));
    assert_string_equal(sim_step_victims(sim), "g-0 g-1 g-2 lone0 lone1");
    assert_int_equal(sim_end_victims(sim), 4);
}

static void test_each_role_keeps_its_minimum(void **state)
{
    static const char *const roles[] = {"worker", "worker", "server"};
    static const struct {
        const char *spec, *victims;
    } cases[] = {
        {"priority: 9", "g-0"},
        {"priority: 9, nodeSelector: {kubernetes.io/hostname: n2}", "g-0 g-1 g-2"},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        sim_reset(sim);
        sim_nodes(sim, "n", 3, "cpu: 1");
        for (int member = 0; member < 3; member++)
            sim_member(sim, "g", member, 2, "cpu: 1",
                       .labels = sim_format(sim, "berth.dev/role: %s", roles[member]),
                       .annotations = "berth.dev/min-role-members: 'worker=1, server=1'",
                       .spec = sim_format(sim, "nodeName: n%d", member));
        sim_pod(sim, "claimant", "cpu: 1", .spec = cases[i].spec);
        assert_string_equal(sim_step_victims(sim), cases[i].victims);
    }
}

static void test_one_immune_member_saves_a_gang_at_its_minimum(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 2");
    sim_member(sim, "g", 0, 2, "cpu: 1", RUNNING_ON("n0", 0));
    sim_member(sim, "g", 1, 2, "cpu: 1", RUNNING_ON("n0", 0), PROTECTED);
    sim_pod(sim, "claimant", "cpu: 1", PRIORITY(9));
    assert_string_equal(sim_step_victims(sim), "");
    assert_contains(sim_preemption_verdict(sim, "claimant"),
                    "Some victims could only go with others that may not be evicted.");
}

static void test_a_member_is_as_important_as_its_gang(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 2");
    sim_member(sim, "g", 0, 1, "cpu: 1", RUNNING_ON("n0", 9));
    sim_member(sim, "g", 1, 1, "cpu: 1", RUNNING_ON("n0", 0));
    sim_pod(sim, "claimant", "cpu: 1", PRIORITY(5));
    assert_string_equal(sim_step_victims(sim), "");
}

static void test_a_declared_gang_evicts_for_members_yet_to_come(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 4");
    sim_pods(sim, "low", 3, "cpu: 1", RUNNING_ON("n0", 0));
    sim_pod(sim, "driver", "cpu: 1", PRIORITY(9), .labels = "applicationId: spark",
            .annotations = TASK_GROUPS);
    assert_string_equal(sim_step_victims(sim), "low1 low2");
    sim_pods(sim, "again", 2, "cpu: 1");
    assert_int_equal(sim_end_victims(sim), 1);
    assert_string_equal(sim_node_of(sim, "driver"), "n0");
    add_executors(sim);
    sim_step(sim);
    assert_int_equal(sim_count_placed(sim, "executor"), 2);
    assert_int_equal(sim->evictions, 2);
}

/* The driver's pod names one node. The executors' room has no pod to be written on. */
static void test_a_declared_gang_keeps_its_cleared_room_across_a_restart(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "n", 3, "cpu: 1");
    sim_pod(sim, "low", "cpu: 1", RUNNING_ON("n0", 0));
    sim_pod(sim, "driver", "cpu: 1", PRIORITY(9), .labels = "applicationId: spark",
            .annotations = TASK_GROUPS);
    assert_string_equal(sim_step_victims(sim), "low");
    sim_pods(sim, "again", 2, "cpu: 1");
    sim_restart(sim);
    assert_int_equal(sim_advance(sim, SECONDS(10)), 0);
    sim_delete(sim, "Pod", "low");
    assert_int_equal(sim_step(sim), 1);
    assert_int_equal(sim_count_placed(sim, "driver"), 1);
    assert_int_equal(sim->evictions, 1);
}

static void test_a_declared_gang_loses_executors_singly_and_its_driver_last(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 3");
    sim_pod(sim, "driver", "cpu: 1", .labels = "applicationId: spark", .annotations = TASK_GROUPS);
    sim_step(sim);
    add_executors(sim);
    sim_step(sim);
    sim_pod(sim, "first", "cpu: 1", PRIORITY(9));
    assert_string_equal(sim_step_victims(sim), "executor1");
    sim_pod(sim, "second", "cpu: 2", PRIORITY(9));
    assert_string_equal(sim_step_victims(sim), "driver executor0 executor1");
    assert_int_equal(sim_end_victims(sim), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_a_gang_takes_free_room_and_a_victims),
        SIM_TEST(test_a_gang_that_cannot_fit_whole_evicts_nobody),
        SIM_TEST(test_free_room_and_victims_lie_in_one_domain),
        SIM_TEST(test_a_gang_evicts_only_for_its_minimum_at_first),
        SIM_TEST(test_a_victim_is_spared_once_a_later_one_makes_room_for_all),
        SIM_TEST(test_a_victim_is_spared_if_the_others_clear_another_domain),
        SIM_TEST(test_members_above_the_minimum_go_first),
        SIM_TEST(test_a_whole_gang_is_costed_whole),
        SIM_TEST(test_each_role_keeps_its_minimum),
        SIM_TEST(test_one_immune_member_saves_a_gang_at_its_minimum),
        SIM_TEST(test_a_member_is_as_important_as_its_gang),
        SIM_TEST(test_a_declared_gang_evicts_for_members_yet_to_come),
        SIM_TEST(test_a_declared_gang_keeps_its_cleared_room_across_a_restart),
        SIM_TEST(test_a_declared_gang_loses_executors_singly_and_its_driver_last),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
