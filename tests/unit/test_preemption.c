/* Who may evict whom by priority, when, and what explain says of it. */
#include "support/evictions.h"

#define DAEMON_SET \
    "ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: d, uid: u, controller: true}]"

static void test_nothing_is_evicted_in_vain(void **state)
{
    static const struct {
        const char *name, *requests, *spec, *victims;
    } cases[] = {
        {"one GPU is enough", GPUS(1), "priority: 9", "evictable"},
        {"it needs both GPUs", GPUS(2), "priority: 9", ""},
        {"it avoids the one that stays", GPUS(1), "priority: 9, " AVOIDS("app: kept"), ""},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        sim_reset(sim);
        sim_node(sim, "n0", GPUS(2));
        sim_pod(sim, "evictable", GPUS(1), RUNNING_ON("n0", 0));
        sim_pod(sim, "kept", GPUS(1), RUNNING_ON("n0", 0), PROTECTED, .labels = "app: kept");
        sim_pod(sim, "claimant", cases[i].requests, .spec = cases[i].spec);
        sim_advance(sim, SECONDS(20));
        if (strcmp(sim_victims(sim), cases[i].victims) != 0)
            fail_msg("%s: evicted \"%s\"", cases[i].name, sim_victims(sim));
    }
}

static void test_who_is_immune(void **state)
{
    static const struct {
        const char *policy, *name, *metadata, *spec;
        const char *immunity; /* NULL if it is evicted */
    } cases[] = {
        {"", "pod", "", "", NULL},
        {"", "pod", "", "priority: 9", "of no lower priority"},
        {"", "pod", DAEMON_SET, "", "critical or tied to a node"},
        {"", "pod", "", "priority: 2000000000", "critical or tied to a node"},
        {"", "kube-system/pod", "", "", NULL},
        {"spareSystem: true", "kube-system/pod", "", "", "critical or tied to a node"},
        {"", "pod", "", "schedulerName: other", "of another scheduler"},
        {"foreignVictims: true", "pod", "", "schedulerName: other", NULL},
        {"needsConsent: true", "pod", "", "", "not marked as preemptible"},
        {"withinQueue: true", "pod", "", "", NULL},
        {"withinQueue: true", "far/pod", "", "", "in a queue that it has no claim on"},
        {"minimumRunTime: 1m", "pod", "", "", "within a minimum run time"},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        sim_reset(sim);
        sim_configure(sim, sim_format(sim, POLICY "preemption: {%s}", cases[i].policy));
        sim_node(sim, "n0", "cpu: 1");
        sim_pod(sim, cases[i].name, "cpu: 1", .metadata = cases[i].metadata,
                .spec = sim_format(sim, "nodeName: n0, %s", cases[i].spec));
        sim_pod(sim, "claimant", "cpu: 1", PRIORITY(9));
        if (!*sim_step_victims(sim) == !cases[i].immunity)
            fail_msg("row %zu: evicted \"%s\"", i, sim_victims(sim));
        if (cases[i].immunity)
            assert_string_equal(sim_preemption_verdict(sim, "claimant"),
                                sim_format(sim,
                                           "There is no victim on the nodes that it can use. "
                                           "It may not evict 1 pod %s.",
                                           cases[i].immunity));
    }
}

static void test_who_may_not_evict(void **state)
{
    static const struct {
        const char *policy, *spec, *verdict;
    } cases[] = {
        {"preemption: {enabled: false}", "", "The configuration turns preemption off."},
        {"preemption: {byPriority: false}", "", "The configuration turns preemption off."},
        {"profiles: [{name: a, preempts: false}]", "", "Its profile does not preempt."},
        {"", "preemptionPolicy: Never", "Its preemption policy is Never."},
        {"", "nodeSelector: {a: b}",
         "Evicting would not help: no node would take it even if empty."},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        sim_reset(sim);
        sim_configure(sim, sim_format(sim, POLICY "%s", cases[i].policy));
        sim_node(sim, "n0", "cpu: 1");
        sim_pod(sim, "low", "cpu: 1", RUNNING_ON("n0", 0));
        sim_pod(sim, "claimant", "cpu: 1",
                .spec = sim_format(sim, "priority: 9, %s", cases[i].spec));
        sim_advance(sim, SECONDS(60));
        assert_int_equal(sim->evictions, 0);
        assert_string_equal(sim_preemption_verdict(sim, "claimant"), cases[i].verdict);
    }
}

static void test_explain_counts_what_would_not_be_enough(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 4");
    sim_pod(sim, "low", "cpu: 1", RUNNING_ON("n0", 0));
    sim_pods(sim, "high", 2, "cpu: 1", RUNNING_ON("n0", 9));
    sim_pod(sim, "kept", "cpu: 1", RUNNING_ON("n0", 0), PROTECTED);
    sim_pod(sim, "claimant", "cpu: 2", PRIORITY(5));
    assert_string_equal(sim_step_victims(sim), "");
    assert_string_equal(sim_preemption_verdict(sim, "claimant"),
                        "Evicting would not help: it may evict 1 pod on the nodes that it can use, "
                        "and would still not fit. It may not evict 2 pods of no lower priority, "
                        "1 pod not marked as preemptible.");
}

/* Each row is two full nodes, and the claimant needs one of them whole. */
static void test_criteria_come_in_kube_schedulers_order(void **state)
{
    static const struct {
        const char *name;
        struct resident {
            int count, priority, started;
            bool budgeted;
        } dearer, cheaper;
    } cases[] = {
        {"a budget before priority", {1, 0, 9, true}, {2, 5, 1, false}},
        {"priority before count", {1, 5, 9, false}, {2, 4, 1, false}},
        {"count before age", {2, 5, 9, false}, {1, 5, 1, false}},
        {"the younger goes", {1, 5, 1, false}, {1, 5, 2, false}},
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        sim_reset(sim);
        sim_nodes(sim, "n", 2, "cpu: 2");
        sim_budget(sim, "db", 0);
        for (int node = 0; node < 2; node++) {
            struct resident pods = node ? cases[i].cheaper : cases[i].dearer;

            sim_pods(sim, node ? "cheaper" : "dearer", pods.count,
                     sim_format(sim, "cpu: %d", 2 / pods.count),
                     .labels = pods.budgeted ? "app: db" : NULL,
                     .spec = sim_format(sim, "nodeName: n%d, priority: %d", node, pods.priority),
                     .status = sim_format(sim, "startTime: '2025-01-0%dT00:00:00Z'", pods.started));
        }
        sim_pod(sim, "claimant", "cpu: 2", PRIORITY(9));
        if (!string_starts_with(sim_step_victims(sim), "cheaper0"))
            fail_msg("%s: evicted \"%s\"", cases[i].name, sim_victims(sim));
    }
}

static void test_a_victim_that_turns_out_needless_stays(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 4");
    sim_pod(sim, "small", "cpu: 1", RUNNING_ON("n0", 0));
    sim_pod(sim, "large", "cpu: 3", RUNNING_ON("n0", 1));
    sim_pod(sim, "claimant", "cpu: 2", PRIORITY(9));
    assert_string_equal(sim_step_victims(sim), "large");
    assert_string_equal(sim_eviction(sim, "large"),
                        "Preempted by default/claimant, whose priority 9 is above 1");
}

static void test_a_claimant_waits_out_the_delay(void **state)
{
    static const char *const policies[] = {
        POLICY "preemption: {delay: 30s}\nqueues: [{name: a}]",
        POLICY "preemption: {delay: 5s}\nqueues: [{name: a, preemptionDelay: 30s}]",
    };
    struct sim *sim = *state;

    for (size_t i = 0; i < ARRAY_LEN(policies); i++) {
        sim_reset(sim);
        sim_configure(sim, policies[i]);
        sim_node(sim, "n0", "cpu: 5");
        sim_pods(sim, "low", 5, "cpu: 1", RUNNING_ON("n0", 0), IN_QUEUE("a"));
        sim_pod(sim, "claimant", "cpu: 5", PRIORITY(9), IN_QUEUE("a"));
        sim_advance(sim, SECONDS(29));
        assert_contains(sim_preemption_verdict(sim, "claimant"),
                        " and 2 more would make room. It must wait 1 s more before it evicts.");
        assert_int_equal(sim->evictions, 0);
        sim_advance(sim, SECONDS(1));
        assert_int_equal(sim->evictions, 5);
    }
}

static void test_a_minimum_run_time_passes_with_no_other_event(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "preemption: {minimumRunTime: 10m}\nreservation: {enabled: false}");
    sim_node(sim, "n0", "cpu: 1");
    sim_pod(sim, "low", "cpu: 1");
    sim_step(sim);
    sim_pod(sim, "claimant", "cpu: 1", PRIORITY(9));
    sim_advance(sim, SECONDS(599));
    assert_string_equal(sim_victims(sim), "");
    sim_advance(sim, SECONDS(1));
    assert_string_equal(sim_victims(sim), "low");
}

static void test_a_pod_is_no_victim_until_its_bind_is_confirmed(void **state)
{
    struct sim *sim = *state;

    sim->hold_binds = true;
    sim_node(sim, "n0", "cpu: 1");
    sim_pod(sim, "low", "cpu: 1");
    sim_step(sim);
    sim_pod(sim, "claimant", "cpu: 1", PRIORITY(9));
    assert_string_equal(sim_step_victims(sim), "");
    sim_confirm_bind(sim, "low");
    sim_advance(sim, SECONDS(1));
    assert_string_equal(sim_victims(sim), "low");
}

static void set_up_strict_budget(struct sim *sim)
{
    sim_configure(sim, POLICY "preemption: {strictBudgets: true}");
    sim_node(sim, "n0", "cpu: 2");
    sim_budget(sim, "db", 1);
    sim_pods(sim, "db", 2, "cpu: 1", RUNNING_ON("n0", 0), .labels = "app: db");
}

static void test_a_strict_budget_is_spent_across_claimants(void **state)
{
    struct sim *sim = *state;

    set_up_strict_budget(sim);
    sim_pods(sim, "claimant", 2, "cpu: 1", PRIORITY(9));
    sim_step(sim);
    assert_int_equal(sim_end_victims(sim), 1);
    sim_advance(sim, SECONDS(60));
    assert_int_equal(sim->evictions, 1);
    assert_contains(sim_preemption_verdict(sim, "claimant1"),
                    "A disruption budget forbids some evictions.");

    sim_budget(sim, "db", 1);
    sim_advance(sim, SECONDS(20));
    assert_int_equal(sim->evictions, 2);
}

static void test_a_spent_budget_sends_the_next_claimant_elsewhere(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "n", 3, "cpu: 1");
    sim_budget(sim, "db", 1);
    sim_pod(sim, "db0", "cpu: 1", RUNNING_ON("n0", 0), .labels = "app: db");
    sim_pod(sim, "db1", "cpu: 1", RUNNING_ON("n1", 1), .labels = "app: db");
    sim_pod(sim, "middling", "cpu: 1", RUNNING_ON("n2", 5));
    sim_pods(sim, "claimant", 2, "cpu: 1", PRIORITY(9));
    assert_string_equal(sim_step_victims(sim), "db0 middling");
}

static void test_a_budget_counts_a_deletion_that_has_yet_to_land(void **state)
{
    struct sim *sim = *state;

    set_up_strict_budget(sim);
    sim->hold_evictions = true;
    sim_pods(sim, "claimant", 2, "cpu: 1", PRIORITY(9));
    sim_step(sim);
    sim_budget(sim, "db", 1);
    sim_advance(sim, SECONDS(20));
    assert_int_equal(sim->evictions, 1);
}

static void test_a_failed_eviction_costs_no_budget_and_another_victim_goes(void **state)
{
    struct sim *sim = *state;

    set_up_strict_budget(sim);
    sim->hold_evictions = true;
    sim_pod(sim, "claimant", "cpu: 1", PRIORITY(9));
    assert_string_equal(sim_step_victims(sim), "db0");
    sim_fail_eviction(sim, "db0");
    sim_advance(sim, SECONDS(1));
    assert_string_equal(sim_victims(sim), "db1");
    assert_int_equal(sim_end_victims(sim), 1);
}

static void test_a_pod_that_could_not_be_deleted_is_tried_again_later(void **state)
{
    struct sim *sim = *state;

    sim->hold_evictions = true;
    sim_node(sim, "n0", "cpu: 1");
    sim_pod(sim, "low", "cpu: 1", RUNNING_ON("n0", 0));
    sim_pod(sim, "claimant", "cpu: 1", PRIORITY(9));
    sim_step(sim);
    sim_fail_eviction(sim, "low");
    sim_advance(sim, SECONDS(59));
    assert_string_equal(sim_nomination(sim, "claimant"), "");
    assert_contains(sim_preemption_verdict(sim, "claimant"), "1 pod that could not be deleted");
    assert_int_equal(sim->evictions, 1);
    sim_advance(sim, SECONDS(17));
    assert_int_equal(sim->evictions, 2);
}

static void test_a_pod_that_cannot_evict_does_not_speak_for_one_that_can(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "reservation: {enabled: false}");
    sim_node(sim, "n0", "cpu: 2");
    sim_pod(sim, "low", "cpu: 1", RUNNING_ON("n0", 0));
    sim_pod(sim, "picky", "cpu: 1", .spec = "nodeName: n0, priority: 9, " AVOIDS("app: noisy"));
    sim_pods(sim, "noisy", 50, "cpu: 1", PRIORITY(5), .labels = "app: noisy");
    sim_pod(sim, "quiet", "cpu: 1", PRIORITY(5));
    assert_string_equal(sim_step_victims(sim), "low");
    assert_string_equal(sim_claimant(sim, "low"), "quiet");
}

static void test_an_application_spares_its_own_pods_and_another_does_not(void **state)
{
    struct sim *sim = *state;

    sim_configure(sim, POLICY "reservation: {enabled: false}");
    sim_node(sim, "n0", "cpu: 1");
    sim_pod(sim, "low", "cpu: 1", RUNNING_ON("n0", 0), .labels = "applicationId: a");
    sim_pod(sim, "kin", "cpu: 1", PRIORITY(5), .labels = "applicationId: a");
    assert_string_equal(sim_step_victims(sim), "");
    assert_contains(sim_preemption_verdict(sim, "kin"), "1 pod of its own job");
    sim_pod(sim, "stranger", "cpu: 1", PRIORITY(5), .labels = "applicationId: b");
    assert_string_equal(sim_step_victims(sim), "low");
}

static void add_assorted_residents(struct sim *sim)
{
    sim_nodes(sim, "n", 12, "cpu: 6");
    for (int i = 0; i < 36; i++)
        sim_pod(sim, sim_format(sim, "low%d", i), sim_format(sim, "cpu: %d", 1 + i % 3),
                .spec = sim_format(sim, "nodeName: n%d, priority: %d", i / 3, i * 7 % 5),
                .status = sim_format(sim, "startTime: '2025-01-01T00:00:%02dZ'", i * 11 % 36));
}

/* Only the burst reuses one claimant's prices for the next. */
static void test_a_burst_evicts_whom_the_same_claimants_would_one_by_one(void **state)
{
    struct sim *sim = *state;

    add_assorted_residents(sim);
    sim_pods(sim, "claimant", 14, "cpu: 2", PRIORITY(9));

    struct text in_a_burst = {0};

    text_append(&in_a_burst, sim_step_victims(sim));
    assert_true(sim->evictions >= 8);
    sim_reset(sim);
    add_assorted_residents(sim);
    for (int i = 0; i < 14; i++) {
        sim_pod(sim, sim_format(sim, "claimant%d", i), "cpu: 2", PRIORITY(9));
        sim_advance(sim, SECONDS(2));
    }
    assert_string_equal(sim_victims(sim), text_string(&in_a_burst));
    text_free(&in_a_burst);
}

static void test_an_old_price_does_not_hide_a_victim(void **state)
{
    struct sim *sim = *state;

    sim_nodes(sim, "n", 2, "cpu: 1");
    sim_pod(sim, "low", "cpu: 1", RUNNING_ON("n0", 0));
    sim_pod(sim, "kept", "cpu: 1", RUNNING_ON("n1", 0), PROTECTED);
    sim_pod(sim, "first", "cpu: 1", PRIORITY(9));
    sim_step(sim);
    sim_patch(sim, "Pod", "kept", "metadata: {annotations: {volcano.sh/preemptable: 'true'}}");
    sim_pod(sim, "second", "cpu: 1", PRIORITY(9));
    assert_string_equal(sim_step_victims(sim), "low kept");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_nothing_is_evicted_in_vain),
        SIM_TEST(test_who_is_immune),
        SIM_TEST(test_who_may_not_evict),
        SIM_TEST(test_explain_counts_what_would_not_be_enough),
        SIM_TEST(test_criteria_come_in_kube_schedulers_order),
        SIM_TEST(test_a_victim_that_turns_out_needless_stays),
        SIM_TEST(test_a_claimant_waits_out_the_delay),
        SIM_TEST(test_a_minimum_run_time_passes_with_no_other_event),
        SIM_TEST(test_a_pod_is_no_victim_until_its_bind_is_confirmed),
        SIM_TEST(test_a_strict_budget_is_spent_across_claimants),
        SIM_TEST(test_a_spent_budget_sends_the_next_claimant_elsewhere),
        SIM_TEST(test_a_budget_counts_a_deletion_that_has_yet_to_land),
        SIM_TEST(test_a_failed_eviction_costs_no_budget_and_another_victim_goes),
        SIM_TEST(test_a_pod_that_could_not_be_deleted_is_tried_again_later),
        SIM_TEST(test_a_pod_that_cannot_evict_does_not_speak_for_one_that_can),
        SIM_TEST(test_an_application_spares_its_own_pods_and_another_does_not),
        SIM_TEST(test_a_burst_evicts_whom_the_same_claimants_would_one_by_one),
        SIM_TEST(test_an_old_price_does_not_hide_a_victim),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
