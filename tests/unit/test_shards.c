/* Instances that share a cluster: joining, custody of units, handing on, and batons. */
#include "support/fleet.h"
#include "support/gangs.h"

#include "dialect/berth/instances.h"

#define CAPPED(cpus) POLICY "queues: [{name: capped, maximum: {cpu: " #cpus "}}]"
#define OWNED .metadata = "ownerReferences: [{kind: Job, name: job, uid: job, controller: true}]"
#define IN_ZONE(zone) .spec = "nodeSelector: {zone: " zone "}"

struct pair {
    struct instance_sim *a;
    struct instance_sim *b;
};

/* Each has one node, which is named after it. */
static struct pair start_pair(struct fleet *fleet, const char *of_a, const char *of_b)
{
    sim_node(fleet->cluster, "a", of_a, "zone: a");
    sim_node(fleet->cluster, "b", of_b, "zone: b");

    struct pair pair = {fleet_start(fleet, "a", NULL), fleet_start(fleet, "b", NULL)};

    fleet_settle(fleet);
    return pair;
}

static size_t count_on(const struct fleet *fleet, const char *node, const char *prefix)
{
    size_t count = 0;

    LIST_EACH (record, &fleet->cluster->store.records, struct record, link) {
        if (record->object->kind == OBJECT_POD && string_starts_with(record->name, prefix))
            count += string_equal(sim_node_of(fleet->cluster, record->name), node);
    }
    return count;
}

static void fill(struct fleet *fleet, const char *node, const char *requests)
{
    sim_pod(fleet->cluster, sim_format(fleet->cluster, "filler-%s", node), requests,
            .spec = sim_format(fleet->cluster, "nodeName: %s", node));
}

static void assign(struct fleet *fleet, const char *pod, const struct instance_sim *instance)
{
    sim_patch(fleet->cluster, "Pod", pod,
              "metadata: {annotations: {" ASSIGNMENT_KEY ": '{\"term\": \"%s\"}'}}",
              instance->term);
}

/* Joining */

static void test_a_newcomer_waits_until_all_have_greeted_it(void **state)
{
    struct fleet *fleet = *state;

    fleet_kill(start_pair(fleet, "cpu: 1", "cpu: 1").a);
    sim_node(fleet->cluster, "c", "cpu: 1", "zone: c");
    fleet_start(fleet, "c", NULL);
    sim_pod(fleet->cluster, "p", "cpu: 1", IN_ZONE("c"));
    fleet_advance(fleet, SECONDS(60));
    assert_string_equal(sim_node_of(fleet->cluster, "p"), "");

    fleet_expire(fleet, &fleet->instances[0]);
    fleet_settle(fleet);
    assert_string_equal(sim_node_of(fleet->cluster, "p"), "c");
}

static void test_an_overlapping_newcomer_is_refused_whatever_its_name(void **state)
{
    struct fleet *fleet = *state;
    struct instance_sim *first = fleet_start(fleet, "b", NULL);

    fleet_settle(fleet);

    struct instance_sim *second = fleet_start(fleet, "a", "gpu");

    sim_node(fleet->cluster, "only-a", "cpu: 8", "gpu: 'yes'");
    sim_node(fleet->cluster, "b", "cpu: 8", "zone: b");
    sim_pods(fleet->cluster, "p", 8, "cpu: 1");
    fleet_settle(fleet);
    assert_null(first->refusal);
    assert_contains(second->refusal, "\"gpu\" overlaps with the instance b, which has \"zone=b\"");
    assert_int_equal(count_on(fleet, "b", "p"), 8);
}

static void test_of_two_that_overlap_and_start_at_once_one_stays(void **state)
{
    struct fleet *fleet = *state;
    struct instance_sim *b = fleet_start(fleet, "b", "zone");
    struct instance_sim *a = fleet_start(fleet, "a", NULL);

    b->lineups_seen++; /* its first list already has both */
    sim_node(fleet->cluster, "a", "cpu: 1", "zone: a");
    sim_pods(fleet->cluster, "p", 8, "cpu: 1");
    fleet_settle(fleet);
    assert_null(a->refusal);
    assert_non_null(b->refusal);
    assert_int_equal(count_on(fleet, "a", "p"), 0);

    fleet_expire(fleet, b);
    fleet_settle(fleet);
    assert_int_equal(count_on(fleet, "a", "p"), 1);
}

/* Lone pods */

static void test_pods_that_fit_at_home_cost_one_write(void **state)
{
    struct fleet *fleet = *state;
    struct pair pair = start_pair(fleet, "cpu: 64", "cpu: 64");
    size_t before = pair.a->writes.count + pair.b->writes.count;

    sim_pods(fleet->cluster, "any", 40, "cpu: 1");
    sim_pods(fleet->cluster, "picky", 10, "cpu: 1", IN_ZONE("b"));
    fleet_settle(fleet);
    assert_int_equal(pair.a->writes.count + pair.b->writes.count - before, 50);
    assert_in_range(count_on(fleet, "a", "any"), 10, 30);
    assert_int_equal(count_on(fleet, "a", "any") + count_on(fleet, "b", "any"), 40);
    assert_int_equal(count_on(fleet, "b", "picky"), 10);
}

static void test_only_as_many_are_handed_on_as_fit(void **state)
{
    struct fleet *fleet = *state;

    start_pair(fleet, "cpu: 5", "cpu: 5");
    sim_pods(fleet->cluster, "p", 100, "cpu: 1", OWNED);
    fleet_advance(fleet, SECONDS(3600));
    assert_int_equal(count_on(fleet, "a", "p"), 5);
    assert_int_equal(count_on(fleet, "b", "p"), 5);
    assert_int_equal(fleet->assignments, 5);
    assert_int_equal(fleet->reports, 90);
    assert_contains(fleet_message(fleet, "p99"),
                    "0/2 nodes are available: 1 Insufficient cpu, 1 node(s) were outside this "
                    "scheduler instance's node selector. It waits with the instance for zone=");

    fleet_delete_pod(fleet, "p7");
    fleet_settle(fleet);
    assert_string_not_equal(sim_node_of(fleet->cluster, "p10"), "");
    assert_int_equal(fleet->assignments, 6);
}

/* Each instance reserves its idle room, which the other takes for free room. */
static void test_a_pod_that_is_sent_to_and_fro_slows_down(void **state)
{
    struct fleet *fleet = *state;

    fleet->config = POLICY "reservation: {expiry: 100h}";
    start_pair(fleet, "cpu: 4", "cpu: 4");
    fill(fleet, "a", "cpu: 2");
    fill(fleet, "b", "cpu: 2");
    sim_pod(fleet->cluster, "big-a", "cpu: 4", IN_ZONE("a"));
    sim_pod(fleet->cluster, "big-b", "cpu: 4", IN_ZONE("b"));
    fleet_advance(fleet, SECONDS(10));
    sim_pod(fleet->cluster, "small", "cpu: 1");
    fleet_advance(fleet, SECONDS(3600));
    assert_string_equal(sim_node_of(fleet->cluster, "small"), "");
    assert_in_range(fleet->assignments, 2, 13);
}

static void test_a_pod_goes_where_it_could_ever_fit_and_reserves_there(void **state)
{
    struct fleet *fleet = *state;
    struct pair pair = start_pair(fleet, "cpu: 1", "cpu: 4");

    fill(fleet, "b", "cpu: 2");
    sim_pod(fleet->cluster, "big", "cpu: 4");
    assign(fleet, "big", pair.a);
    fleet_advance(fleet, SECONDS(10));
    assert_contains(fleet_message(fleet, "big"), "the instance for zone=b");
    sim_pod(fleet->cluster, "small", "cpu: 2", IN_ZONE("b"));
    fleet_settle(fleet);
    assert_contains(fleet_message(fleet, "small"), "Room on b is held for default/big");
}

static void test_free_room_elsewhere_comes_before_victims_here(void **state)
{
    struct fleet *fleet = *state;
    struct pair pair = start_pair(fleet, "cpu: 1", "cpu: 1");

    fill(fleet, "a", "cpu: 1");
    sim_pod(fleet->cluster, "urgent", "cpu: 1", .spec = "priority: 10");
    assign(fleet, "urgent", pair.a);
    fleet_settle(fleet);
    assert_string_equal(sim_node_of(fleet->cluster, "urgent"), "b");
    assert_int_equal(fleet->evictions, 0);
}

static void test_a_pod_goes_where_it_can_evict(void **state)
{
    struct fleet *fleet = *state;
    struct pair pair = start_pair(fleet, "cpu: 1", "cpu: 1");

    sim_pod(fleet->cluster, "peer", "cpu: 1", .spec = "priority: 10, nodeName: a");
    fill(fleet, "b", "cpu: 1");
    sim_pod(fleet->cluster, "urgent", "cpu: 1", .spec = "priority: 10");
    assign(fleet, "urgent", pair.a);
    fleet_advance(fleet, SECONDS(10));
    assert_int_equal(fleet->evictions, 1);
    assert_true(sim_get_pod(fleet->cluster, "filler-b")->terminating);
    fleet_delete_pod(fleet, "filler-b");
    fleet_settle(fleet);
    assert_string_equal(sim_node_of(fleet->cluster, "urgent"), "b");
}

static void test_pods_on_other_instances_nodes_count(void **state)
{
    static const char spread[] =
        "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: "
        "DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]";
    static const char apart[] =
        "nodeSelector: {zone: a}, affinity: {podAntiAffinity: {"
        "requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: region, labelSelector: "
        "{matchLabels: {app: db}}}]}}";
    struct fleet *fleet = *state;

    start_pair(fleet, "cpu: 64", "cpu: 64");
    sim_patch(fleet->cluster, "Node", "a", "metadata: {labels: {region: one}}");
    sim_patch(fleet->cluster, "Node", "b", "metadata: {labels: {region: one}}");
    sim_pod(fleet->cluster, "db", "cpu: 1", "app: db", .spec = "nodeName: b");
    sim_pod(fleet->cluster, "shy", "cpu: 1", .spec = apart);
    sim_pods(fleet->cluster, "web", 8, "cpu: 1", "app: web", OWNED, .spec = spread);
    fleet_advance(fleet, SECONDS(60));
    assert_contains(fleet_message(fleet, "shy"), "didn't match pod anti-affinity rules");
    assert_int_equal(count_on(fleet, "a", "web"), 4);
    assert_int_equal(count_on(fleet, "b", "web"), 4);
}

static void test_a_pod_whose_assignment_is_refused_stays_and_is_told_why(void **state)
{
    struct fleet *fleet = *state;
    struct pair pair = start_pair(fleet, "cpu: 1", "cpu: 1");

    fill(fleet, "a", "cpu: 1");
    sim_pod(fleet->cluster, "p", "cpu: 1");
    assign(fleet, "p", pair.a);
    while (fleet_pass_change(fleet, pair.a))
        continue;
    fleet_step(fleet, pair.a);
    assert_int_equal(vector_pop(&pair.a->writes).type, EFFECT_ASSIGN);
    sim_send(pair.a->sim, (struct event){EVENT_ASSIGN_FAILED, .pod_uid = "default/p"});
    fleet_advance(fleet, SECONDS(59));
    assert_contains(fleet_message(fleet, "p"), "It waits with the instance for zone=a");
    assert_int_equal(fleet->assignments, 1);
    fleet_advance(fleet, SECONDS(2));
    assert_string_equal(sim_node_of(fleet->cluster, "p"), "b");
}

/* Gangs */

static void test_a_gang_is_handed_on_whole_with_one_write(void **state)
{
    struct fleet *fleet = *state;
    struct pair pair = start_pair(fleet, "cpu: 4", "cpu: 4");

    fill(fleet, "a", "cpu: 1");
    sim_gang(fleet->cluster, "g", 4, "cpu: 1");
    assign(fleet, "g-2", pair.a);
    fleet_settle(fleet);
    assert_int_equal(count_on(fleet, "b", "g-"), 4);
    assert_int_equal(fleet->assignments, 1);
}

static void test_a_gang_that_fits_no_one_instance_says_so_and_stays(void **state)
{
    struct fleet *fleet = *state;

    start_pair(fleet, "cpu: 3", "cpu: 3");
    sim_gang(fleet->cluster, "g", 4, "cpu: 1");
    fleet_advance(fleet, SECONDS(3600));
    assert_int_equal(sim_count_placed(fleet->cluster, "g-"), 0);
    assert_contains(fleet_message(fleet, "g-3"), "4 exist and 3 fit. It waits with the instance");
    assert_contains(fleet_message(fleet, "g-3"), "moves if another has room for the whole gang.");
    assert_int_equal(fleet->assignments, 1);
    assert_int_equal(fleet->reports, 4);
}

static void test_a_running_gang_stays_with_its_instance(void **state)
{
    struct fleet *fleet = *state;
    struct pair pair = start_pair(fleet, "cpu: 2", "cpu: 8");

    sim_member(fleet->cluster, "g", 0, 2, "cpu: 1", .spec = "nodeName: a");
    sim_member(fleet->cluster, "g", 1, 2, "cpu: 1", .spec = "nodeName: a");
    sim_member(fleet->cluster, "g", 2, 2, "cpu: 1");
    assign(fleet, "g-2", pair.b);
    fleet_advance(fleet, SECONDS(60));
    assert_contains(fleet_message(fleet, "g-2"),
                    "the instance for zone=a, and stays there while members of its gang run.");
    fleet_delete_pod(fleet, "g-0");
    fleet_settle(fleet);
    assert_string_equal(sim_node_of(fleet->cluster, "g-2"), "a");
}

static void test_only_its_own_instance_holds_room_for_a_gangs_declared_members(void **state)
{
    static const char declared[] =
        "yunikorn.apache.org/app-id: app, yunikorn.apache.org/task-group-name: workers, "
        "yunikorn.apache.org/task-groups: "
        "'[{\"name\": \"workers\", \"minMember\": 3, \"minResource\": {\"cpu\": 1}}]'";
    struct fleet *fleet = *state;
    struct pair pair = start_pair(fleet, "cpu: 2", "cpu: 3");

    sim_pod(fleet->cluster, "w0", "cpu: 1", .annotations = declared);
    assign(fleet, "w0", pair.a);
    fleet_settle(fleet);
    sim_pod(fleet->cluster, "on-a", "cpu: 2", IN_ZONE("a"));
    sim_pod(fleet->cluster, "on-b", "cpu: 1", IN_ZONE("b"));
    fleet_settle(fleet);
    assert_string_equal(sim_node_of(fleet->cluster, "on-a"), "a");
    assert_contains(fleet_message(fleet, "on-b"), "Room on b is held for the gang default/app");

    sim_pod(fleet->cluster, "w1", "cpu: 1", .annotations = declared);
    sim_pod(fleet->cluster, "w2", "cpu: 1", .annotations = declared);
    fleet_settle(fleet);
    assert_int_equal(count_on(fleet, "b", "w"), 3);
}

static void test_a_gang_that_two_instances_claim_goes_to_one(void **state)
{
    struct fleet *fleet = *state;
    struct pair pair = start_pair(fleet, "cpu: 4", "cpu: 4");

    sim_gang(fleet->cluster, "g", 4, "cpu: 1");
    assign(fleet, "g-0", pair.b);
    pair.b->holds_binds = true;
    fleet_settle(fleet);
    assign(fleet, "g-1", pair.a);
    assign(fleet, "g-2", pair.a);
    fleet_advance(fleet, SECONDS(60));
    assert_int_equal(sim_count_placed(fleet->cluster, "g-"), 0);

    pair.b->holds_binds = false;
    sim_member(fleet->cluster, "g", 4, 4, "cpu: 0");
    fleet_settle(fleet);
    assert_int_equal(count_on(fleet, "b", "g-"), 5);
}

static void test_a_dead_instances_units_are_taken_over(void **state)
{
    struct fleet *fleet = *state;
    struct pair pair = start_pair(fleet, "cpu: 64", "cpu: 64");

    fleet_kill(pair.a);
    sim_member(fleet->cluster, "g", 0, 2, "cpu: 1", .spec = "nodeName: a");
    sim_member(fleet->cluster, "g", 1, 2, "cpu: 1");
    assign(fleet, "g-0", pair.a);
    sim_pod(fleet->cluster, "assigned", "cpu: 1");
    assign(fleet, "assigned", pair.a);
    sim_pods(fleet->cluster, "p", 20, "cpu: 1");
    fleet_advance(fleet, SECONDS(10));
    assert_in_range(count_on(fleet, "b", ""), 1, 19);
    assert_int_equal(count_on(fleet, "b", "g-") + count_on(fleet, "b", "assigned"), 0);

    fleet_expire(fleet, pair.a);
    fleet_settle(fleet);
    assert_int_equal(count_on(fleet, "b", ""), 22);
}

/* Batons */

static void test_quota_is_not_spent_twice(void **state)
{
    struct fleet *fleet = *state;

    fleet->config = CAPPED(6);
    start_pair(fleet, "cpu: 64", "cpu: 64");
    sim_pods(fleet->cluster, "x", 4, "cpu: 1", IN_QUEUE("capped"), IN_ZONE("a"));
    sim_pods(fleet->cluster, "y", 4, "cpu: 1", IN_QUEUE("capped"), IN_ZONE("b"));
    fleet_advance(fleet, SECONDS(3));
    assert_int_equal(count_on(fleet, "a", "x"), 4);
    assert_int_equal(count_on(fleet, "b", "y"), 2);
    assert_string_equal(fleet_message(fleet, "y3"),
                        "queue root.capped allows no more cpu: used 6, max 6, asked 1");
    assert_int_equal(fleet->reports, 2);

    size_t leases_written = fleet->lineups.count;

    fleet_advance(fleet, SECONDS(3600));
    assert_int_equal(fleet->lineups.count, leases_written + 1); /* the idle baton is let go */
}

static void test_the_baton_stays_while_binds_are_in_flight(void **state)
{
    struct fleet *fleet = *state;

    fleet->config = CAPPED(2);

    struct pair pair = start_pair(fleet, "cpu: 64", "cpu: 64");

    pair.a->holds_binds = true;
    sim_pod(fleet->cluster, "early", "cpu: 1", IN_QUEUE("capped"), IN_ZONE("a"));
    fleet_settle(fleet);
    sim_pod(fleet->cluster, "late", "cpu: 1", IN_QUEUE("capped"), IN_ZONE("b"));
    fleet_advance(fleet, SECONDS(30));
    assert_contains(fleet_message(fleet, "late"), "the instance for zone=b awaits its turn");
    assert_false(strstr(pair.b->bulletin, "\"root.capped\":0"));

    fleet_expire(fleet, pair.a);
    fleet_advance(fleet, SECONDS(1));
    assert_string_equal(sim_node_of(fleet->cluster, "late"), "b");
}

static void test_a_new_holder_first_sees_the_last_ones_binds(void **state)
{
    struct fleet *fleet = *state;

    fleet->config = CAPPED(1);

    struct pair pair = start_pair(fleet, "cpu: 64", "cpu: 64");

    pair.a->holds_binds = true;
    sim_pod(fleet->cluster, "early", "cpu: 1", IN_QUEUE("capped"), IN_ZONE("a"));
    sim_pod(fleet->cluster, "late", "cpu: 1", IN_QUEUE("capped"), IN_ZONE("b"));
    fleet_settle(fleet);
    pair.a->holds_binds = false;
    /* Leases go on reaching b, but pods don't. */
    for (int tick = 0; tick < 50; tick++, fleet->cluster->now += 100) {
        for (struct instance_sim *instance = pair.a; instance <= pair.b; instance++) {
            fleet_pass_lineup(fleet, instance);
            fleet_step(fleet, instance);
            fleet_write(fleet, instance);
        }
    }
    assert_contains(pair.b->bulletin, "\"root.capped\":0");
    fleet_advance(fleet, SECONDS(20));
    assert_string_equal(sim_node_of(fleet->cluster, "early"), "a");
    assert_contains(fleet_message(fleet, "late"), "allows no more cpu");
}

static void test_a_capped_queue_reaches_every_instances_nodes(void **state)
{
    struct fleet *fleet = *state;

    fleet->config = CAPPED(7);
    start_pair(fleet, "cpu: 4", "cpu: 4");
    sim_pods(fleet->cluster, "p", 10, "cpu: 1", IN_QUEUE("capped"), OWNED);
    fleet_advance(fleet, SECONDS(10));
    assert_int_equal(sim_count_placed(fleet->cluster, "p"), 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FLEET_TEST(test_a_newcomer_waits_until_all_have_greeted_it),
        FLEET_TEST(test_an_overlapping_newcomer_is_refused_whatever_its_name),
        FLEET_TEST(test_of_two_that_overlap_and_start_at_once_one_stays),
        FLEET_TEST(test_pods_that_fit_at_home_cost_one_write),
        FLEET_TEST(test_only_as_many_are_handed_on_as_fit),
        FLEET_TEST(test_a_pod_that_is_sent_to_and_fro_slows_down),
        FLEET_TEST(test_a_pod_goes_where_it_could_ever_fit_and_reserves_there),
        FLEET_TEST(test_free_room_elsewhere_comes_before_victims_here),
        FLEET_TEST(test_a_pod_goes_where_it_can_evict),
        FLEET_TEST(test_pods_on_other_instances_nodes_count),
        FLEET_TEST(test_a_pod_whose_assignment_is_refused_stays_and_is_told_why),
        FLEET_TEST(test_a_gang_is_handed_on_whole_with_one_write),
        FLEET_TEST(test_a_gang_that_fits_no_one_instance_says_so_and_stays),
        FLEET_TEST(test_a_running_gang_stays_with_its_instance),
        FLEET_TEST(test_only_its_own_instance_holds_room_for_a_gangs_declared_members),
        FLEET_TEST(test_a_gang_that_two_instances_claim_goes_to_one),
        FLEET_TEST(test_a_dead_instances_units_are_taken_over),
        FLEET_TEST(test_quota_is_not_spent_twice),
        FLEET_TEST(test_the_baton_stays_while_binds_are_in_flight),
        FLEET_TEST(test_a_new_holder_first_sees_the_last_ones_binds),
        FLEET_TEST(test_a_capped_queue_reaches_every_instances_nodes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
