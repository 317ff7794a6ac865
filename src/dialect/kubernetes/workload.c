#include "dialect/kubernetes/workload.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "dialect/kubernetes/pod_set.h"
#include "dialect/kubernetes/selectors.h"
#include "model/pod_set.h"

#define TEMPLATE_HASH_LABEL "pod-template-hash"

enum {
    MOST_ADDED_LABELS = 4,
    HASH_LENGTH = 10,
};

struct workload_draft {
    struct workload *workload;
    const struct value *spec;
    const struct value *status;
    const struct value *template;
    struct template_context context;
    struct label labels[MOST_ADDED_LABELS];
};

static void add_label(struct workload_draft *draft, const char *key, const char *value)
{
    draft->labels[draft->context.labels.count++] = (struct label){key, value};
}

/* Neither the order of keys nor the quoting of a scalar counts. */
static uint64_t hash_content(const struct value *value, uint64_t seed)
{
    uint64_t hash = hash_string(value->text, seed);
    uint64_t index = 0;

    VALUE_EACH (child, value)
        hash += hash_content(child, hash_string(child->key, child->key ? seed : seed + ++index));
    return hash;
}

/* In the alphabet of Kubernetes' own hashes, though not equal to them. */
static const char *template_hash(const struct workload_draft *draft)
{
    static const char alphabet[] = "bcdf24567890ghjk";
    char *spelling = arena_alloc(&draft->workload->arena, HASH_LENGTH + 1, 1);
    uint64_t hash = draft->template ? hash_content(draft->template, 0) : 0;

    for (size_t i = 0; i < HASH_LENGTH; i++, hash >>= 4)
        spelling[i] = alphabet[hash & 0xf];
    return spelling;
}

static bool read_count(const struct value *field, int64_t *count, struct error *error)
{
    return value_as_integer(field, 0, INT32_MAX, count, error);
}

static bool decode_replicated(struct workload_draft *draft, enum object_kind set_kind,
                              struct error *error)
{
    struct workload *workload = draft->workload;
    struct decoder decoder;

    decoder_init(&decoder, draft->spec, true, error);
    workload->set_kind = set_kind;
    workload->selector = read_pod_set_selector(&decoder, &workload->arena, set_kind, draft->spec);
    return !decoder.failed &&
           read_count(value_get(draft->spec, "replicas"), &workload->replicas, error);
}

static bool decode_replica_set(struct workload_draft *draft, struct error *error)
{
    return decode_replicated(draft, OBJECT_REPLICA_SET, error);
}

static bool decode_replication_controller(struct workload_draft *draft, struct error *error)
{
    return decode_replicated(draft, OBJECT_REPLICATION_CONTROLLER, error);
}

static bool decode_deployment(struct workload_draft *draft, struct error *error)
{
    struct workload *workload = draft->workload;
    const char *hash = template_hash(draft);
    const char *replica_set = arena_format(&workload->arena, "%s-%s", workload->name, hash);
    bool paused = false;

    if (!value_as_bool(value_get(draft->spec, "paused"), &paused, error))
        return false;
    /* A paused Deployment scales the ReplicaSets that it has, but never makes its first. */
    if (paused && !value_get(draft->status, "replicas"))
        workload->idle = "paused";
    workload->revision = arena_atom(&workload->arena, hash);
    add_label(draft, TEMPLATE_HASH_LABEL, hash);
    draft->context.owner = (struct owner){
        .kind = "ReplicaSet",
        .name = replica_set,
        .uid = arena_format(&workload->arena, "%s-%s", workload->uid, hash),
    };
    return decode_replica_set(draft, error);
}

static bool decode_stateful_set(struct workload_draft *draft, struct error *error)
{
    struct workload *workload = draft->workload;

    workload->numbering = NUMBERED_BY_NAME;
    workload->index_label = "apps.kubernetes.io/pod-index";
    workload->name_label = "statefulset.kubernetes.io/pod-name";
    add_label(draft, "controller-revision-hash",
              arena_format(&workload->arena, "%s-%s", workload->name, template_hash(draft)));
    draft->context.claim_templates = value_get(draft->spec, "volumeClaimTemplates");
    return read_count(value_at(draft->spec, "ordinals.start"), &workload->next_index, error) &&
           decode_replicated(draft, OBJECT_STATEFUL_SET, error);
}

/* Reads a list such as "1,3-5,7". */
static bool read_taken_indexes(struct workload *workload, const struct value *field,
                               struct error *error)
{
    const char *rest = "";

    if (!value_as_string(field, &rest, error))
        return false;
    while (*rest) {
        struct index_range range;
        char *end;

        range.first = range.last = strtoll(rest, &end, 10);
        if (end != rest && *end == '-')
            range.last = strtoll(end + 1, &end, 10);
        if (end == rest || (*end && *end != ',') || range.first < 0 || range.last < range.first ||
            range.last > INT32_MAX)
            return value_fail(field, error, "expected indexes such as \"1,3-5\"");
        vector_push(&workload->taken, range);
        rest = end + (*end == ',');
    }
    return true;
}

static bool decode_job_indexes(struct workload_draft *draft, struct error *error)
{
    static const char *const modes[] = {"NonIndexed", "Indexed", NULL};
    struct workload *workload = draft->workload;
    const struct value *mode_field = value_get(draft->spec, "completionMode");
    int indexed = 0;

    if (!value_as_choice(mode_field, modes, &indexed, error))
        return false;
    if (!indexed)
        return true;
    if (workload->completions < 0)
        return value_fail(mode_field, error, "an Indexed Job needs spec.completions");
    workload->numbering = NUMBERED_BY_LABEL;
    workload->index_label = "batch.kubernetes.io/job-completion-index";
    return read_taken_indexes(workload, value_get(draft->status, "completedIndexes"), error) &&
           read_taken_indexes(workload, value_get(draft->status, "failedIndexes"), error);
}

static bool job_has_ended(const struct value *status)
{
    static const char *const endings[] = {"Complete", "Failed", "SuccessCriteriaMet",
                                          "FailureTarget"};

    VALUE_EACH (condition, value_get(status, "conditions")) {
        for (size_t i = 0; i < ARRAY_LEN(endings); i++) {
            if (string_equal(value_text_at(condition, "type"), endings[i]) &&
                string_equal(value_text_at(condition, "status"), "True"))
                return true;
        }
    }
    return false;
}

static bool decode_job(struct workload_draft *draft, struct error *error)
{
    struct workload *workload = draft->workload;
    const struct value *parallelism = value_get(draft->spec, "parallelism");
    bool suspended = false;
    bool manual_selector = false;

    workload->completions = parallelism ? WORKLOAD_ANY_SUCCESS : 1;
    if (!read_count(parallelism, &workload->replicas, error) ||
        !read_count(value_get(draft->spec, "completions"), &workload->completions, error) ||
        !read_count(value_get(draft->status, "succeeded"), &workload->succeeded_in_status, error) ||
        !value_as_bool(value_get(draft->spec, "suspend"), &suspended, error) ||
        !value_as_bool(value_get(draft->spec, "manualSelector"), &manual_selector, error))
        return false;
    if (job_has_ended(draft->status))
        workload->replicas = 0;
    else if (suspended)
        workload->idle = "suspended";
    if (!manual_selector) {
        add_label(draft, "batch.kubernetes.io/job-name", workload->name);
        add_label(draft, "batch.kubernetes.io/controller-uid", workload->uid);
        add_label(draft, "job-name", workload->name);
        add_label(draft, "controller-uid", workload->uid);
    }
    return decode_job_indexes(draft, error);
}

#define REPLICATED_FIELDS "replicas", "selector", "template", "minReadySeconds"

const struct workload_kind workload_kinds[] = {
    {"apps/v1", "Deployment", decode_deployment,
     NAMES(REPLICATED_FIELDS, "paused", "progressDeadlineSeconds", "revisionHistoryLimit",
           "strategy")},
    {"apps/v1", "ReplicaSet", decode_replica_set, NAMES(REPLICATED_FIELDS)},
    {"apps/v1", "StatefulSet", decode_stateful_set,
     NAMES(REPLICATED_FIELDS, "ordinals", "persistentVolumeClaimRetentionPolicy",
           "podManagementPolicy", "revisionHistoryLimit", "serviceName", "updateStrategy",
           "volumeClaimTemplates")},
    {"batch/v1", "Job", decode_job,
     NAMES("activeDeadlineSeconds", "backoffLimit", "backoffLimitPerIndex", "completionMode",
           "completions", "managedBy", "manualSelector", "maxFailedIndexes", "parallelism",
           "podFailurePolicy", "podReplacementPolicy", "selector", "successPolicy", "suspend",
           "template", "ttlSecondsAfterFinished")},
    {"v1", "ReplicationController", decode_replication_controller, NAMES(REPLICATED_FIELDS)},
};
const size_t workload_kind_count = ARRAY_LEN(workload_kinds);

/* Reads the metadata, and checks that the spec has no misspelt field. */
static bool decode_outline(struct workload *workload, const struct value *object,
                           struct error *error)
{
    const struct value *metadata = value_get(object, "metadata");
    struct object common = {0};
    struct decoder decoder;

    decoder_init(&decoder, object, true, error);
    read_mapping(&decoder, object, NAMES("apiVersion", "kind", "metadata", "spec", "status"));
    read_metadata(&decoder, object, true, NULL, &common);
    read_mapping(&decoder, read_required(&decoder, object, "spec"), workload->kind->spec_fields);
    workload->arena = common.arena;
    workload->owner =
        read_owner(&decoder, &workload->arena, value_get(metadata, "ownerReferences"));
    if (decoder.failed)
        return false;
    workload->namespace = common.namespace;
    workload->name = common.name;
    workload->uid = common.uid;
    workload->created = common.created;
    /* Namesakes of different kinds must not seem to be one owner. */
    if (!value_get(metadata, "uid"))
        workload->uid = arena_format(&workload->arena, "%s.%s.%s", workload->kind->name,
                                     common.namespace, common.name);
    if (value_get(metadata, "deletionTimestamp"))
        workload->idle = "being deleted";
    return true;
}

static bool decode_template(struct workload *workload, const struct value *template,
                            const struct template_context *context,
                            struct priority_classes *classes, struct error *error)
{
    workload->template = pod_template_decode(template, context, error);
    return workload->template && priority_request_decode(classes, value_get(template, "spec"),
                                                         &workload->priority, error);
}

static bool decode_spec(struct workload *workload, const struct value *object,
                        struct priority_classes *classes, struct error *error)
{
    struct workload_draft draft = {
        .workload = workload,
        .spec = value_get(object, "spec"),
        .status = value_get(object, "status"),
        .context = {.namespace = workload->namespace,
                    .owner = {workload->kind->name, workload->name, workload->uid}},
    };

    draft.context.labels.items = draft.labels;
    draft.template = value_require(draft.spec, "template", error);
    if (!draft.template || !workload->kind->decode(&draft, error))
        return false;
    return decode_template(workload, draft.template, &draft.context, classes, error);
}

struct workload *workload_decode(const struct workload_kind *kind, const struct value *object,
                                 struct priority_classes *classes, struct error *error)
{
    struct workload *workload = xmalloc(sizeof(*workload));

    *workload = (struct workload){.kind = kind, .replicas = 1, .completions = WORKLOAD_ENDLESS};
    if (decode_outline(workload, object, error) && decode_spec(workload, object, classes, error))
        return workload;
    workload_free(workload);
    return NULL;
}

struct workload *workload_decode_part(const struct workload_kind *kind, const struct value *object,
                                      const char *part, const struct value *template,
                                      struct priority_classes *classes, struct error *error)
{
    struct workload *workload = xmalloc(sizeof(*workload));

    *workload = (struct workload){
        .kind = kind, .completions = WORKLOAD_ENDLESS, .numbering = NUMBERED_BY_NAME};
    if (decode_outline(workload, object, error)) {
        struct template_context context = {.namespace = workload->namespace,
                                           .owner = {kind->name, workload->name, workload->uid}};

        workload->name = arena_format(&workload->arena, "%s-%s", workload->name, part);
        if (decode_template(workload, template, &context, classes, error))
            return workload;
    }
    workload_free(workload);
    return NULL;
}

void workload_free(struct workload *workload)
{
    if (!workload)
        return;
    pod_template_free(workload->template);
    vector_free(&workload->taken);
    arena_free(&workload->arena);
    free(workload);
}

static atom pod_label(const struct pod *pod, const char *key)
{
    atom known = atom_find(key);

    return known ? labels_get(&pod->identity->labels, known) : NULL;
}

/* berth can't compute Kubernetes' hash of a template, so it goes by the images: a Deployment's new
 * pods join the ReplicaSet of the first pod that runs them all. */
static void adopt_revision(struct workload *workload, const struct pod *pod)
{
    struct arena *arena = &workload->arena;

    if (!workload->revision || workload->adoptive.name || !pod_deployment_name_length(pod))
        return;
    VECTOR_EACH (image, &pod_template_shape(workload->template)->images) {
        if (!atoms_contain(&pod->shape->images, *image))
            return;
    }
    workload->revision = arena_retain(arena, pod_label(pod, TEMPLATE_HASH_LABEL));
    workload->adoptive.name = arena_retain(arena, pod->owner.name);
    workload->adoptive.uid = arena_retain(arena, pod->owner.uid);
}

void workload_count_pod(struct workload *workload, const struct pod *pod)
{
    bool succeeded = pod->phase == POD_SUCCEEDED;
    bool active = !pod_finished(pod) && !pod->terminating;

    if (active)
        adopt_revision(workload, pod);
    workload->succeeded_pods += succeeded;
    /* Members that are known by name are found by name. */
    if (workload->numbering != NUMBERED_BY_NAME)
        workload->active += active;
    if (workload->numbering != NUMBERED_BY_LABEL || !(active || succeeded))
        return;

    atom label = pod_label(pod, workload->index_label);
    int64_t index = label ? strtoll(label, NULL, 10) : -1;

    if (index >= 0 && index <= INT32_MAX)
        vector_push(&workload->taken, (struct index_range){index, index});
}

int64_t workload_missing_pods(const struct workload *workload)
{
    int64_t succeeded = MAX(workload->succeeded_in_status, workload->succeeded_pods);
    int64_t wanted = workload->replicas;

    if (workload->idle || (workload->completions == WORKLOAD_ANY_SUCCESS && succeeded))
        return 0;
    if (workload->completions >= 0)
        wanted = MIN(wanted, workload->completions - succeeded);
    return MAX(wanted - workload->active, 0);
}

static int compare_highest_first(const void *a, const void *b)
{
    return COMPARE(((const struct index_range *)b)->first, ((const struct index_range *)a)->first);
}

int64_t workload_take_index(struct workload *workload)
{
    if (!workload->taken_is_sorted)
        vector_sort(&workload->taken, compare_highest_first);
    workload->taken_is_sorted = true;
    while (workload->taken.count &&
           workload->taken.items[workload->taken.count - 1].first <= workload->next_index) {
        struct index_range range = vector_pop(&workload->taken);

        workload->next_index = MAX(workload->next_index, range.last + 1);
    }
    if (workload->numbering == NUMBERED_BY_LABEL && workload->next_index >= workload->completions)
        return -1;
    return workload->next_index++;
}

struct pod *workload_make_pod(const struct workload *workload, int64_t index, const char *name)
{
    struct label items[3];
    struct labels labels = {.items = items};
    char digits[24];

    if (workload->index_label) {
        snprintf(digits, sizeof(digits), "%" PRId64, index);
        items[labels.count++] = (struct label){workload->index_label, digits};
    }
    if (workload->name_label)
        items[labels.count++] = (struct label){workload->name_label, name};
    if (workload->adoptive.name)
        items[labels.count++] = (struct label){TEMPLATE_HASH_LABEL, workload->revision};

    struct pod *pod = pod_template_stamp(workload->template, name, &labels);

    pod->object.created = workload->created;
    if (workload->adoptive.name) {
        pod->owner.name = arena_retain(&pod->object.arena, workload->adoptive.name);
        pod->owner.uid = arena_retain(&pod->object.arena, workload->adoptive.uid);
    }
    return pod;
}

struct object *workload_make_pod_set(const struct workload *workload, const struct pod *pod)
{
    atom revision =
        workload->revision && pod ? pod_label(pod, TEMPLATE_HASH_LABEL) : workload->revision;

    if (!workload->selector.present || (workload->revision && !revision))
        return NULL;

    struct pod_set *set = object_create(workload->set_kind, sizeof(*set));
    struct arena *arena = &set->object.arena;

    set->object.namespace = arena_retain(arena, workload->namespace);
    set->object.name = revision ? arena_format(arena, "%s-%s", workload->name, revision)
                                : arena_copy(arena, workload->name);
    set->object.uid = made_up_uid(&set->object);
    set->selector = selector_copy(arena, &workload->selector);
    if (revision) {
        struct label label = {arena_atom(arena, TEMPLATE_HASH_LABEL), revision};

        selector_require(&set->selector, arena, label, SELECT_IN);
    }
    return &set->object;
}

size_t pod_deployment_name_length(const struct pod *pod)
{
    atom hash = pod_label(pod, TEMPLATE_HASH_LABEL);

    if (!hash || !string_equal(pod->owner.kind, "ReplicaSet") || !pod->owner.name ||
        !string_ends_with(pod->owner.name, hash))
        return 0;

    size_t length = strlen(pod->owner.name) - strlen(hash);

    return length > 1 && pod->owner.name[length - 1] == '-' ? length - 1 : 0;
}
