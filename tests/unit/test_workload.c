#include "codec/json.h"
#include "dialect/kubernetes/workload.h"
#include "support/test.h"

static struct pod *make_pod(const char *kind_name, const char *fields)
{
    const struct workload_kind *kind = workload_kinds;
    struct priority_classes classes = {0};
    struct arena arena = {0};
    struct error error;
    const char *json = arena_format(
        &arena,
        "{\"metadata\": {\"name\": \"w\", \"uid\": \"u\"}, \"spec\": {%s \"template\": {"
        "\"metadata\": {\"labels\": {\"app\": \"a\"}},"
        "\"spec\": {\"containers\": [{\"name\": \"c\", \"image\": \"i\"}]}}}}",
        fields);

    while (!string_equal(kind->name, kind_name))
        kind++;

    struct workload *workload =
        workload_decode(kind, json_parse(&arena, json, strlen(json), &error), &classes, &error);

    if (!workload)
        fail_msg("%s: %s", kind_name, error.message);

    struct pod *pod = workload_make_pod(workload, 7, "w-7");

    workload_free(workload);
    priority_classes_free(&classes);
    arena_free(&arena);
    return pod;
}

static void test_pods_get_their_controllers_labels(void **state)
{
    static const char indexed[] = "\"completions\": 9, \"completionMode\": \"Indexed\",";
    static const struct {
        const char *kind, *fields, *key, *value;
    } cases[] = {
        {"ReplicaSet", "", "app", "a"},
        {"StatefulSet", "", "statefulset.kubernetes.io/pod-name", "w-7"},
        {"StatefulSet", "", "apps.kubernetes.io/pod-index", "7"},
        {"Job", "", "job-name", "w"},
        {"Job", "", "batch.kubernetes.io/controller-uid", "u"},
        {"Job", "\"manualSelector\": true,", "job-name", NULL},
        {"Job", "", "batch.kubernetes.io/job-completion-index", NULL},
        {"Job", indexed, "batch.kubernetes.io/job-completion-index", "7"},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct pod *pod = make_pod(cases[i].kind, cases[i].fields);
        atom value = labels_get(&pod->identity->labels, atom_find(cases[i].key));

        if (!string_equal(value, cases[i].value))
            fail_msg("%s: %s is %s", cases[i].kind, cases[i].key, value ? value : "absent");
        assert_string_equal(pod->owner.kind, cases[i].kind);
        assert_string_equal(pod->owner.uid, "u");
        object_free(&pod->object);
    }
}

static void test_a_deployments_pods_belong_to_its_replica_set(void **state)
{
    struct pod *pod = make_pod("Deployment", "");

    (void)state;
    assert_string_equal(pod->owner.kind, "ReplicaSet");
    assert_int_equal(pod_deployment_name_length(pod), strlen("w"));
    object_free(&pod->object);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_pods_get_their_controllers_labels),
        cmocka_unit_test(test_a_deployments_pods_belong_to_its_replica_set),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
