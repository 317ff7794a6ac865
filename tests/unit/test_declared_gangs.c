/* What pods, HyperNodes and Kubernetes' own groups are decoded to, and the tiers that follow. */
#include "support/decoding.h"
#include "support/test.h"

#include "dialect/kinds.h"
#include "dialect/kubernetes/template.h"
#include "plugins/tiers.h"
#include "plugins/world.h"

#define Y "yunikorn.apache.org/"
#define GROUPS(json) Y "task-groups: '" json "'"
#define GROUP(name, count) \
    "{\"name\": \"" name "\", \"minMember\": " #count ", \"minResource\": {\"cpu\": \"500m\"}}"
#define PARAMETERS(words) Y "schedulingPolicyParameters: '" words "'"
#define GANG "berth.dev/gang: g"
#define GODEL "godel.bytedance.com/"

static struct arena arena;
static struct error error;

static int release_all(void **state)
{
    (void)state;
    release_kept_objects();
    arena_free(&arena);
    return 0;
}

/* As from the API server. */
static void *decode(const char *api_version, const char *kind, const char *name,
                    const char *metadata, const char *rest)
{
    const char *yaml =
        arena_format(&arena, "{metadata: {name: %s, uid: u1, %s}, %s}", name, metadata, rest);

    return kind_decode(kind_find(api_version, kind), parse_yaml(&arena, yaml),
                       &(struct decode_options){0}, &error);
}

static void *kept(void *object)
{
    assert_non_null(object);
    return keep_object(object);
}

static const struct pod *pod_with(const char *labels, const char *annotations)
{
    return kept(decode("v1", "Pod", "p",
                       arena_format(&arena, "labels: {%s}, annotations: {%s}", labels, annotations),
                       "spec: {schedulerName: yunikorn, containers: [{}]}"));
}

static void test_start_and_run_limit(void **state)
{
    const struct pod *pod =
        kept(decode("v1", "Pod", "p", "",
                    "spec: {nodeName: n1, activeDeadlineSeconds: 40, containers: [{}]}, "
                    "status: {startTime: '1970-01-01T00:01:00Z'}"));

    (void)state;
    assert_int_equal(pod->started, SECONDS(60));
    assert_int_equal(pod->run_limit, SECONDS(40));
    assert_null(pod->application);
    assert_null(pod->membership);
}

static void test_own_keys(void **state)
{
    const struct membership *membership =
        pod_with(GANG ", berth.dev/role: worker", "berth.dev/min-role-members: 'driver=1, worker = "
                                                  "4', berth.dev/required-topology: zone, "
                                                  "berth.dev/preferred-topology: 'block, rack'")
            ->membership;
    const struct gang_rules *rules = membership->rules;

    (void)state;
    assert_string_equal(membership->gang.name, "g");
    assert_string_equal(membership->role, "worker");
    assert_int_equal(rules->minimum, 5);
    assert_int_equal(gang_rules_find_role(rules, membership->role)->minimum, 4);
    assert_string_equal(rules->locality.required.items[0], "zone");
    assert_string_equal(rules->locality.preferred.items[1], "rack");
}

static void test_a_malformed_key_names_its_cause(void **state)
{
    static const struct {
        const char *labels, *annotations, *cause;
    } cases[] = {
        {GANG, "berth.dev/min-members: two", "\"two\" must be a whole number from 1 to 100000"},
        {GANG, "berth.dev/min-members: '0'", "\"0\" must be"},
        {GANG, "berth.dev/min-members: '99999999999999999999'", "from 1 to 100000"},
        {GANG ", berth.dev/min-members: '2'", "", "must be an annotation, not a label"},
        {"", GANG, "must be a label, not an annotation"},
        {"", "berth.dev/min-members: '2'", "needs the label berth.dev/gang"},
        {GANG, "berth.dev/min-role-members: 'a:1'", "must be ROLE=COUNT"},
        {GANG, "berth.dev/min-role-members: 'a=1,a=2'", "\"a\" is listed twice"},
        {GANG, "berth.dev/required-topology: 'zone rack'", "\"zone rack\" must"},
        {"", GROUPS("[{"), Y "task-groups: "},
        {"", GROUPS("{}"), Y "task-groups: "},
        {"", GROUPS("[3]"), Y "task-groups: "},
        {"", GROUPS("[" GROUP("a", 0) "]"), "[0].minMember"},
        {"", GROUPS("[{\"name\": \"a\", \"minMember\": 1}]"), "minResource"},
        {"", GROUPS("[" GROUP("a", 1) "," GROUP("a", 1) "]"), "\"a\" is declared twice"},
        {"", GROUPS("[" GROUP("a", 60000) "," GROUP("b", 60000) "]"), "at most 100000"},
        {"", GROUPS("[" GROUP("a", 1) "]") ", " PARAMETERS("gangSchedulingStyle=Firm"),
         "Soft or Hard"},
        {GANG, GROUPS("[" GROUP("a", 1) "]"), "two gangs"},
        {"", GODEL "reservation: 'true'", "needs the annotation"},
        {"", GODEL "reservation-ttl: 1m", "whole number of seconds"},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const char *reason = pod_with(cases[i].labels, cases[i].annotations)->unsupported;

        assert_contains(reason ? reason : "no reason", cases[i].cause);
    }
}

static void test_sources_of_the_application(void **state)
{
    static const struct {
        const char *labels, *annotations, *application;
    } cases[] = {
        {Y "app-id: a, applicationId: c", Y "app-id: b", "a"},
        {"applicationId: c", Y "app-id: b", "b"},
        {"applicationId: c, spark-app-selector: d", "", "c"},
        {"applicationId: '', spark-app-selector: d", "", "d"},
        {"", "", "yunikorn-default-autogen"},
        {"applicationId: e-uniqueautogen", "", "e-u1"},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_string_equal(pod_with(cases[i].labels, cases[i].annotations)->application,
                            cases[i].application);
}

static void test_task_groups(void **state)
{
    const char *groups = GROUPS("[" GROUP(
        "driver", 1) ", {\"name\": \"executor\", \"minMember\": 4, \"labels\": {\"a\": \"b\"},"
                     "\"minResource\": {\"cpu\": 2}, \"nodeSelector\": {\"disk\": \"ssd\"}}]");
    const char *hard =
        arena_format(&arena, "%s, %s", groups,
                     PARAMETERS("placeholderTimeoutInSeconds=30  gangSchedulingStyle=Hard"));
    const struct membership *driver = pod_with("applicationId: spark", groups)->membership;
    const struct membership *executor =
        pod_with("applicationId: spark", Y "task-group-name: executor")->membership;
    const struct role *role = gang_rules_find_role(driver->rules, executor->role);

    (void)state;
    assert_memory_equal(&driver->gang, &executor->gang, sizeof(driver->gang));
    assert_true(executor->optional && !executor->rules && !driver->optional);
    assert_int_equal(driver->rules->minimum, 5);
    assert_int_equal(driver->rules->on_timeout, TIMEOUT_DISSOLVES);
    assert_int_equal(driver->rules->timeout, SECONDS(900));
    assert_int_equal(resources_get(&role->shape->request, RESOURCE_CPU), 2000);
    assert_int_equal(resources_get(&role->shape->request, RESOURCE_PODS), 1);
    assert_string_equal(role->shape->rules->node_selector.items[0].value, "ssd");
    assert_string_equal(role->identity->labels.items[0].value, "b");

    assert_ptr_equal(pod_with("applicationId: other", groups)->membership->rules, driver->rules);
    assert_int_equal(pod_with("", hard)->membership->rules->on_timeout, TIMEOUT_FAILS);
    assert_int_equal(pod_with("", hard)->membership->rules->timeout, SECONDS(30));
    assert_null(pod_with("", GROUPS("[]"))->membership);

    const struct pod *elsewhere = kept(
        decode("v1", "Pod", "p", arena_format(&arena, "namespace: ml, annotations: {%s}", groups),
               "spec: {containers: [{}]}"));

    assert_string_equal(elsewhere->membership->rules->roles.items[0].identity->namespace, "ml");
}

static void test_stamped_pods_outlive_their_template(void **state)
{
    struct pod_template *source = pod_template_decode(
        parse_yaml(
            &arena,
            "{metadata: {labels: {applicationId: a-uniqueautogen}, annotations: {" GROUPS(
                "[" GROUP("a", 2) "]") "}}, spec: {activeDeadlineSeconds: 5, containers: [{}]}}"),
        &(struct template_context){0}, &error);
    const struct pod *pod = kept(pod_template_stamp(source, "p", NULL));

    (void)state;
    pod_template_free(source);
    assert_string_equal(pod->membership->gang.name, "a-default/p");
    assert_int_equal(pod->membership->rules->minimum, 2);
    assert_int_equal(pod->run_limit, SECONDS(5));
}

static void test_replacement_keys(void **state)
{
    const struct pod *marked = pod_with("name: web", GODEL "reservation: 'true'");
    const struct pod *timed =
        pod_with("name: web", GODEL "reservation: 'true', " GODEL "reservation-index: i, " GODEL
                                    "reservation-ttl: '7'");
    const struct pod *heir = pod_with("", GODEL "reservation-index: i");

    (void)state;
    assert_string_equal(marked->replacement_key, "web");
    assert_int_equal(marked->keep_room_for, SECONDS(60));
    assert_int_equal(timed->keep_room_for, SECONDS(7));
    assert_string_equal(timed->replacement_key, "i");
    assert_ptr_equal(heir->replacement_key, timed->replacement_key);
    assert_int_equal(heir->keep_room_for, 0);
    assert_null(pod_with("name: web", "")->replacement_key);
}

/* The patch that a group with these conditions gets; "" for none. */
static const char *patch_for(const char *version, const char *conditions, struct gang_status status)
{
    const char *api_version = arena_format(&arena, "scheduling.k8s.io/%s", version);
    const struct gang_object *group = kept(decode(
        api_version, "PodGroup", "g", "",
        arena_format(&arena,
                     "spec: {schedulingPolicy: {gang: {minCount: 2}}}, status: {conditions: [%s]}",
                     conditions)));
    struct text body = {0};
    bool changes = kind_find(api_version, "PodGroup")->write_status(&body, group, &status, 0);
    const char *patch = arena_copy(&arena, changes ? text_string(&body) : "");

    text_free(&body);
    return patch;
}

static void test_condition_of_a_kubernetes_group(void **state)
{
    struct gang_status short_of_room = {.unschedulable = true, .message = "full"};
    struct gang_status started = {.started = true, .message = ""};

    (void)state;
    assert_string_equal(
        patch_for("v1alpha2", "{type: Other}", short_of_room),
        "{\"metadata\":{\"uid\":\"u1\"},\"status\":{\"conditions\":[{\"type\":\"Other\"},"
        "{\"type\":\"PodGroupScheduled\",\"status\":\"False\",\"reason\":\"Unschedulable\","
        "\"message\":\"full\",\"lastTransitionTime\":\"1970-01-01T00:00:00Z\"}]}}");
    assert_contains(patch_for("v1beta1", "", started),
                    "\"PodGroupInitiallyScheduled\",\"status\":\"True\"");
    assert_string_equal(
        patch_for("v1beta1", "{type: PodGroupInitiallyScheduled, status: 'True'}", short_of_room),
        "");
    assert_string_equal(
        patch_for(
            "v1alpha2",
            "{type: PodGroupScheduled, status: 'False', reason: Unschedulable, message: full}",
            short_of_room),
        "");
    assert_string_equal(patch_for("v1beta1", "", (struct gang_status){.message = "too few"}), "");
}

#define MEMBER(type, selector) "{type: " type ", selector: {" selector "}}"
#define NAMED(type, name) MEMBER(type, "exactMatch: {name: " name "}")
#define MATCHING(type, pattern) MEMBER(type, "regexMatch: {pattern: '" pattern "'}")

static struct object *hyper_node(const char *name, int tier, const char *members)
{
    return decode("topology.volcano.sh/v1alpha1", "HyperNode", name, "",
                  arena_format(&arena, "spec: {tier: %d, tierName: t%d, members: [%s]}", tier, tier,
                               members));
}

static void put_domain(struct world *world, const char *name, int tier, const char *members)
{
    object_free(catalog_put(&world->catalog, hyper_node(name, tier, members), (struct origin){0}));
}

static void put_node(struct world *world, const char *name, const char *labels)
{
    cluster_put_node(
        &world->cluster,
        kept(decode("v1", "Node", name, arena_format(&arena, "labels: {%s}", labels), "spec: {}")));
}

/* Each tier's name, and then each node's domain in it. */
static const char *spell_tiers(struct world *world)
{
    struct tier_list tiers = tiers_get(world->tiers);
    const char *spelling = "";

    VECTOR_EACH (tier, &tiers) {
        spelling = arena_format(&arena, "%s%s:", spelling, tier->name);
        BITMAP_EACH (node, &world->cluster.present) {
            int domain = tier->topology.domain_of[node];

            spelling = arena_format(
                &arena, "%s%s ", spelling,
                domain == NO_DOMAIN ? "-" : tier->topology.domains.items[domain].value);
        }
    }
    return spelling;
}

static void test_tiers(void **state)
{
    struct world world;

    (void)state;
    world_init(&world);
    put_node(&world, "a1", "");
    put_node(&world, "b1", "");
    put_node(&world, "c1", "rack: c");
    put_node(&world, "d1", "");
    assert_string_equal(spell_tiers(&world), "");

    put_domain(&world, "top", 5, MATCHING("HyperNode", "^r[ab]$") "," NAMED("HyperNode", "absent"));
    put_domain(&world, "ra", 1, NAMED("Node", "a1") "," NAMED("Node", "absent"));
    put_domain(&world, "rb", 1, MATCHING("Node", "^b"));
    put_domain(&world, "rc", 1, MEMBER("Node", "labelMatch: {matchLabels: {rack: c}}"));
    assert_string_equal(spell_tiers(&world), "t1:ra rb rc - t5:top top rc - ");

    put_node(&world, "b2", "");
    assert_string_equal(spell_tiers(&world), "t1:ra rb rc - rb t5:top top rc - top ");

    /* Cycles, and a node with two claims. */
    put_domain(&world, "ra", 1,
               NAMED("Node", "a1") "," NAMED("HyperNode", "top") "," NAMED("HyperNode", "ra"));
    put_domain(&world, "rz", 1, NAMED("Node", "a1") "," NAMED("Node", "d1"));
    assert_string_equal(spell_tiers(&world), "t1:ra rb rc rz rb t5:top top rc rz top ");
    world_free(&world);

    assert_null(hyper_node("bad", 1, MATCHING("Node", "(")));
    assert_contains(error.message, "regexMatch.pattern: not a regular expression: missing )");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(test_start_and_run_limit, release_all),
        cmocka_unit_test_teardown(test_own_keys, release_all),
        cmocka_unit_test_teardown(test_a_malformed_key_names_its_cause, release_all),
        cmocka_unit_test_teardown(test_sources_of_the_application, release_all),
        cmocka_unit_test_teardown(test_task_groups, release_all),
        cmocka_unit_test_teardown(test_stamped_pods_outlive_their_template, release_all),
        cmocka_unit_test_teardown(test_replacement_keys, release_all),
        cmocka_unit_test_teardown(test_condition_of_a_kubernetes_group, release_all),
        cmocka_unit_test_teardown(test_tiers, release_all),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
