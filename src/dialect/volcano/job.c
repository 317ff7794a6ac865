/* A copy of the Job is completed as Volcano's webhook and controller would complete it. Each task's
 * template is then read where it stands, so that a fault is given the user's own line and path. */
#include "dialect/volcano/job.h"

#include "dialect/kubernetes/decoder.h"

static const struct workload_kind job_kind = {
    .api_version = VOLCANO_JOB_GROUP "/v1alpha1",
    .name = "Job",
    .spec_fields = NAMES("schedulerName", "minAvailable", "volumes", "tasks", "policies", "plugins",
                         "runningEstimate", "queue", "maxRetry", "ttlSecondsAfterFinished",
                         "priorityClassName", "minSuccess", "networkTopology"),
};

struct lowering {
    struct decoder decoder;
    struct arena *arena;
    const struct value *root; /* the copy */
    const struct value *spec;
    struct object metadata;
    const char *queue;
    const char *group_name;
    struct value *group_spec;
    int64_t task_minimums;
};

bool is_volcano_job(const struct value *object)
{
    return string_equal(value_text_at(object, "apiVersion"), job_kind.api_version) &&
           string_equal(value_text_at(object, "kind"), job_kind.name);
}

/* The member, which is added, or emptied if it is null. */
static struct value *member_of(struct lowering *job, const struct value *parent, const char *key,
                               enum value_type type)
{
    struct value *member = parent->first;

    while (member && !string_equal(member->key, key))
        member = member->next;
    if (!member)
        member = value_append((struct value *)parent, key, value_create(job->arena, type, NULL));
    if (member->type == VALUE_NULL)
        member->type = type;
    return member;
}

static void set_string(struct lowering *job, const struct value *parent, const char *key,
                       const char *text)
{
    struct value *member = member_of(job, parent, key, VALUE_STRING);

    member->type = VALUE_STRING;
    member->text = text;
    member->spelling = NULL;
}

static void set_default(struct lowering *job, const struct value *parent, const char *key,
                        const char *text)
{
    if (text && !read_string(&job->decoder, value_get(parent, key), NULL))
        set_string(job, parent, key, text);
}

static void copy_member(struct lowering *job, struct value *to, const char *key,
                        const struct value *member)
{
    if (member)
        value_append(to, key, value_copy(job->arena, member));
}

static int32_t read_count(struct lowering *job, const struct value *field, int64_t fallback)
{
    return read_int32(&job->decoder, field, 0, INT32_MAX, (int32_t)MIN(fallback, INT32_MAX));
}

static const char *task_name(struct lowering *job, const struct value *task, size_t index)
{
    return read_string(&job->decoder, value_get(task, "name"),
                       arena_format(job->arena, "default%zu", index));
}

/* A claim that the controller would make is taken as each pod's own. */
static void add_volumes(struct lowering *job, const struct value *pod_spec)
{
    struct arena *arena = job->arena;

    VALUE_EACH (volume, read_list(&job->decoder, value_get(job->spec, "volumes"))) {
        const char *claim = read_string(&job->decoder, value_get(volume, "volumeClaimName"), NULL);
        struct value *list = member_of(job, pod_spec, "volumes", VALUE_ARRAY);
        struct value *item = value_add_object(arena, list, NULL);

        value_add_string(arena, item, "name", arena_format(arena, "job-volume-%u", list->count));
        if (claim) {
            value_add_string(arena, value_add_object(arena, item, "persistentVolumeClaim"),
                             "claimName", claim);
            continue;
        }
        item = value_add_object(arena, value_add_object(arena, item, "ephemeral"),
                                "volumeClaimTemplate");
        copy_member(job, item, "spec", read_required(&job->decoder, volume, "volumeClaim"));
    }
}

/* The controller hands these down from the Job, unless the template has its own. */
static void inherit_keys(struct lowering *job, const char *path, const struct value *own)
{
    static const char *const keys[] = {"volcano.sh/preemptable", "volcano.sh/cooldown-time"};

    for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
        const struct value *given = value_get(value_at(job->root, path), keys[i]);

        set_default(job, own, keys[i], given ? given->text : NULL);
    }
}

static void complete_template(struct lowering *job, const struct value *task, const char *name)
{
    struct decoder *decoder = &job->decoder;
    const struct value *template =
        read_mapping(decoder, read_required(decoder, task, "template"), NULL);
    const struct value *spec =
        read_mapping(decoder, read_required(decoder, template, "spec"), NULL);

    read_mapping(decoder, value_get(template, "metadata"), NULL);
    read_mapping(decoder, value_at(template, "metadata.labels"), NULL);
    read_mapping(decoder, value_at(template, "metadata.annotations"), NULL);
    read_list(decoder, value_get(spec, "volumes"));
    if (decoder->failed)
        return;

    const struct value *metadata = member_of(job, template, "metadata", VALUE_OBJECT);
    const struct value *labels = member_of(job, metadata, "labels", VALUE_OBJECT);
    const struct value *annotations = member_of(job, metadata, "annotations", VALUE_OBJECT);

    inherit_keys(job, "metadata.annotations", annotations);
    inherit_keys(job, "metadata.labels", labels);
    set_string(job, annotations, "scheduling.k8s.io/group-name", job->group_name);
    set_string(job, annotations, "volcano.sh/task-spec", name);
    set_string(job, labels, "volcano.sh/task-spec", name);
    set_string(job, labels, "volcano.sh/job-name", job->metadata.name);
    set_string(job, labels, "volcano.sh/job-namespace", job->metadata.namespace);
    set_string(job, labels, "volcano.sh/queue-name", job->queue);
    set_default(job, spec, "schedulerName",
                read_string(decoder, value_get(job->spec, "schedulerName"), "volcano"));
    set_default(job, spec, "priorityClassName",
                read_string(decoder, value_get(job->spec, "priorityClassName"), NULL));
    add_volumes(job, spec);
}

static void add_task_to_group(struct lowering *job, const struct value *task, const char *name)
{
    struct arena *arena = job->arena;
    const struct value *partitions = value_get(task, "partitionPolicy");
    int64_t replicas = read_count(job, value_get(task, "replicas"), 0);
    int64_t in_partitions = (int64_t)read_count(job, value_get(partitions, "minPartitions"), 0) *
                            read_count(job, value_get(partitions, "partitionSize"), 0);
    int64_t minimum =
        read_count(job, value_get(task, "minAvailable"), in_partitions ? in_partitions : replicas);
    struct value *minimums = member_of(job, job->group_spec, "minTaskMember", VALUE_OBJECT);

    if (value_get(minimums, name))
        value_fail(task, decoder_fault(&job->decoder), "there are two tasks called \"%.80s\"",
                   name);
    if (minimum > replicas)
        value_fail(task, decoder_fault(&job->decoder), "its minimum must not exceed its replicas");
    value_add_integer(arena, minimums, name, minimum);
    job->task_minimums += minimum;
    if (!partitions)
        return;

    struct value *policy = value_add_object(
        arena, member_of(job, job->group_spec, "subGroupPolicy", VALUE_ARRAY), NULL);

    value_add_string(arena, policy, "name", name);
    copy_member(job, policy, "subGroupSize", value_get(partitions, "partitionSize"));
    copy_member(job, policy, "minSubGroups", value_get(partitions, "minPartitions"));
    copy_member(job, policy, "networkTopology", value_get(partitions, "networkTopology"));
}

/* Why the controller makes no pods for the task now, or NULL. */
static const char *why_idle(const struct lowering *job, const struct value *task)
{
    const char *phase = value_text_at(job->root, "status.state.phase");

    if (string_equal(phase, "Running"))
        return NULL;
    if (phase && *phase && !string_equal(phase, "Pending") && !string_equal(phase, "Restarting"))
        return "no longer running";
    return count_of(value_at(task, "dependsOn.name")) ? "waiting for another task" : NULL;
}

static struct workload *read_task(struct lowering *job, const struct value *task, size_t index,
                                  struct priority_classes *classes)
{
    read_mapping(&job->decoder, task,
                 NAMES("name", "replicas", "minAvailable", "template", "policies", "topologyPolicy",
                       "maxRetry", "dependsOn", "partitionPolicy"));

    const char *name = task_name(job, task, index);

    complete_template(job, task, name);
    add_task_to_group(job, task, name);
    if (job->decoder.failed)
        return NULL;

    struct workload *workload = workload_decode_part(
        &job_kind, job->root, name, value_get(task, "template"), classes, job->decoder.error);

    if (workload) {
        workload->replicas = read_count(job, value_get(task, "replicas"), 0);
        workload->index_label = "volcano.sh/task-index";
        workload->idle = workload->idle ? workload->idle : why_idle(job, task);
    }
    return workload;
}

static const struct value *begin_group(struct lowering *job)
{
    struct arena *arena = job->arena;
    struct value *group = value_create(arena, VALUE_OBJECT, NULL);
    struct value *metadata = value_add_object(arena, group, "metadata");
    const char *uid = value_text_at(job->root, "metadata.uid");

    job->queue = read_string(&job->decoder, value_get(job->spec, "queue"), "default");
    job->group_name = uid ? arena_format(arena, "%s-%s", job->metadata.name, uid)
                          : arena_copy(arena, job->metadata.name);
    group->line = job->root->line;
    value_add_string(arena, group, "apiVersion", "scheduling.volcano.sh/v1beta1");
    value_add_string(arena, group, "kind", "PodGroup");
    value_add_string(arena, metadata, "name", job->group_name);
    value_add_string(arena, metadata, "namespace", job->metadata.namespace);
    copy_member(job, metadata, "creationTimestamp",
                value_at(job->root, "metadata.creationTimestamp"));
    copy_member(job, metadata, "annotations", value_at(job->root, "metadata.annotations"));
    job->group_spec = value_add_object(arena, group, "spec");
    value_add_string(arena, job->group_spec, "queue", job->queue);
    copy_member(job, job->group_spec, "priorityClassName",
                value_get(job->spec, "priorityClassName"));
    copy_member(job, job->group_spec, "networkTopology", value_get(job->spec, "networkTopology"));
    return group;
}

static bool read_job(struct lowering *job, struct volcano_job *result,
                     struct priority_classes *classes)
{
    struct decoder *decoder = &job->decoder;
    const struct value *tasks = read_list(decoder, read_required(decoder, job->spec, "tasks"));
    const struct value *available = value_get(job->spec, "minAvailable");
    int64_t minimum = read_count(job, available, 0);
    int64_t replicas = 0;

    if (tasks && !tasks->count)
        value_fail(tasks, decoder_fault(decoder), "needs at least one task");
    if (decoder->failed)
        return false;
    result->pod_group = begin_group(job);
    VALUE_EACH (task, tasks) {
        struct workload *workload = read_task(job, task, result->tasks.count, classes);

        if (!workload)
            return false;
        vector_push(&result->tasks, workload);
        replicas += workload->replicas;
    }
    if (minimum > replicas)
        return value_fail(available, decoder->error, "must not exceed the tasks' replicas");
    value_add_integer(job->arena, job->group_spec, "minMember",
                      minimum ? minimum : job->task_minimums);
    return true;
}

bool volcano_job_decode(struct volcano_job *job, const struct value *object,
                        struct priority_classes *classes, struct error *error)
{
    struct lowering lowering = {.arena = &job->arena, .root = value_copy(&job->arena, object)};
    struct decoder *decoder = &lowering.decoder;

    decoder_init(decoder, lowering.root, true, error);
    /* A generated name must be made once, not for each task. */
    if (read_metadata(decoder, lowering.root, true, NULL, &lowering.metadata))
        set_default(&lowering, value_get(lowering.root, "metadata"), "name",
                    lowering.metadata.name);
    lowering.spec =
        read_mapping(decoder, read_required(decoder, lowering.root, "spec"), job_kind.spec_fields);

    bool ok = read_job(&lowering, job, classes);

    arena_free(&lowering.metadata.arena);
    return ok;
}

void volcano_job_free(struct volcano_job *job)
{
    VECTOR_EACH (task, &job->tasks)
        workload_free(*task);
    vector_free(&job->tasks);
    arena_free(&job->arena);
}
