/* Paged views: walks that outlast changes, filters, and the running sums behind them. */
#include "base/roll.h"
#include "engine/paging.h"
#include "support/gangs.h"

static const char *walk_pods(struct sim *sim, struct pod_filter filter, struct page *page)
{
    const char *names = "";
    struct pod_views pods;

    engine_page_pods(sim->engine, &filter, page, &sim->arena, &pods);
    VECTOR_EACH (view, &pods)
        names = sim_format(sim, "%s%s ", names, view->pod->object.name);
    return names;
}

static struct job_views find_jobs(struct sim *sim, struct job_filter filter)
{
    struct job_views jobs;

    engine_page_jobs(sim->engine, &filter, &(struct page){.limit = 100}, &sim->arena, &jobs);
    assert_int_equal(engine_count_jobs(sim->engine, &filter, &(struct page){0}), jobs.count);
    return jobs;
}

static struct cluster_view view_cluster(struct sim *sim)
{
    struct cluster_view view;

    engine_view_cluster(sim->engine, &sim->arena, &view);
    return view;
}

static void test_roll_keeps_numbers_through_compaction(void **state)
{
    struct roll roll = {0};
    int items[100];

    (void)state;
    for (uint64_t i = 0; i < 100; i++)
        assert_int_equal(roll_add(&roll, &items[i]), i + 1);
    for (uint64_t number = 1; number < 100; number++) {
        if (number != 40)
            roll_remove(&roll, number);
    }
    assert_in_range(roll.entries.count, 2, 4);
    assert_null(roll_get(&roll, 39));
    assert_ptr_equal(roll_get(&roll, 40), &items[39]);
    assert_int_equal(roll_seek(&roll, 41)->number, 100);
    assert_null(roll_seek(&roll, 101));
    roll_remove(&roll, 40);
    roll_remove(&roll, 100);
    assert_int_equal(roll_add(&roll, items), 101);
    roll_remove(&roll, 101);
    assert_null(roll.entries.items);
}

static bool is_marked(const void *item, const void *mark)
{
    return item == mark;
}

static void test_filtered_scan_is_bounded_and_resumes(void **state)
{
    struct sim *sim = *state;
    struct page page = {.limit = 10};
    struct roll roll = {0};
    int marked;
    int unmarked;

    for (int i = 0; i < SCANNED_PER_PAGE; i++)
        roll_add(&roll, &unmarked);
    roll_add(&roll, &marked);
    assert_int_equal(page_pick(&page, &roll, is_marked, &marked, &sim->arena).count, 0);
    assert_false(page.done);
    assert_int_equal(page_pick(&page, &roll, is_marked, &marked, &sim->arena).count, 1);
    assert_true(page.done);
    vector_free(&roll.entries);
}

static void test_walk_of_pods_outlasts_changes(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 8");
    sim_pods(sim, "p", 6, "cpu: 1");
    sim_step(sim);

    struct pod_filter by_job = {.job = find_jobs(sim, (struct job_filter){0}).items[0].id};
    struct pod_filter filters[] = {{0}, by_job, {.node = "n0"}, {.state = POD_STATE_BOUND}};
    struct page pages[ARRAY_LEN(filters)];

    for (size_t i = 0; i < ARRAY_LEN(filters); i++) {
        pages[i] = (struct page){.limit = 3};
        assert_string_equal(walk_pods(sim, filters[i], &pages[i]), "p0 p1 p2 ");
        assert_false(pages[i].done);
    }
    for (int i = 0; i < 4; i++)
        sim_delete(sim, "Pod", sim_format(sim, "p%d", i));
    sim_pod(sim, "late", "cpu: 1");
    sim_step(sim);
    for (size_t i = 0; i < ARRAY_LEN(filters); i++) {
        assert_string_equal(walk_pods(sim, filters[i], &pages[i]), "p4 p5 late ");
        assert_true(pages[i].done);
        assert_int_equal(pages[i].total, 3);
    }
}

static void test_nodes_show_holds_across_gaps(void **state)
{
    struct sim *sim = *state;
    struct page page = {.limit = 1};
    struct node_views nodes;

    sim_nodes(sim, "small", 3, "cpu: 1");
    sim_node(sim, "large", "cpu: 4");
    sim_pod(sim, "resident", "cpu: 2");
    sim_step(sim);
    sim_pod(sim, "big", "cpu: 3");
    sim_advance(sim, SECONDS(10));
    engine_page_nodes(sim->engine, &page, &sim->arena, &nodes);
    assert_int_equal(resources_get(&nodes.items[0].held, RESOURCE_CPU), 0);
    sim_delete(sim, "Node", "small1");
    sim_delete(sim, "Node", "small2");
    engine_page_nodes(sim->engine, &page, &sim->arena, &nodes);
    assert_true(page.done);
    assert_string_equal(nodes.items[0].node->object.name, "large");
    assert_int_equal(resources_get(&nodes.items[0].held, RESOURCE_CPU), 3000);
    assert_true(nodes.items[0].reserved);
}

static void test_summary_counts_each_waiting_pod_once(void **state)
{
    struct sim *sim = *state;

    sim_node(sim, "n0", "cpu: 1");
    sim_pod(sim, "gated", "cpu: 1", .spec = "schedulingGates: [{name: later}]");
    sim_advance(sim, SECONDS(60));
    assert_int_equal(view_cluster(sim).oldest_waiting, 0);

    millis first_wait = sim->now;

    sim_pods(sim, "big", 3, "cpu: 2");
    sim_gang(sim, "train", 4, "cpu: 1");
    sim_member(sim, "short", 0, 2, "cpu: 1");
    assert_int_equal(view_cluster(sim).untried_pods, 8);
    sim_advance(sim, SECONDS(60));

    struct cluster_view view = view_cluster(sim);

    assert_int_equal(view.waiting_pods, 9);
    assert_int_equal(view.untried_pods, 0);
    assert_int_equal(view.waiting_by_reason[REASON_UNSCHEDULABLE], 7);
    assert_int_equal(view.waiting_by_reason[REASON_MEMBERS_MISSING], 1);
    assert_int_equal(view.waiting_by_reason[REASON_GATED], 1);
    assert_int_equal(view.oldest_waiting, first_wait);

    sim_patch(sim, "Pod", "gated", "spec: {schedulingGates: null}");
    assert_int_equal(view_cluster(sim).oldest_waiting, first_wait);
}

static void test_jobs_are_filtered(void **state)
{
    static const struct {
        const char *name;
        struct job_filter filter;
        size_t want;
    } cases[] = {
        {"all", {0}, 3},
        {"below a queue", {.queue = "root"}, 2},
        {"no such queue", {.queue = "root.none"}, 0},
        {"by name", {.name = "train"}, 1},
        {"part of a name is not it", {.name = "trai"}, 0},
        {"search in any case", {.search = "RAI"}, 1},
        {"search across the slash", {.search = "ault/tr"}, 1},
        {"the slash anchors both sides", {.search = "def/train"}, 0},
        {"more before the slash than the namespace", {.search = "the-default/"}, 0},
        {"waiting, whatever the state", {.waiting = true}, 3},
        {"running", {.states = JOB_STATE_BIT(JOB_RUNNING)}, 1},
        {"rejected", {.states = JOB_STATE_BIT(JOB_REJECTED)}, 1},
    };
    struct sim *sim = *state;

    sim_configure(sim, POLICY
                  "placement: [{from: named, final: true}, {from: namespace, create: true}]");
    sim_node(sim, "n0", "cpu: 1");
    sim_pods(sim, "bare", 2, "cpu: 1");
    sim_gang(sim, "train", 2, "cpu: 1");
    sim_pod(sim, "lost", "cpu: 1", IN_QUEUE("root.none"));
    sim_step(sim);
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        size_t found = find_jobs(sim, cases[i].filter).count;

        if (found != cases[i].want)
            fail_msg("%s: %zu jobs, want %zu", cases[i].name, found, cases[i].want);
    }
}

static void test_views_leave_diagnosing_to_the_step(void **state)
{
    struct sim *sim = *state;
    struct step_limits no_reports = {SIZE_MAX, 0, SIZE_MAX};

    sim_node(sim, "n0", "cpu: 1");
    sim_gang(sim, "train", 2, "cpu: 1");
    sim_step_within(sim, no_reports);
    assert_null(find_jobs(sim, (struct job_filter){0}).items[0].wait.message);
    assert_int_equal(view_cluster(sim).untried_pods, 2);
    sim_step(sim);
    assert_string_equal(find_jobs(sim, (struct job_filter){0}).items[0].wait.message,
                        sim_message(sim, "train-0"));
}

static void test_topology_keys_are_found_from_a_sample(void **state)
{
    struct sim *sim = *state;

    for (int i = 0; i < 700; i++)
        sim_node(sim, sim_format(sim, "n%d", i), "cpu: 1",
                 .labels = sim_format(sim, "os: linux, serial: s%d, rack: r%d, half: h%d", i, i / 4,
                                      i >= 600));

    struct atoms keys = engine_topology_keys(sim->engine, &sim->arena);

    assert_int_equal(keys.count, 2);
    assert_string_equal(keys.items[0], "half");
    assert_string_equal(keys.items[1], "rack");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_roll_keeps_numbers_through_compaction),
        SIM_TEST(test_filtered_scan_is_bounded_and_resumes),
        SIM_TEST(test_walk_of_pods_outlasts_changes),
        SIM_TEST(test_nodes_show_holds_across_gaps),
        SIM_TEST(test_summary_counts_each_waiting_pod_once),
        SIM_TEST(test_jobs_are_filtered),
        SIM_TEST(test_views_leave_diagnosing_to_the_step),
        SIM_TEST(test_topology_keys_are_found_from_a_sample),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
