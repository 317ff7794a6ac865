#include "engine/happenings.h"

void engine_set_chronicler(struct engine *engine, struct chronicler chronicler)
{
    engine->chronicler = chronicler;
}

static void tell(const struct engine *engine, struct happening happening, const struct job *job)
{
    happening.time = engine->now;
    if (job) {
        happening.namespace = job->key.namespace;
        happening.job = job->number;
        happening.job_name = job->name;
        happening.is_application = job->key.application != NULL;
        happening.queue = job->rejected || !job->queue ? NULL : job->queue->path;
        happening.user = job->submitter.user;
    }
    engine->chronicler.tell(engine->chronicler.context, &happening);
}

static void introduce(const struct engine *engine, struct job *job)
{
    if (job->told_added)
        return;
    job->told_added = true;
    tell(engine, (struct happening){.kind = HAPPENED_JOB_ADDED}, job);
    if (job->rejected)
        tell(engine, (struct happening){HAPPENED_JOB_REJECTED, .message = job->refusal}, job);
}

static void tell_of_pod_at(struct engine *engine, enum happening_kind kind, const struct task *task,
                           const char *node, const char *message)
{
    if (!engine->chronicler.tell || !task || !task->job)
        return;

    struct job *job = task->job;
    const struct happening happening = {
        .kind = kind,
        .pod_name = task->pod->object.name,
        .pod_uid = task->pod->object.uid,
        .node = node,
        .message = message,
        .resources = task->pod->shape->request,
    };

    introduce(engine, job);
    tell(engine, happening, job);
    if (kind == HAPPENED_POD_PLACED && !job->told_started) {
        job->told_started = true;
        tell(engine, (struct happening){.kind = HAPPENED_JOB_STARTED}, job);
    }
}

void tell_of_pod(struct engine *engine, enum happening_kind kind, const struct task *task,
                 const char *message)
{
    const struct site *site = task->allocation.site;

    tell_of_pod_at(engine, kind, task, site ? site->name : NULL, message);
}

void tell_of_leaving(struct engine *engine, const struct task *task)
{
    /* These have been told of. A gang keeps the task of a member that has finished. */
    if (!pod_finished(task->pod) && !task->evicting && !task->failing)
        tell_of_pod(engine, task->allocation.site ? HAPPENED_POD_ENDED : HAPPENED_POD_WITHDRAWN,
                    task, NULL);
}

void tell_of_job_end(struct engine *engine, const struct job *job)
{
    if (engine->chronicler.tell && job->told_added)
        tell(engine, (struct happening){.kind = HAPPENED_JOB_ENDED}, job);
}

static void tell_node(const struct engine *engine, enum happening_kind kind,
                      const struct node *node)
{
    tell(engine,
         (struct happening){kind, .node = node->object.name, .resources = node->allocatable}, NULL);
}

void tell_of_node(struct engine *engine, const struct node *before, const struct node *after)
{
    if (!engine->chronicler.tell)
        return;
    if (!after) {
        tell_node(engine, HAPPENED_NODE_REMOVED, before);
        return;
    }
    if (!before)
        tell_node(engine, HAPPENED_NODE_ADDED, after);
    else if (!resources_equal(&before->allocatable, &after->allocatable))
        tell_node(engine, HAPPENED_NODE_RESIZED, after);
    if (after->unschedulable != (before && before->unschedulable))
        tell_node(engine, after->unschedulable ? HAPPENED_NODE_CORDONED : HAPPENED_NODE_UNCORDONED,
                  after);
}

static void tell_of_incident(struct engine *engine, const struct incident *incident)
{
    const struct task *task = task_find(engine, incident->pod_uid);
    const struct happening happening = {
        .kind = incident->kind == INCIDENT_RESERVED ? HAPPENED_RESERVED : HAPPENED_UNRESERVED,
        .namespace = incident->namespace,
        .pod_name = incident->pod_name,
        .pod_uid = incident->pod_uid,
        .node = incident->node,
        .message = incident->message,
    };

    if (incident->kind == INCIDENT_RESERVED || incident->kind == INCIDENT_UNRESERVED)
        tell(engine, happening, task ? task->job : NULL);
}

static void tell_of_effect(struct engine *engine, const struct effect *effect)
{
    static const struct {
        enum effect_type type;
        enum happening_kind kind;
    } of_pods[] = {
        {EFFECT_BIND, HAPPENED_POD_PLACED},
        {EFFECT_WAITING, HAPPENED_POD_WAITING},
        {EFFECT_EVICT, HAPPENED_POD_EVICTED},
        {EFFECT_FAIL, HAPPENED_POD_FAILED},
    };

    if (effect->type == EFFECT_INCIDENT)
        tell_of_incident(engine, effect->incident);
    for (size_t i = 0; i < ARRAY_LEN(of_pods); i++) {
        if (effect->type == of_pods[i].type)
            tell_of_pod_at(engine, of_pods[i].kind, task_find(engine, effect->pod->object.uid),
                           effect->node, effect->message);
    }
}

void tell_of_effects(struct engine *engine, const struct effects *effects, size_t first)
{
    for (size_t i = first; engine->chronicler.tell && i < effects->list.count; i++)
        tell_of_effect(engine, &effects->list.items[i]);
}
