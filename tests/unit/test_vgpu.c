/* The vGPU device plugin's annotations and resources, read and written. */
#include "dialect/kubernetes/objects.h"
#include "dialect/volcano/vgpu.h"
#include "support/decoding.h"
#include "support/test.h"

#define CONTAINER(limits) "{name: c, resources: {requests: {" limits "}}}"
#define ONE VGPU_NUMBER ": 1"
#define AND(name, amount) ", " name ": " #amount

static const struct node *node_with(const char *registration, const char *allocatable)
{
    struct arena arena = {0};
    struct error error;
    const char *yaml = arena_format(&arena,
                                    "{metadata: {name: node, uid: u, annotations: "
                                    "{volcano.sh/node-vgpu-register: '%s'}}, "
                                    "status: {allocatable: {%s}}}",
                                    registration, allocatable);
    struct object *node =
        node_decode(parse_yaml(&arena, yaml), &(struct decode_options){0}, &error);

    arena_free(&arena);
    assert_non_null(node);
    return keep_object(node);
}

static const struct pod *pod_with(const char *annotations, const char *spec)
{
    struct arena arena = {0};
    struct error error;
    const char *yaml = arena_format(
        &arena, "{metadata: {name: p, uid: u, annotations: {%s}}, spec: {%s}}", annotations, spec);
    struct object *pod = pod_decode(parse_yaml(&arena, yaml), &(struct decode_options){0}, &error);

    arena_free(&arena);
    assert_non_null(pod);
    return keep_object(pod);
}

static const struct pod *bound_pod_with(const char *assignment)
{
    struct text annotation = {0};

    text_format(&annotation, "volcano.sh/vgpu-ids-new: '%s'", assignment);

    const struct pod *pod =
        pod_with(annotation.bytes, "nodeName: node, containers: [" CONTAINER(ONE) "]");

    text_free(&annotation);
    return pod;
}

static void assert_mentions(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text ? text : "", part);
}

static int release_objects(void **state)
{
    (void)state;
    release_kept_objects();
    return 0;
}

static void test_a_registration_gives_the_devices(void **state)
{
    const struct node *node = node_with("a,10,16000,NVIDIA-Tesla T4,true,hami-core:"
                                        "b,4,8000,NVIDIA-A10,false,hami-core:"
                                        "c,4,8000,NVIDIA-A30,true,mig:"
                                        "d,4,8000,NVIDIA-L4,true:",
                                        VGPU_CORES ": 250");
    const struct device *devices = node->devices.items;

    (void)state;
    assert_int_equal(node->devices.count, 4);
    assert_string_equal(devices[0].id, "a");
    assert_string_equal(devices[0].model, "NVIDIA-Tesla T4");
    assert_int_equal(devices[0].slots, 10);
    assert_int_equal(devices[0].memory, 16000);
    assert_true(devices[0].healthy && !devices[1].healthy && !devices[2].healthy &&
                devices[3].healthy);
    assert_mentions(node->flaw, "MIG");
    assert_int_equal(resources_get(&node->allocatable, atom_find(VGPU_CORES)), 250);
    assert_int_equal(resources_get(&node->allocatable, atom_find(VGPU_MEMORY)), 40000);
    assert_null(node_with("", "")->flaw);
}

static void test_a_faulty_registration_gives_no_device(void **state)
{
    static const char *const cases[][2] = {
        {"nonsense", "device 0 must read"}, {"a,1,1,m,true:,1,1,m,true:", "device 1 must read"},
        {"a;b,1,1,m,true:", "must read"},   {"a,-1,1,m,true:", "slots"},
        {"a,1,0,m,true:", "memory"},        {"a,1,99999999999999999999,m,true:", "memory"},
        {"a,1,1,m,fine:", "health"},        {"a,1,1,m,true:a,1,1,m,true:", "UUID of an earlier"},
        {"a,1,1,m,true,mig:", "MIG"},
    };
    struct text many = {0};

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const struct node *node = node_with(cases[i][0], "");

        assert_mentions(node->flaw, cases[i][1]);
        assert_int_equal(node->devices.count, 0);
    }
    for (int i = 0; i < MOST_DEVICES; i++)
        text_format(&many, "gpu-%d,1,1,m,true:", i);
    assert_int_equal(node_with(many.bytes, "")->devices.count, MOST_DEVICES);
    text_append(&many, "last,1,1,m,true:");
    assert_mentions(node_with(many.bytes, "")->flaw, "one more than");
    text_free(&many);
}

static void test_a_container_asks(void **state)
{
    static const struct {
        const char *limits;
        struct device_ask ask;
    } cases[] = {
        {ONE, {.count = 1, .memory_share = 1000}},
        {VGPU_NUMBER ": 2" AND(VGPU_MEMORY, 3k), {.count = 2, .memory = 3000}},
        {ONE AND(VGPU_PERCENTAGE, 25) AND(VGPU_CORES, 30),
         {.count = 1, .memory_share = 250, .compute = 300}},
        {ONE AND(VGPU_PERCENTAGE, 25) AND(VGPU_MEMORY, 9), {.count = 1, .memory_share = 250}},
        {ONE AND(VGPU_PERCENTAGE, 0) AND(VGPU_MEMORY, 9), {.count = 1, .memory = 9}},
    };
    struct arena arena = {0};

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const struct shape *shape =
            pod_with("", arena_format(&arena, "containers: [" CONTAINER("%s") "]", cases[i].limits))
                ->shape;

        assert_int_equal(shape->devices->asks.count, 1);
        if (memcmp(shape->devices->asks.items, &cases[i].ask, sizeof(cases[i].ask)) != 0)
            fail_msg("%s is misread", cases[i].limits);
        assert_null(resources_find(&shape->request, atom_find(VGPU_PERCENTAGE)));
    }
    assert_null(pod_with("", "containers: [" CONTAINER(VGPU_NUMBER ": 0") "]")->shape->devices);
    arena_free(&arena);
}

#define ONLY(limits) "containers: [" CONTAINER(limits) "]"
#define MOST CONTAINER(VGPU_NUMBER ": 64") ","

static void test_what_cannot_be_honoured_is_refused(void **state)
{
    static const char *const cases[][3] = {
        {"", ONLY(VGPU_MEMORY ": 1"), "container \"c\": without " VGPU_NUMBER},
        {"", ONLY(VGPU_NUMBER ": 65"), "at most 64"},
        {"", ONLY(ONE AND(VGPU_MEMORY, 4Gi)), "takes no unit"},
        {"", ONLY(ONE AND(VGPU_PERCENTAGE, 101)), "at most 100"},
        {"", ONLY(ONE AND(VGPU_CORES, 101)), "at most 100"},
        {"", "containers: [" MOST MOST MOST MOST CONTAINER(ONE) "]", "at most 256"},
        {"", ONLY("") ", initContainers: [" CONTAINER(ONE) "]", "init containers"},
        {"volcano.sh/vgpu-mode: mig", ONLY(ONE), "not as \"mig\""},
        {"volcano.sh/vgpu-podgroup-policy: spread", ONLY(ONE), "different GPUs"},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_mentions(pod_with(cases[i][0], cases[i][1])->unsupported, cases[i][2]);
    assert_null(pod_with("volcano.sh/vgpu-mode: hami-core", ONLY(ONE))->unsupported);
    assert_null(pod_with("volcano.sh/vgpu-mode: mig", ONLY("cpu: 1"))->unsupported);
}

static void test_an_assignment_keeps_the_places_of_containers(void **state)
{
    static const char text[] = ";a,NVIDIA,100,30:b,NVIDIA,200,30:;;a,NVIDIA,5,0:";
    const struct pod *asking = pod_with(
        "", "containers: [{name: idle}, " CONTAINER(VGPU_NUMBER ": 2") ", {name: idle}, " //
        CONTAINER(ONE) "]");
    const struct device_grants *grants = bound_pod_with(text)->grants;
    struct text written = {0};

    (void)state;
    assert_int_equal(grants->list.count, 3);
    assert_int_equal(grants->list.items[1].memory, 200);
    assert_int_equal(grants->list.items[1].compute, 300);
    vgpu_format_assignment(&written, asking->shape->devices, grants);
    assert_string_equal(written.bytes, text);
    text_free(&written);

    /* As Volcano writes it. */
    assert_ptr_equal(bound_pod_with("a,NVIDIA,100,30:b,NVIDIA,200,30:;a,NVIDIA,5,0:")->grants,
                     grants);
}

static void test_an_assignment_counts_only_if_it_is_sound(void **state)
{
    static const char *const faulty[] = {
        "a", "a,NVIDIA,1", ",NVIDIA,1,1:", "a,NVIDIA,-1,0:", "a,NVIDIA,1,0:b,NVIDIA,1,101:"};
    static const char sound[] = "volcano.sh/vgpu-ids-new: 'a,NVIDIA,1,0:'";
    struct text many = {0};

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(faulty); i++) {
        const struct pod *pod = bound_pod_with(faulty[i]);

        if (pod->grants || !pod->flaw || !pod->shape->devices)
            fail_msg("%s is misread", faulty[i]);
    }
    for (int i = 0; i <= MOST_GRANTS; i++)
        text_append(&many, "a,NVIDIA,1,0;");
    assert_mentions(bound_pod_with(many.bytes)->flaw, "one more than");
    text_free(&many);
    assert_null(pod_with(sound, ONLY(ONE))->grants);
    assert_null(pod_with(sound, "nodeName: node, " ONLY("cpu: 1"))->grants);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_registration_gives_the_devices),
        cmocka_unit_test(test_a_faulty_registration_gives_no_device),
        cmocka_unit_test(test_a_container_asks),
        cmocka_unit_test(test_what_cannot_be_honoured_is_refused),
        cmocka_unit_test(test_an_assignment_keeps_the_places_of_containers),
        cmocka_unit_test(test_an_assignment_counts_only_if_it_is_sound),
    };

    return cmocka_run_group_tests(tests, NULL, release_objects);
}
