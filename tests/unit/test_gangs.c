/* Gangs start whole, are repaired first, and are released only on proof. */
#include "support/gangs.h"

static void test_interleaved_gangs_do_not_deadlock(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "n", 2, GPUS(1));
    for (int index = 0; index < 2; index++) {
        sim_member(sim, "a", index, 2, GPUS(1));
        sim_step(sim);
        sim_member(sim, "b", index, 2, GPUS(1));
        sim_step(sim);
        if (!index)
            assert_contains(sim_message(sim, "a-0"), "needs 2 members together, and 1 exists");
    }
    assert_int_equal(sim_count_placed(sim, "a-"), 2);
    assert_int_equal(sim_count_placed(sim, "b-"), 0);
    assert_string_equal(sim_reason(sim, "b-1"), "Unschedulable");
}

static void test_waiting_gang_says_how_many_fit(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "n", 2, GPUS(6));
    sim_gang(sim, "a", 3, GPUS(4));
    assert_int_equal(sim_step(sim), 0);
    assert_string_equal(sim_message(sim, "a-2"),
                        "0/2 nodes are available: 2 Insufficient nvidia.com/gpu. "
                        "Gang a needs 3 members together: 3 exist and 2 fit.");
    assert_int_equal(sim_used(sim, "n0", "nvidia.com/gpu"), 0);
}

static void test_further_members_go_one_by_one(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", GPUS(3));
    for (int index = 0; index < 5; index++)
        sim_member(sim, "a", index, 2, GPUS(1));
    assert_int_equal(sim_step(sim), 3);
    sim_node(sim, "n1", GPUS(1));
    assert_int_equal(sim_step(sim), 1);
}

static void test_roles_have_their_own_minimums(void **state)
{
    static const char roles[] = "berth.dev/min-role-members: 'chief=1,worker=2'";
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 3");
    for (int index = 0; index < 4; index++)
        sim_member(sim, "a", index, 3, "cpu: 1", .labels = "berth.dev/role: worker",
                   .annotations = roles);
    assert_int_equal(sim_step(sim), 0);
    assert_contains(sim_message(sim, "a-0"), "role chief has 0 of 1");
    sim_member(sim, "a", 4, 3, "cpu: 1", .labels = "berth.dev/role: chief", .annotations = roles);
    assert_int_equal(sim_step(sim), 3);
    assert_string_equal(sim_node_of(sim, "a-4"), "n0");
}

static void test_one_to_a_host_waits_for_a_third_node(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "n", 2, "cpu: 64");
    sim_gang(sim, "a", 3, "cpu: 1", .spec = ONE_PER_HOST("a"));
    assert_int_equal(sim_advance(sim, SECONDS(60)), 0);
    assert_contains(sim_message(sim, "a-0"), "didn't match pod anti-affinity rules");
    sim_node(sim, "n2", "cpu: 64");
    assert_int_equal(sim_step(sim), 3);
}

static void test_members_that_want_each_other_find_the_domain_that_fits(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "roomy", "cpu: 100, pods: 2", .labels = "rack: a");
    sim_nodes(sim, "b", 12, "cpu: 2", .labels = "rack: b");
    sim_gang(sim, "a", 20, "cpu: 1",
             .spec = "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{"
                     "topologyKey: rack, labelSelector: {matchLabels: {berth.dev/gang: a}}}]}}");
    assert_int_equal(sim_step(sim), 20);
    assert_int_equal(sim_used(sim, "roomy", "cpu"), 0);
}

static void test_a_search_that_gives_up_says_so(void **state)
{
    struct sim *sim = *state;

    /* There is CPU enough in all, but each node takes one pod of either size. */
    sim_nodes(sim, "n", 40, "cpu: 10");
    for (int index = 0; index < 50; index++)
        sim_member(sim, "a", index, 50, index % 2 ? "cpu: 6" : "cpu: 7");
    assert_int_equal(sim_step(sim), 0);
    assert_contains(sim_message(sim, "a-0"), "gave up");

    sim_reset(sim);
    sim_nodes(sim, "n", 40, "cpu: 10");
    for (int index = 0; index < 70; index++)
        sim_member(sim, "a", index, 70, index % 2 ? "cpu: 6" : "cpu: 7");
    sim_step(sim);
    assert_null(strstr(sim_message(sim, "a-0"), "gave up"));
}

static void test_broken_gang_is_repaired_before_older_work(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "n", 3, GPUS(1));
    sim_pod(sim, "busy", GPUS(1), .spec = "nodeName: n2");
    sim_gang(sim, "a", 2, GPUS(1));
    sim_step(sim);
    sim_pod(sim, "older", GPUS(1));
    sim_advance(sim, SECONDS(60));

    sim_delete(sim, "Node", sim_node_of(sim, "a-1"));
    sim_delete(sim, "Pod", "a-1");
    sim_member(sim, "a", 2, 2, GPUS(1));
    sim_step(sim);
    sim_delete(sim, "Pod", "busy");
    assert_int_equal(sim_step(sim), 1);
    assert_string_equal(sim_node_of(sim, "a-2"), "n2");
}

/* Leaves a-0 bound and a-1 refused. */
static void start_half(struct sim *sim)
{
    sim->hold_binds = true;
    sim_nodes(sim, "n", 2, GPUS(1));
    sim_gang(sim, "a", 2, GPUS(1));
    sim_step(sim);
    sim_confirm_bind(sim, "a-0");
    sim_fail_bind(sim, "a-1", "refused");
}

static void test_failed_bind_keeps_its_place(void **state)
{
    struct sim *sim = *state;

    start_half(sim);
    sim->hold_binds = false;
    sim_pod(sim, "thief", GPUS(1));
    assert_int_equal(sim_step(sim), 0);
    assert_contains(sim_message(sim, "thief"), "is held for the gang default/a");
    sim_advance(sim, SECONDS(3600));
    assert_int_equal(sim_count_placed(sim, "a-"), 2);
    assert_int_equal(sim->evictions, 0);
}

static void test_gang_that_never_started_whole_is_released(void **state)
{
    struct sim *sim = *state;

    for (int restart = 0; restart <= 1; restart++) {
        sim_reset(sim);
        start_half(sim);
        if (restart)
            sim_restart(sim);
        for (int second = 0; second < 340 && !sim->evictions; second++) {
            if (sim_advance(sim, SECONDS(1)))
                sim_fail_bind(sim, "a-1", "refused");
            if (second < 295)
                assert_int_equal(sim->evictions, 0);
        }
        assert_contains(sim_eviction(sim, "a-0"), "never started whole");
    }
}

static void test_gang_that_started_whole_is_left_running(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", GPUS(4));
    for (int index = 0; index < 6; index++)
        sim_member(sim, "a", index, 4, GPUS(1));
    assert_int_equal(sim_step(sim), 4);
    sim_patch(sim, "Node", "n0", "spec: {unschedulable: true}");
    sim_delete(sim, "Pod", "a-0");
    sim_delete(sim, "Pod", "a-1");
    sim_advance(sim, SECONDS(3600));
    sim_restart(sim);
    sim_advance(sim, SECONDS(3600));
    assert_int_equal(sim->evictions, 0);
}

static struct policy *create_releasing_broken_gangs(void)
{
    struct policy *policy = policy_create_default();

    policy->gangs.release_broken = true;
    return policy;
}

static void test_releasing_a_gang_that_broke_later_is_opt_in(void **state)
{
    struct sim *sim = *state;

    sim->create_policy = create_releasing_broken_gangs;
    sim_reset(sim);
    sim_node(sim, "n0", GPUS(2));
    sim_gang(sim, "a", 2, GPUS(1));
    sim_step(sim);
    sim_delete(sim, "Pod", "a-1");
    sim_advance(sim, SECONDS(301));
    assert_contains(sim_eviction(sim, "a-0"), "lost members");
}

static void test_succeeded_members_count_but_not_for_a_new_run(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", GPUS(2));
    sim_gang(sim, "a", 2, GPUS(1));
    sim_step(sim);
    sim_patch(sim, "Pod", "a-0", "status: {phase: Succeeded}");
    sim_patch(sim, "Pod", "a-1", "status: {phase: Succeeded}");
    sim_member(sim, "a", 2, 2, GPUS(1));
    assert_int_equal(sim_step(sim), 1);

    sim_patch(sim, "Pod", "a-2", "status: {phase: Succeeded}");
    sim_member(sim, "a", 3, 2, GPUS(2));
    sim_member(sim, "a", 4, 2, GPUS(2));
    assert_int_equal(sim_step(sim), 0);
}

/* Members that are declared before they exist. */

static void add_driver(struct sim *sim, const char *application, const char *parameters)
{
    sim_pod(sim, sim_format(sim, "%s-driver", application), "cpu: 1",
            .labels = sim_format(sim, "applicationId: %s", application),
            .annotations = sim_format(
                sim,
                "yunikorn.apache.org/task-group-name: driver, "
                "yunikorn.apache.org/schedulingPolicyParameters: '%s', "
                "yunikorn.apache.org/task-groups: '[{\"name\": \"driver\", \"minMember\": 1, "
                "\"minResource\": {\"cpu\": 1}}, {\"name\": \"executor\", \"minMember\": 2, "
                "\"minResource\": {\"cpu\": 1, \"memory\": \"4Gi\"}}]'",
                parameters));
}

static void add_executor(struct sim *sim, const char *application, int index, const char *requests)
{
    sim_pod(sim, sim_format(sim, "%s-executor%d", application, index), requests,
            .labels = sim_format(sim, "applicationId: %s", application),
            .annotations = "yunikorn.apache.org/task-group-name: executor");
}

static void test_room_is_held_for_executors_across_a_restart(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 4, memory: 64Gi");
    add_driver(sim, "first", "");
    add_driver(sim, "second", "");
    assert_int_equal(sim_step(sim), 1);
    sim_pod(sim, "thief", "cpu: 2");
    assert_int_equal(sim_advance(sim, SECONDS(30)), 0);
    sim_restart(sim);
    assert_int_equal(sim_advance(sim, SECONDS(30)), 0);

    add_executor(sim, "first", 0, "cpu: 1, memory: 4Gi");
    add_executor(sim, "first", 1, "cpu: 1, memory: 4Gi");
    sim_step(sim);
    assert_int_equal(sim_count_placed(sim, "first-"), 3);
    assert_int_equal(sim_count_placed(sim, "second-"), 0);
}

static void test_hold_for_executors_that_never_come_expires(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 3, memory: 64Gi");
    add_driver(sim, "app", "placeholderTimeoutInSeconds=60");
    sim_pod(sim, "other", "cpu: 2");
    assert_int_equal(sim_advance(sim, SECONDS(59)), 1);
    assert_int_equal(sim_advance(sim, SECONDS(2)), 1);
}

static void test_larger_executors_are_placed_with_one_warning(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 4, memory: 64Gi");
    add_driver(sim, "app", "");
    sim_step(sim);
    add_executor(sim, "app", 0, "cpu: 1, memory: 6Gi");
    add_executor(sim, "app", 1, "cpu: 1, memory: 6Gi");
    assert_int_equal(sim_step(sim), 2);
    assert_string_equal(text_string(&sim->incidents),
                        "app-executor0 asks for cpu 1, memory 6Gi, but its role executor declares "
                        "cpu 1, memory 4Gi\n");
}

static void test_soft_gang_dissolves_and_hard_gang_fails(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 2, memory: 64Gi");
    add_driver(sim, "soft", "placeholderTimeoutInSeconds=30");
    add_driver(sim, "hard", "placeholderTimeoutInSeconds=30 gangSchedulingStyle=Hard");
    assert_int_equal(sim_advance(sim, SECONDS(29)), 0);
    assert_int_equal(sim_advance(sim, SECONDS(2)), 1);
    assert_string_equal(sim_node_of(sim, "soft-driver"), "n0");
    assert_int_equal(sim_get_pod(sim, "hard-driver")->phase, POD_FAILED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_interleaved_gangs_do_not_deadlock),
        SIM_TEST(test_waiting_gang_says_how_many_fit),
        SIM_TEST(test_further_members_go_one_by_one),
        SIM_TEST(test_roles_have_their_own_minimums),
        SIM_TEST(test_one_to_a_host_waits_for_a_third_node),
        SIM_TEST(test_members_that_want_each_other_find_the_domain_that_fits),
        SIM_TEST(test_a_search_that_gives_up_says_so),
        SIM_TEST(test_broken_gang_is_repaired_before_older_work),
        SIM_TEST(test_failed_bind_keeps_its_place),
        SIM_TEST(test_gang_that_never_started_whole_is_released),
        SIM_TEST(test_gang_that_started_whole_is_left_running),
        SIM_TEST(test_releasing_a_gang_that_broke_later_is_opt_in),
        SIM_TEST(test_succeeded_members_count_but_not_for_a_new_run),
        SIM_TEST(test_room_is_held_for_executors_across_a_restart),
        SIM_TEST(test_hold_for_executors_that_never_come_expires),
        SIM_TEST(test_larger_executors_are_placed_with_one_warning),
        SIM_TEST(test_soft_gang_dissolves_and_hard_gang_fails),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
