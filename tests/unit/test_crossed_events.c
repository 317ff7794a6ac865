/* Events that cross each other or a deadline: short forms of histories from tests/simulation. */
#include "support/gangs.h"

#define YUNIKORN "yunikorn.apache.org/"
#define NO_RESERVATIONS "reservation: {enabled: false}\n"
#define FOREIGN(node) .spec = "schedulerName: other, nodeName: " node
#define ON(node) .spec = "nodeName: " node

/* A pod of an application that declares two members of 2 CPUs, and dissolves after a minute. */
static void add_declared(struct sim *sim, const char *name, struct pod_options options)
{
    options.annotations =
        YUNIKORN "app-id: app, " YUNIKORN "task-group-name: all, " YUNIKORN
                 "schedulingPolicyParameters: placeholderTimeoutInSeconds=60, " YUNIKORN
                 "task-groups: '[{\"name\": \"all\", \"minMember\": 2, "
                 "\"minResource\": {\"cpu\": \"2\"}}]'";
    sim_add_pod(sim, name, options);
}

#define declared(sim, name, ...) \
    add_declared(sim, name, (struct pod_options){.requests = __VA_ARGS__})

/* Answers to binds */

static void test_late_answer_does_not_revive_a_finished_member(void **state)
{
    struct sim *sim = *state;

    sim->hold_binds = true;
    sim_node(sim, "n0", "cpu: 2");
    sim_gang(sim, "a", 2, "cpu: 1");
    assert_int_equal(sim_step(sim), 2);
    sim_patch(sim, "Pod", "a-0", "{spec: {nodeName: n0}, status: {phase: Succeeded}}");
    sim_send(sim, (struct event){EVENT_BIND_DONE, .pod_uid = "default/a-0", .node = "n0"});
    assert_int_equal(sim_used(sim, "n0", "cpu"), 1000);
}

static void test_failed_bind_is_not_tried_again_in_a_removed_queue(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "queues: [{name: a}, {name: b}]");
    sim->hold_binds = true;
    sim_node(sim, "n0", "cpu: 2");
    sim_pod(sim, "p", "cpu: 1", IN_QUEUE("a"));
    assert_int_equal(sim_step(sim), 1);
    sim_reload(sim, POLICY "queues: [{name: b}]");
    sim_fail_bind(sim, "p", "refused");
    assert_int_equal(sim_advance(sim, SECONDS(60)), 0);
    assert_string_equal(sim_reason(sim, "p"), "QueueNotFound");
}

static void test_failed_bind_is_not_tried_again_under_a_dropped_name(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "schedulerNames: [old]");
    sim->hold_binds = true;
    sim_node(sim, "n0", "cpu: 2");
    sim_pod(sim, "p", "cpu: 1", .spec = "schedulerName: old");
    assert_int_equal(sim_step(sim), 1);
    sim_reload(sim, POLICY "schedulerNames: [new]");
    sim_fail_bind(sim, "p", "refused");
    assert_int_equal(sim_advance(sim, SECONDS(60)), 0);
}

static void test_pod_is_told_its_cause_again_after_a_failed_bind(void **state)
{
    struct sim *sim = *state;
    struct step_limits no_reports = {.binds = 1, .attempts = 9};

    sim->hold_binds = true;
    sim_node(sim, "n0", "cpu: 1");
    sim_pod(sim, "first", "cpu: 1", FOREIGN("n0"));
    sim_pod(sim, "p", "cpu: 1");
    sim_step(sim);
    sim_delete(sim, "Pod", "first");
    assert_int_equal(sim_step(sim), 1);
    sim_pod(sim, "second", "cpu: 1", FOREIGN("n0"));
    sim_fail_bind(sim, "p", "refused");
    sim_step_within(sim, no_reports);
    sim->now += SECONDS(1);
    sim_step(sim);
    assert_string_equal(sim_reason(sim, "p"), "Unschedulable");
}

/* Queues and timers */

static void test_job_is_one_again_when_its_queue_comes_back(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "queues: [{name: a}, {name: b}]");
    sim_node(sim, "n0", "cpu: 2");
    sim_pod(sim, "first", "cpu: 1", IN_QUEUE("a"));
    sim_step(sim);
    sim_reload(sim, POLICY "queues: [{name: b}]");
    sim_pod(sim, "second", "cpu: 1", IN_QUEUE("a"));
    assert_int_equal(sim_step(sim), 0);
    sim_reload(sim, POLICY "queues: [{name: a, maxJobs: 1}, {name: b}]");
    assert_int_equal(sim_step(sim), 1);
    assert_int_equal(sim_queue_used(sim, "root.a", "cpu"), 2000);
}

/* A driver would otherwise set no timer, and every later one would wait for an event. */
static void test_step_leaves_no_timer_due_without_asking_for_another(void **state)
{
    struct sim *sim = *state;
    struct effects effects = {0};

    sim_node(sim, "n0", "cpu: 100");
    sim_pod(sim, "too-big", "cpu: 200");
    sim_advance(sim, SECONDS(3));
    sim_node(sim, "n1", "cpu: 1, pods: 1");
    sim_pod(sim, "p", "cpu: 1");

    bool again = engine_step(sim->engine, sim->now, (struct step_limits){1, 9, 9}, &effects);

    effects_free(&effects);
    assert_true(again || engine_next_wake(sim->engine) > sim->now);
}

/* Gangs */

static void test_released_gang_does_not_start_a_member_in_the_room_that_it_leaves(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY NO_RESERVATIONS "gangs: {releaseBroken: true}");
    sim_node(sim, "n0", "cpu: 2");
    sim_gang(sim, "a", 2, "cpu: 1");
    sim_step(sim);
    sim_delete(sim, "Pod", "a-1");
    sim_pod(sim, "other", "cpu: 1", FOREIGN("n0"));
    sim_member(sim, "a", 2, 2, "cpu: 1");
    sim_step(sim);

    sim->now += SECONDS(300);
    sim_delete(sim, "Pod", "other");
    assert_int_equal(sim_step(sim), 0);
    assert_contains(sim_eviction(sim, "a-0"), "lost members");
}

static void test_gang_wakes_when_there_is_room_for_its_cheaper_members(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY NO_RESERVATIONS "queues: [{name: q, maximum: {cpu: 2}}]");
    sim_node(sim, "n0", "cpu: 4");
    sim_pod(sim, "other", "cpu: 4", FOREIGN("n0"));
    for (int index = 0; index < 3; index++)
        sim_member(sim, "a", index, 2, index ? "cpu: 1" : "cpu: 3", IN_QUEUE("q"));
    assert_int_equal(sim_advance(sim, SECONDS(10)), 0);
    sim_delete(sim, "Pod", "other");
    assert_int_equal(sim_step(sim), 2);
}

static void test_time_out_of_a_gang_over_quota_starts_when_a_member_gets_room(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "queues: [{name: q, maximum: {cpu: 3}}]");
    declared(sim, "driver", "cpu: 2", IN_QUEUE("q"));
    sim_advance(sim, SECONDS(100));
    sim_node(sim, "n0", "cpu: 4");
    assert_int_equal(sim_advance(sim, SECONDS(59)), 0);
    assert_int_equal(sim_advance(sim, SECONDS(1)), 1);
}

static void test_kept_place_is_not_taken_outside_the_gangs_domain(void **state)
{
    struct sim *sim = *state;
    const char *annotations = "berth.dev/required-topology: rack, godel.bytedance.com/reservation: "
                              "'true', godel.bytedance.com/reservation-index: key";

    sim_node(sim, "n0", "cpu: 2", .labels = "rack: r0");
    sim_node(sim, "n1", "cpu: 2", .labels = "rack: r1");
    sim_member(sim, "a", 0, 1, "cpu: 1", .annotations = annotations, ON("n0"));
    sim_step(sim);
    sim_delete(sim, "Pod", "a-0");
    sim_member(sim, "a", 1, 1, "cpu: 1", .annotations = annotations, ON("n1"));
    sim_member(sim, "a", 2, 1, "cpu: 1", .annotations = annotations);
    sim_step(sim);
    assert_string_equal(sim_node_of(sim, "a-2"), "n1");
}

/* Reservations */

static void test_reservation_for_absent_members_ends_with_the_time_out(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 5");
    sim_pod(sim, "other", "cpu: 2", FOREIGN("n0"));
    declared(sim, "driver", "cpu: 2", ON("n0"));
    sim_pod(sim, "small", "cpu: 1");
    assert_int_equal(sim_advance(sim, SECONDS(59)), 0);
    assert_int_equal(sim_advance(sim, SECONDS(1)), 1);
}

static void test_gang_and_its_oldest_member_do_not_reserve_by_turns(void **state)
{
    struct sim *sim = *state;
    struct effects effects = {0};

    sim_nodes(sim, "n", 3, "cpu: 2");
    declared(sim, "executor", "cpu: 2");
    declared(sim, "driver", "cpu: 2", ON("n0"));
    sim_pod(sim, "other1", "cpu: 2", FOREIGN("n1"));
    sim_pod(sim, "other2", "cpu: 2", FOREIGN("n2"));

    bool unfinished = engine_step(sim->engine, sim->now, (struct step_limits){9, 9, 100}, &effects);

    effects_free(&effects);
    assert_false(unfinished);
}

static void test_gang_reserves_the_domain_where_least_must_end(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "full", "cpu: 8", .labels = "rack: a");
    sim_node(sim, "half", "cpu: 8", .labels = "rack: b");
    sim_pod(sim, "large", "cpu: 8", FOREIGN("full"));
    sim_pods(sim, "small", 2, "cpu: 2", FOREIGN("half"));
    sim_gang(sim, "g", 1, "cpu: 8", .annotations = "berth.dev/required-topology: rack");
    sim_advance(sim, SECONDS(6));
    sim_pod(sim, "late", "cpu: 1");
    assert_int_equal(sim_step(sim), 0);
    assert_non_null(strstr(sim_message(sim, "late"), "Room on half is held"));
}

/* Preemption */

static void test_job_that_runs_only_a_leaving_pod_does_not_evict_past_its_cap(void **state)
{
    static const struct {
        const char *name;
        const char *spec;
        const char *metadata;
    } leavers[] = {
        {"an orphan", "nodeName: gone", "deletionTimestamp: '2026-01-01T00:00:30Z'"},
        {"a stuck pod", "nodeName: n1", "deletionTimestamp: '2025-12-31T00:00:00Z'"},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(leavers); i++) {
        sim_reset(sim);
        sim_configure(sim, POLICY "queues: [{name: a, maxJobs: 1}]");
        sim_node(sim, "n0", "cpu: 2");
        sim_node(sim, "n1", "cpu: 500m");
        sim_pod(sim, "low", "cpu: 1", ON("n0"));
        sim_pod(sim, "other-job", "cpu: 1", IN_QUEUE("a"), .spec = "nodeName: n0, priority: 9");
        sim_member(sim, "g", 0, 1, "cpu: 500m", IN_QUEUE("a"), .spec = leavers[i].spec,
                   .metadata = leavers[i].metadata);
        sim_member(sim, "g", 1, 1, "cpu: 1", IN_QUEUE("a"), .spec = "priority: 5");
        sim_step(sim);
        if (sim->evictions)
            fail_msg("%s: it evicts", leavers[i].name);
    }
}

static void test_nominee_keeps_its_quota_against_a_later_reservation(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "queues: [{name: a, maximum: {cpu: 2}}]");
    sim_node(sim, "n0", "cpu: 2");
    sim_pod(sim, "other", "cpu: 1", FOREIGN("n0"));
    sim_pod(sim, "low", "cpu: 1", ON("n0"));
    sim_pod(sim, "claimant", "cpu: 1", IN_QUEUE("a"), .spec = "priority: 5");
    sim_step(sim);
    sim_pod(sim, "large", "cpu: 2", IN_QUEUE("a"), .spec = "priority: 9");
    sim_advance(sim, SECONDS(6));
    assert_non_null(strstr(text_string(&sim->incidents), "Reserved room on n0 for default/large"));
    sim_patch(sim, "Pod", "claimant", "metadata: {labels: {tried: again}}");
    sim_step(sim);
    sim_delete(sim, "Pod", "low");
    sim_step(sim);
    assert_string_equal(sim_node_of(sim, "claimant"), "n0");
}

static void test_nominee_on_a_reserved_node_starts_when_a_repeller_elsewhere_ends(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 3", .labels = "rack: a");
    sim_node(sim, "n1", "cpu: 1", .labels = "rack: a");
    sim_pod(sim, "other", "cpu: 1", FOREIGN("n0"));
    sim_pod(sim, "low", "cpu: 2", ON("n0"));
    sim_pod(sim, "repeller", "cpu: 1", .metadata = "deletionTimestamp: '2026-01-01T00:00:30Z'",
            .spec = "nodeName: n1, affinity: {podAntiAffinity: {"
                    "requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: rack, "
                    "labelSelector: {matchLabels: {app: a}}}]}}");
    sim_pod(sim, "claimant", "cpu: 2", .labels = "app: a", .spec = "priority: 5");
    sim_step(sim);
    sim_pod(sim, "large", "cpu: 3", .spec = "priority: 9");
    sim_advance(sim, SECONDS(6));
    sim_delete(sim, "Pod", "low");
    sim_advance(sim, SECONDS(2));
    assert_string_equal(sim_reason(sim, "claimant"), "WaitingForVictims");
    sim_delete(sim, "Pod", "repeller");
    sim_advance(sim, SECONDS(1));
    assert_string_equal(sim_node_of(sim, "claimant"), "n0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_late_answer_does_not_revive_a_finished_member),
        SIM_TEST(test_failed_bind_is_not_tried_again_in_a_removed_queue),
        SIM_TEST(test_failed_bind_is_not_tried_again_under_a_dropped_name),
        SIM_TEST(test_pod_is_told_its_cause_again_after_a_failed_bind),
        SIM_TEST(test_job_is_one_again_when_its_queue_comes_back),
        SIM_TEST(test_step_leaves_no_timer_due_without_asking_for_another),
        SIM_TEST(test_released_gang_does_not_start_a_member_in_the_room_that_it_leaves),
        SIM_TEST(test_gang_wakes_when_there_is_room_for_its_cheaper_members),
        SIM_TEST(test_time_out_of_a_gang_over_quota_starts_when_a_member_gets_room),
        SIM_TEST(test_kept_place_is_not_taken_outside_the_gangs_domain),
        SIM_TEST(test_reservation_for_absent_members_ends_with_the_time_out),
        SIM_TEST(test_gang_and_its_oldest_member_do_not_reserve_by_turns),
        SIM_TEST(test_gang_reserves_the_domain_where_least_must_end),
        SIM_TEST(test_job_that_runs_only_a_leaving_pod_does_not_evict_past_its_cap),
        SIM_TEST(test_nominee_keeps_its_quota_against_a_later_reservation),
        SIM_TEST(test_nominee_on_a_reserved_node_starts_when_a_repeller_elsewhere_ends),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
