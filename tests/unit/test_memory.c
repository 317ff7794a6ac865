/* Memory follows what exists now, not what has existed, nor the parts of it that berth never reads.
 * The sim keeps every object's text, so these tests drive the engine themselves. */
#include <malloc.h>

#include "codec/json.h"
#include "dialect/kinds.h"
#include "engine/engine.h"
#include "support/decoding.h"
#include "support/test.h"

enum {
    ROUNDS = 1000,
    BASELINE_ROUNDS = 64,
    PODS_IN_A_JOB = 2,
    /* A byte lost to each job would be more than twice this. */
    SLACK_BYTES = 4096,
};

/* Each is the inside of a YAML mapping, in which every @ stands for the job's unique name. */
struct job_template {
    const char *metadata;
    const char *spec;
    const char *requests;
    bool has_group;
};

static const struct job_template templates[] = {
    {"labels: {job-name: @}, ownerReferences: [{kind: Job, name: @, uid: @, controller: true}]", "",
     "cpu: 1", false},
    {"namespace: @", "", "cpu: 1", false},
    {"labels: {berth.dev/gang: @}, annotations: {berth.dev/min-members: '2', "
     "berth.dev/preferred-topology: @}",
     "", "cpu: 1", false},
    {"annotations: {scheduling.k8s.io/group-name: @}", "", "cpu: 1", true},
    {"annotations: {yunikorn.apache.org/app-id: @, yunikorn.apache.org/task-group-name: @, "
     "yunikorn.apache.org/task-groups: '[{\"name\": \"@\", \"minMember\": 3, "
     "\"minResource\": {\"cpu\": \"1\"}}]'}",
     "", "cpu: 1", false},
    {"labels: {app: @}",
     "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: "
     "kubernetes.io/hostname, labelSelector: {matchLabels: {app: @}}}]}}",
     "cpu: 1", false},
    {"annotations: {godel.bytedance.com/reservation: 'true', "
     "godel.bytedance.com/reservation-index: @}",
     "", "cpu: 1", false},
    /* These wait for good, reserve, and evict. */
    {"", "nodeSelector: {pool: @}", "example.com/@: 1", false},
    {"labels: {large: @}", "", "cpu: 15", false},
    {"labels: {urgent: @}", "priority: 1", "cpu: 15", false},
};

struct rig {
    struct engine *engine;
    millis now;
    size_t effects[EFFECT_BIND_CLAIM + 1];
};

#ifdef __SANITIZE_ADDRESS__
size_t __sanitizer_get_current_allocated_bytes(void);

static size_t bytes_in_use(void)
{
    return __sanitizer_get_current_allocated_bytes();
}
#else
/* It counts freed blocks in glibc's cache, so each size's share of that is filled first. */
static size_t bytes_in_use(void)
{
    void *volatile blocks[16];

    for (size_t size = 24; size <= 1032; size += 16) {
        for (size_t i = 0; i < ARRAY_LEN(blocks); i++)
            blocks[i] = xmalloc(size);
        for (size_t i = 0; i < ARRAY_LEN(blocks); i++)
            free(blocks[i]);
    }

    struct mallinfo2 heap = mallinfo2();

    return heap.uordblks + heap.hblkhd;
}
#endif

/* Driving */

/* Steps at each timer on the way. Every bind succeeds. */
static void advance(struct rig *rig, millis duration)
{
    millis end = rig->now + duration;

    for (millis next = rig->now; next <= end; next = engine_next_wake(rig->engine)) {
        struct effects effects = {0};

        rig->now = MAX(rig->now, next);
        engine_step(rig->engine, rig->now, STEP_UNLIMITED, &effects);
        VECTOR_EACH (effect, &effects.list) {
            rig->effects[effect->type]++;
            if (effect->type == EFFECT_BIND)
                engine_apply(rig->engine,
                             &(struct event){EVENT_BIND_DONE, .pod_uid = effect->pod->object.uid},
                             rig->now);
        }
        effects_free(&effects);
    }
    rig->now = end;
}

static void send(struct rig *rig, enum event_type type, const struct value *value)
{
    const struct kind *kind =
        kind_find(value_text_at(value, "apiVersion"), value_text_at(value, "kind"));
    struct error error;
    struct object *object = type == EVENT_DELETE
                                ? kind_decode_metadata(kind, value, &error)
                                : kind_decode(kind, value, &(struct decode_options){0}, &error);

    if (!object)
        fail_msg("%s", error.message);
    engine_apply(rig->engine, &(struct event){type, .object = object}, rig->now);
}

static void send_yaml(struct rig *rig, enum event_type type, const char *yaml, const char *name)
{
    struct arena arena = {0};
    struct text text = {0};

    for (; *yaml; yaml++) {
        if (*yaml == '@')
            text_append(&text, name);
        else
            text_append_char(&text, *yaml);
    }
    send(rig, type, parse_yaml(&arena, text_string(&text)));
    text_free(&text);
    arena_free(&arena);
}

static void send_jobs(struct rig *rig, enum event_type type, int round)
{
    struct arena arena = {0};

    for (size_t i = 0; i < ARRAY_LEN(templates); i++) {
        const struct job_template *job = &templates[i];
        const char *name = arena_format(&arena, "job-%04d-%zu", round, i);

        if (job->has_group)
            send_yaml(rig, type,
                      "{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, "
                      "metadata: {name: @, uid: @}, spec: {minMember: 2}}",
                      name);
        for (int pod = 0; pod < PODS_IN_A_JOB; pod++)
            send_yaml(rig, type,
                      arena_format(&arena,
                                   "{apiVersion: v1, kind: Pod, metadata: {name: @-%d, uid: @-%d, "
                                   "%s}, spec: {containers: [{image: @, resources: {requests: "
                                   "{%s}}}], %s}}",
                                   pod, pod, job->metadata, job->requests, job->spec),
                      name);
        if (type == EVENT_UPSERT)
            advance(rig, 0);
    }
    arena_free(&arena);
}

/* Tests */

struct footprint {
    size_t bytes;
    size_t atoms;
};

/* The most that any of the rounds leaves behind, since some caches are emptied only when full. */
static struct footprint play_rounds(struct rig *rig, int first, int count)
{
    struct footprint most = {0};

    for (int round = first; round < first + count; round++) {
        send_jobs(rig, EVENT_UPSERT, round);
        advance(rig, SECONDS(10));
        send_jobs(rig, EVENT_DELETE, round);
        advance(rig, SECONDS(120));

        struct footprint left = {bytes_in_use(), atom_count()};

        most = (struct footprint){MAX(most.bytes, left.bytes), MAX(most.atoms, left.atoms)};
    }
    return most;
}

static void test_jobs_that_are_gone_leave_nothing(void **state)
{
    struct rig *rig = *state;
    struct footprint baseline = play_rounds(rig, 0, BASELINE_ROUNDS);
    struct footprint later = play_rounds(rig, BASELINE_ROUNDS, ROUNDS);

    assert_in_range(later.bytes, 1, baseline.bytes + SLACK_BYTES);
    assert_in_range(later.atoms, 1, baseline.atoms);
    assert_true(rig->effects[EFFECT_BIND] >= ROUNDS * ARRAY_LEN(templates));
    assert_true(rig->effects[EFFECT_EVICT] >= ROUNDS);
    assert_true(rig->effects[EFFECT_INCIDENT] >= ROUNDS);
}

/* What 1,000 waiting pods take, each with an annotation of this size that no other has. */
static size_t measure_backlog(struct rig *rig, int annotation_bytes)
{
    size_t before = bytes_in_use();
    size_t told = rig->effects[EFFECT_WAITING];
    size_t taken = 0;

    for (enum event_type type = EVENT_UPSERT; type <= EVENT_DELETE; type++) {
        for (int pod = 0; pod < 1000; pod++) {
            struct arena arena = {0};
            const char *json = arena_format(
                &arena,
                "{\"apiVersion\": \"v1\", \"kind\": \"Pod\", \"metadata\": {\"name\": "
                "\"p%d\", \"uid\": \"p%d\", \"annotations\": {\"note\": \"%0*d\"}}, "
                "\"spec\": {\"nodeSelector\": {\"pool\": \"none\"}, \"containers\": [{}]}}",
                pod, pod, annotation_bytes, pod);
            struct error error;

            send(rig, type, json_parse(&arena, json, strlen(json), &error));
            arena_free(&arena);
        }
        advance(rig, SECONDS(10));
        if (type == EVENT_UPSERT)
            taken = bytes_in_use() - before;
    }
    assert_int_equal(rig->effects[EFFECT_WAITING] - told, 1000);
    return taken;
}

static void test_unread_annotations_are_not_kept(void **state)
{
    struct rig *rig = *state;

    measure_backlog(rig, 100000); /* the parser keeps a buffer for its largest input */

    size_t with_small = measure_backlog(rig, 10);
    size_t with_large = measure_backlog(rig, 100000);

    assert_in_range(with_large, 1, with_small + with_small / 10);
}

static int set_up(void **state)
{
    static struct rig rig;
    struct error error;

    rig = (struct rig){engine_create(policy_create_default(), &error), .now = SECONDS(1767225600)};
    for (int node = 0; node < 4; node++)
        send_yaml(&rig, EVENT_UPSERT,
                  "{apiVersion: v1, kind: Node, metadata: {name: @, uid: @, labels: "
                  "{kubernetes.io/hostname: @}}, status: {allocatable: {cpu: 16, pods: 110}}}",
                  (char[]){'n', (char)('0' + node), '\0'});
    *state = &rig;
    return 0;
}

static int tear_down(void **state)
{
    engine_destroy(((struct rig *)*state)->engine);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_jobs_that_are_gone_leave_nothing, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_unread_annotations_are_not_kept, set_up, tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
