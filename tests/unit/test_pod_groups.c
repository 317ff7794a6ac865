#include "support/decoding.h"
#include "support/test.h"

#include "codec/json.h"
#include "dialect/berth/start_mark.h"
#include "dialect/kinds.h"
#include "dialect/kubernetes/status.h"
#include "model/pod.h"

#define VOLCANO "scheduling.volcano.sh/v1beta1"
#define GODEL "scheduling.godel.kubewharf.io/v1alpha1"
#define COSCHEDULING "scheduling.x-k8s.io/v1alpha1"

static struct arena arena;
static struct error error;

static int release_all(void **state)
{
    (void)state;
    release_kept_objects();
    arena_free(&arena);
    return 0;
}

static const void *decode(const struct kind *kind, const char *yaml, bool manifest)
{
    return keep_object(kind_decode(kind, parse_yaml(&arena, yaml),
                                   &(struct decode_options){.manifest = manifest}, &error));
}

static const struct gang_object *group_with(const char *version, const char *fields, bool manifest)
{
    return decode(kind_find(version, "PodGroup"),
                  arena_format(&arena, "{metadata: {name: g, uid: u}, %s}", fields), manifest);
}

static const struct gang_rules *rules_of(const char *version, const char *spec)
{
    return group_with(version, arena_format(&arena, "spec: {%s}", spec), false)
        ->parts.items[0]
        .rules;
}

static void test_volcano_rules(void **state)
{
    const struct gang_rules *rules =
        rules_of(VOLCANO, "minMember: 3, minTaskMember: {ps: 1, idle: 0, worker: 2}, "
                          "minResources: {cpu: 1500m}, priorityClassName: high");

    (void)state;
    assert_null(rules->problem);
    assert_true(rules->needs_admission);
    assert_int_equal(rules->minimum, 3);
    assert_int_equal(rules->roles.count, 2);
    assert_string_equal(rules->roles.items[1].name, "worker");
    assert_int_equal(resources_get(&rules->minimum_resources, RESOURCE_CPU), 1500);
    assert_string_equal(rules->queue, "default");
    assert_string_equal(rules->priority_class, "high");
    assert_int_equal(rules_of(VOLCANO, "minMember: 3, minTaskMember: {worker: 4}")->roles.count, 0);

    rules = rules_of(VOLCANO, "networkTopology: {highestTierAllowed: 2}");
    assert_int_equal(rules->locality.tiers, TIERS_REQUIRED);
    assert_int_equal(rules->locality.highest_tier, 2);
    rules = rules_of(VOLCANO, "networkTopology: {mode: soft, highestTierAllowed: 2}");
    assert_int_equal(rules->locality.tiers, TIERS_PREFERRED);
}

static void test_godel_rules(void **state)
{
    const struct gang_rules *rules = rules_of(
        GODEL, "minMember: 2, affinity: {podGroupAffinity: {required: [{topologyKey: zone}], "
               "preferred: [{topologyKey: row}, {topologyKey: rack}], nodeSelector: "
               "{nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}, "
               "sortRules: [{resource: GPU, dimension: Available, order: Descending}]}}");
    const struct locality *locality = &rules->locality;

    (void)state;
    assert_null(rules->problem);
    assert_int_equal(rules->on_timeout, TIMEOUT_ABANDONS);
    assert_int_equal(rules->timeout, SECONDS(300));
    assert_true(locality->nodes.present);
    assert_string_equal(locality->required.items[0], "zone");
    assert_string_equal(locality->preferred.items[1], "rack");
    assert_string_equal(locality->order.items[0].resource, "nvidia.com/gpu");
    assert_true(locality->order.items[0].by_room && locality->order.items[0].descending);

    rules = rules_of(GODEL, "affinity: {podGroupAffinity: {required: [{topologyKey: zone}]}}");
    assert_string_equal(rules->locality.order.items[0].resource, "cpu");
}

static void test_what_cannot_be_honoured_is_named(void **state)
{
    static const struct {
        const char *version, *spec, *problem;
        bool is_fault;
    } cases[] = {
        {VOLCANO, "subGroupPolicy: [{name: a}]", "subGroupPolicy", false},
        {VOLCANO, "minMember: 2000000000", ": spec.minMember", true},
        {VOLCANO, "minResources: {cpu: lots}", "spec.minResources.cpu", true},
        {VOLCANO, "networkTopology: {highestTierAllowed: 1, highestTierName: a}", "not both", true},
        {GODEL, "minMember: 0", "spec.minMember", true},
        {GODEL, "affinity: {podGroupAffinity: {required: [{}]}}", "topologyKey", true},
        {GODEL, "affinity: {podGroupAntiAffinity: {required: [{}]}}", "AntiAffinity", false},
        {COSCHEDULING, "minMember: -1", "spec.minMember", true},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const char *fields = arena_format(&arena, "spec: {%s}", cases[i].spec);

        assert_contains(rules_of(cases[i].version, cases[i].spec)->problem, cases[i].problem);
        if ((group_with(cases[i].version, fields, true) == NULL) != cases[i].is_fault)
            fail_msg("%s: wrong outcome for a manifest", cases[i].spec);
    }
    assert_null(group_with(COSCHEDULING, "spec: {minMembers: 2}", true));
    assert_contains(error.message, "minMember\"");
}

/* The body, or NULL if there is nothing to write. */
static const char *patch_for(const char *version, const char *fields, struct gang_status status)
{
    struct text body = {0};

    status.minimum = 2;
    status.message = status.message ? status.message : "";

    bool changes = kind_find(version, "PodGroup")
                       ->write_status(&body, group_with(version, fields, false), &status, 0);
    const char *copy = changes ? arena_copy(&arena, body.bytes) : NULL;

    text_free(&body);
    return copy;
}

static void test_each_phase_is_written_once(void **state)
{
    static const struct {
        const char *version, *phase, *also;
        struct gang_status status;
    } cases[] = {
        {VOLCANO, "Pending", "NotEnoughResources", {.message = "too large"}},
        {VOLCANO, "Inqueue", "\"conditions\":[]", {.admitted = true, .message = "no pods"}},
        {VOLCANO, "Inqueue", "full", {.admitted = true, .waiting = 2, .message = "full"}},
        {VOLCANO, "Inqueue", "", {.admitted = true, .bound = 1, .running = 1, .waiting = 1}},
        {VOLCANO, "Running", "\"Scheduled\"", {.started = true, .bound = 2}},
        {VOLCANO, "Unknown", "\"failed\":1", {.bound = 1, .running = 1, .failed = 1}},
        {VOLCANO, "Completed", "\"succeeded\":1", {.succeeded = 1, .failed = 1}},
        {VOLCANO, "Completed", "", {.admitted = true, .started = true}},
        {GODEL, "Pending", "", {.waiting = 1}},
        {GODEL, "PreScheduling", "FailToScheduleUnit", {.waiting = 2, .unschedulable = true}},
        {GODEL, "Timeout", "", {.waiting = 2, .timed_out = true}},
        {GODEL, "Scheduled", "scheduleStartTime", {.bound = 2, .started = true}},
        {COSCHEDULING, "Pending", "", {.waiting = 1}},
        {COSCHEDULING, "Scheduling", "scheduleStartTime", {.bound = 2, .running = 1}},
        {COSCHEDULING, "Running", "", {.bound = 1, .running = 1, .succeeded = 1}},
        {COSCHEDULING, "Failed", "", {.bound = 1, .running = 1, .failed = 1}},
        {COSCHEDULING, "Finished", "", {.succeeded = 2, .failed = 1}},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const char *body = patch_for(cases[i].version, "spec: {}", cases[i].status);
        const char *written = strstr(body, "\"status\":");
        const char *echo = arena_format(&arena, "%.*s", (int)strlen(written) - 1, written);

        assert_contains(body, arena_format(&arena, "\"uid\":\"u\"},\"status\":{\"phase\":\"%s\"",
                                           cases[i].phase));
        assert_contains(body, cases[i].also);
        if (patch_for(cases[i].version, echo, cases[i].status))
            fail_msg("row %zu: the echo of %s is written again", i, body);
    }
}

static void test_a_patch_keeps_what_is_not_berths(void **state)
{
    const char *shown = "status: {phase: Inqueue, conditions: [{type: Audited, by: them}, {type: "
                        "Unschedulable, status: 'True', message: old, lastTransitionTime: then}]}";
    const char *waiting = patch_for(
        VOLCANO, shown, (struct gang_status){.admitted = true, .waiting = 2, .message = "new"});
    const char *running = patch_for(VOLCANO, shown, (struct gang_status){.bound = 2});

    (void)state;
    assert_contains(waiting, "\"message\":\"new\",\"lastTransitionTime\":\"then\"");
    assert_contains(running, "[{\"type\":\"Audited\",\"by\":\"them\"},{\"type\":\"Scheduled\"");
    assert_true(group_with(VOLCANO, shown, false)->shown_admitted);
    assert_false(group_with(VOLCANO, "status: {phase: Unknown}", false)->shown_started);
    assert_true(group_with(GODEL, "status: {phase: Scheduled}", false)->shown_started);
    assert_null(patch_for(COSCHEDULING, "status: {phase: Finished}", (struct gang_status){0}));
}

static const struct membership *membership_of(const char *metadata, const char *node)
{
    const char *yaml = arena_format(
        &arena, "{metadata: {name: p, uid: u, %s}, spec: {nodeName: '%s', containers: [{}]}}",
        metadata, node);
    const struct pod *pod = decode(kind_find("v1", "Pod"), yaml, false);

    return pod->membership;
}

static void test_a_pod_names_its_group(void **state)
{
    static const struct {
        const char *version, *metadata;
    } cases[] = {
        {VOLCANO, "annotations: {scheduling.k8s.io/group-name: g}"},
        {GODEL, "annotations: {godel.bytedance.com/pod-group-name: g}"},
        {GODEL, "labels: {godel.bytedance.com/pod-group-name: g}"},
        {COSCHEDULING, "labels: {scheduling.x-k8s.io/pod-group: g}"},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const struct membership *membership = membership_of(cases[i].metadata, "");

        assert_string_equal(membership->gang.name, "g");
        assert_ptr_equal(membership->gang.family,
                         group_with(cases[i].version, "spec: {}", false)->object.family);
    }
    assert_null(membership_of("annotations: {scheduling.k8s.io/group-name: ''}", ""));
}

static void test_a_start_mark_comes_back_from_its_binding(void **state)
{
    static const char *const malformed[] = {
        "",
        "v1,",
        "v1,3,5",
        "v2,3,5,00000000000000ff",
        "v1,0,5,00000000000000ff",
        "v1,3,5,ff",
        "v1,4294967299,5,00000000000000ff",
        "v1,3,-5,00000000000000ff",
        "v1,3,5,00000000000000ff,",
    };
    const struct start_mark mark = {3, 1700000000000, UINT64_MAX - 1};
    struct text body = {0};

    (void)state;
    status_write_binding(&body, &(struct pod_reference){"team", "p", "u"}, "n1", &mark, NULL, 0);

    const struct value *binding = json_parse(&arena, body.bytes, body.length, &error);
    const char *text = value_get(value_at(binding, "metadata.annotations"), START_MARK_KEY)->text;
    const char *metadata =
        arena_format(&arena, "labels: {scheduling.x-k8s.io/pod-group: g}, annotations: {%s: '%s'}",
                     START_MARK_KEY, text);
    struct start_mark read = membership_of(metadata, "n1")->mark;

    text_free(&body);
    assert_string_equal(text, "v1,3,1700000000000,fffffffffffffffe");
    assert_true(read.minimum == 3 && read.newest == mark.newest && read.digest == mark.digest);
    assert_int_equal(membership_of(metadata, "")->mark.minimum, 0);
    for (size_t i = 0; i < ARRAY_LEN(malformed); i++) {
        if (start_mark_parse(malformed[i]).minimum)
            fail_msg("\"%s\" is taken for a mark", malformed[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_volcano_rules),
        cmocka_unit_test(test_godel_rules),
        cmocka_unit_test(test_what_cannot_be_honoured_is_named),
        cmocka_unit_test(test_each_phase_is_written_once),
        cmocka_unit_test(test_a_patch_keeps_what_is_not_berths),
        cmocka_unit_test(test_a_pod_names_its_group),
        cmocka_unit_test(test_a_start_mark_comes_back_from_its_binding),
    };

    return cmocka_run_group_tests(tests, NULL, release_all);
}
