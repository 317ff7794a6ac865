#include "support/test.h"

#include <inttypes.h>

#include "codec/document.h"
#include "dialect/kubernetes/objects.h"
#include "dialect/kubernetes/template.h"

#define CPU(amount) "resources: {requests: {cpu: " amount "}}"
#define APP "containers: [{" CPU("2") "}]"
#define SIDECAR "{restartPolicy: Always, " CPU("1") "}"
#define INIT "{" CPU("3") "}"
#define RESIZED(spec, running, allocated)                                                   \
    "containers: [{name: c, " CPU(spec) "}]}, status: {containerStatuses: [{name: c, " CPU( \
        running) ", allocatedResources: {cpu: " allocated "}}]"

static struct arena arena;
static struct error error;

static bool keep(void *context, const struct value *document, struct error *unused)
{
    (void)unused;
    *(const struct value **)context = value_copy(&arena, document);
    return true;
}

static const struct value *parse(const char *yaml)
{
    const struct value *value = NULL;

    if (!document_read_bytes("f", yaml, strlen(yaml),
                             &(struct document_visitor){keep, &value, false}, &error))
        fail_msg("%s", error.message);
    return value;
}

static struct pod *decode_spec(const char *spec, bool manifest)
{
    const char *yaml =
        arena_format(&arena, "{metadata: {name: p, uid: u, labels: {app: web}}, spec: {%s}}", spec);

    return (struct pod *)pod_decode(parse(yaml), &(struct decode_options){.manifest = manifest},
                                    &error);
}

static void test_request_arithmetic(void **state)
{
    static const struct {
        const char *name, *spec;
        int64_t request, placed, incoming;
    } cases[] = {
        {"sidecar, then init",
         "overhead: {cpu: 0.5}, initContainers: [" SIDECAR ", " INIT "], " APP, 4500, 4500, 4500},
        {"init, then sidecar",
         "overhead: {cpu: 0.5}, initContainers: [" INIT ", " SIDECAR "], " APP, 3500, 3500, 3500},
        {"absent, in each container", "containers: [{}, {}]", 0, 200, 200},
        {"explicit zero", "containers: [{" CPU("0") "}]", 0, 0, 0},
        {"limit stands in", "containers: [{resources: {limits: {cpu: 3}}}]", 3000, 3000, 3000},
        {"pod-level", CPU("5") ", overhead: {cpu: 1}, " APP, 6000, 6000, 3000},
        {"pod-level limit", "resources: {limits: {cpu: 5}}, containers: [{}]", 5000, 5000, 100},
        {"containers beat a pod-level limit", "resources: {limits: {cpu: 5}}, " APP, 2000, 2000,
         2000},
        {"pod-level memory only", "resources: {requests: {memory: 1}}, containers: [{}]", 0, 100,
         100},
        {"shrinking", RESIZED("1", "3", "2"), 3000, 3000, 3000},
        {"growing", RESIZED("4", "1", "2"), 4000, 4000, 4000},
        {"infeasible",
         RESIZED("4", "1", "2") ", conditions: [{type: PodResizePending, reason: Infeasible}]",
         2000, 2000, 2000},
        {"saturating", "containers: [{" CPU("8Ei") "}, {" CPU("8Ei") "}]", INT64_MAX, INT64_MAX,
         INT64_MAX},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct pod *pod = decode_spec(cases[i].spec, true);

        assert_non_null(pod);

        const struct shape *shape = pod->shape;
        int64_t request = resources_get(&shape->request, RESOURCE_CPU);

        if (request != cases[i].request || shape->scored_placed.cpu != cases[i].placed ||
            shape->scored_incoming.cpu != cases[i].incoming)
            fail_msg("%s: %" PRId64 ", %" PRId64 ", %" PRId64, cases[i].name, request,
                     shape->scored_placed.cpu, shape->scored_incoming.cpu);
        assert_int_equal(resources_get(&shape->request, RESOURCE_PODS), 1);
        object_free(&pod->object);
    }
}

static void test_sums_before_rounding(void **state)
{
    struct pod *pod =
        decode_spec("containers: [&c {resources: {requests: {memory: 400m}}}, *c, *c]", false);

    (void)state;
    assert_int_equal(resources_get(&pod->shape->request, RESOURCE_MEMORY), 2);
    object_free(&pod->object);
}

static void test_manifest_faults(void **state)
{
    static const struct {
        const char *spec, *want;
    } cases[] = {
        {"", "1: spec: \"containers\" is missing"},
        {"containers: [{" CPU("2cores") "}]",
         "spec.containers[0].resources.requests.cpu: \"2cores\" is not a quantity"},
        {"containers: [{" CPU("-1") "}]", "must not be negative"},
        {"containers: [{resources: {requests: {cpu: 2}, limits: {cpu: 1}}}]",
         "must not exceed its limit of 1"},
        {"containers: [{resources: {limits: {gpu: 1}}}]", "limits.gpu: a resource is"},
        {"containers: [{resources: {limits: {a.io/gpu: 0.5}}}]", "must be a whole number"},
        {CPU("1") ", " APP, "must cover what the containers request"},
        {"nodeselector: {a: b}, " APP, "did you mean \"nodeSelector\"?"},
        {"nodeSelector: {a: yes}, " APP, "yes is a boolean"},
        {"nodeSelector: {a: b c}, " APP, "\"b c\" must be at most 63"},
        {"tolerations: [{key: a, effect: Never}], " APP,
         "must be NoSchedule, PreferNoSchedule or NoExecute"},
        {"tolerations: {key: a}, " APP, "spec.tolerations: must be a list, not a mapping"},
        {"topologySpreadConstraints: [{maxSkew: 0, topologyKey: z}], " APP,
         "maxSkew: must be at least 1"},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        if (decode_spec(cases[i].spec, true))
            fail_msg("%s was accepted", cases[i].spec);
        assert_contains(error.message, cases[i].want);
    }
}

static void test_unsupported_pods_still_count(void **state)
{
    static const struct {
        const char *field, *want;
    } cases[] = {
        {"tolerations: [{key: a, operator: Gt}]",
         "can't read this pod: spec.tolerations[0].operator"},
        {"resourceClaims: [{name: a}]", "spec.resourceClaims"},
        {"volumes: [{name: a, emptyDir: {}}, {name: b, persistentVolumeClaim: {}}]",
         "can't read this pod: spec.volumes[1].persistentVolumeClaim"},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct pod *pod =
            decode_spec(arena_format(&arena, "%s, nodeName: n1, " APP, cases[i].field), false);

        assert_contains(pod->unsupported, cases[i].want);
        assert_string_equal(pod->node_name, "n1");
        assert_int_equal(resources_get(&pod->shape->request, RESOURCE_CPU), 2000);
        object_free(&pod->object);
    }
}

static void test_manifest_defaults(void **state)
{
    struct pod *pod =
        decode_spec("hostNetwork: true, schedulingGates: [{name: a}, {name: b}],"
                    "containers: [{image: 'host:5000/app', ports: [{containerPort: 80}]}],"
                    "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                    "[{topologyKey: zone, labelSelector: {}, mismatchLabelKeys: [app, absent]}]}}",
                    true);
    const struct shape *shape = pod->shape;
    const struct pod_term *term = &shape->anti_affinity.items[0];

    (void)state;
    assert_null(pod->unsupported);
    assert_string_equal(pod->scheduler_name, "default-scheduler");
    assert_string_equal(pod->gates, "a, b");
    assert_string_equal(shape->images.items[0], "host:5000/app:latest");
    assert_int_equal(shape->ports.items[0].port, 80);
    assert_int_equal(shape->rules->tolerations.count, 2);
    assert_string_equal(term->namespaces.items[0], "default");
    assert_int_equal(term->selector.requirements.count, 1);
    assert_false(selector_matches(&term->selector, &pod->identity->labels));
    object_free(&pod->object);
}

static void test_node(void **state)
{
    const struct kind *kind = kind_find("v1", "Node");
    const struct value *value =
        parse("metadata: {name: n1, uid: u, labels: {version: 1.10}}\n"
              "spec: {unschedulable: true, taints: [{key: a, effect: NoExecute}]}\n"
              "status: {capacity: {memory: 1Ki, cpu: 4}, images: [{names: [a, b], sizeBytes: 9}]}");
    struct node *node =
        (struct node *)kind->decode(value, &(struct decode_options){.manifest = true}, &error);
    struct object *deleted = kind_decode_metadata(kind, value, &error);

    (void)state;
    assert_string_equal(node->labels.items[0].value, "1.10");
    assert_int_equal(resources_get(&node->allocatable, RESOURCE_CPU), 4000);
    assert_true(node->unschedulable);
    assert_int_equal(node->taints.items[0].effect, TAINT_NO_EXECUTE);
    assert_int_equal(node->images.items[1].size, 9);
    assert_string_equal(deleted->uid, "u");
    object_free(&node->object);
    object_free(deleted);
}

static void test_template_shares_what_it_can(void **state)
{
    const struct value *value =
        parse("metadata: {labels: {app: web}}\n"
              "spec: {" APP ", topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone,"
              " whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [shard]}]}");
    struct pod_template *source =
        pod_template_decode(value, &(struct template_context){.namespace = "team"}, &error);
    struct pod *plain = pod_template_stamp(source, "a", NULL);
    struct pod *indexed =
        pod_template_stamp(source, "b", &(struct labels){&(struct label){"index", "1"}, 1});
    struct pod *sharded =
        pod_template_stamp(source, "c", &(struct labels){&(struct label){"shard", "1"}, 1});

    (void)state;
    pod_template_free(source);
    assert_string_equal(plain->object.uid, "team/a");
    assert_ptr_equal(plain->shape, indexed->shape);
    assert_int_equal(indexed->identity->labels.count, 2);
    assert_int_equal(plain->shape->spread.items[0].selector.requirements.count, 0);
    assert_int_equal(sharded->shape->spread.items[0].selector.requirements.count, 1);
    object_free(&plain->object);
    object_free(&indexed->object);
    object_free(&sharded->object);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_request_arithmetic),
        cmocka_unit_test(test_sums_before_rounding),
        cmocka_unit_test(test_manifest_faults),
        cmocka_unit_test(test_unsupported_pods_still_count),
        cmocka_unit_test(test_manifest_defaults),
        cmocka_unit_test(test_node),
        cmocka_unit_test(test_template_shares_what_it_can),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    arena_free(&arena);
    return failures;
}
