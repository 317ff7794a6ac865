#include "engine/happenings.h"
#include "engine/profiles.h"
#include "engine/queue_rules.h"
#include "engine/quota.h"

#define COMPLETING_TIME SECONDS(30)

static void take_in(struct engine *engine, struct job *job, struct task *task)
{
    job->created = MIN(job->created, task->unit.created);
    job->sequence = MIN(job->sequence, task->unit.sequence);
    task->job = job;
    task->allocation.payer = &job->payer;
    list_append(&job->tasks, &task->in_job);
    task->number_in_job = roll_add(&job->roll, task);
    backlog_note(engine, task);
}

static void let_go(struct engine *engine, struct job *job, struct task *task)
{
    backlog_leave(engine, task);
    roll_remove(&job->roll, task->number_in_job);
    list_remove(&job->tasks, &task->in_job);
}

/* Queues */

void job_leave_quotas(struct job *job)
{
    while (job->payer.shared.count)
        quota_leave(job);
}

static void set_queue(struct engine *engine, struct job *job, struct queue *queue)
{
    struct queue *old = job->queue;

    job_leave_quotas(job);
    order_drop_stakes(&engine->order, &job->stakes);
    job->queue = queue;
    backlog_follow_queue(job);
    if (queue) {
        queue->jobs++;
        queue_take_namespace_quota(
            queue, catalog_get(&engine->world.catalog, OBJECT_NAMESPACE, NULL, job->key.namespace));
        quotas_join(job);
    }
    if (old && old != queue && job->payer.allocations)
        engine->order.usage_stale = true;
    if (old) {
        old->jobs--;
        queue_tree_prune(engine, old);
    }
}

static void retire(struct engine *engine, struct job *job)
{
    if (!job->retired)
        map_remove_bytes(&engine->jobs.by_key, &job->key, sizeof(job->key));
    job->retired = true;
}

static const struct queue *closed_ancestor(const struct queue *queue)
{
    while (queue && !queue->settings.closed)
        queue = queue->parent;
    return queue;
}

/* False if the rules give it none. */
static bool find_queue(struct engine *engine, struct job *job)
{
    bool settled = job->queue && !job->rejected && job->payer.allocations;
    struct queue_choice choice = {0};

    if (!settled || !job->queue->draining)
        choice = queue_rules_choose(engine, job);

    bool chosen = choice.queue != NULL;

    /* Work that runs stays charged where it is, rather than nowhere. */
    if (settled && !choice.queue) {
        text_free(&choice.refusal);
        choice.queue = job->queue;
        if (!job_is_declared(job))
            retire(engine, job);
    }
    if (closed_ancestor(choice.queue)) {
        choice.reason = REASON_QUEUE_CLOSED;
        text_format(&choice.refusal, "queue %s is closed", closed_ancestor(choice.queue)->path);
    }
    free(job->refusal);
    job->refusal = choice.refusal.bytes;
    job->reason = choice.reason;
    job->rejected = !choice.queue;
    set_queue(engine, job, choice.queue ? choice.queue : engine->queues.root);
    return chosen;
}

bool job_is_refused(const struct job *job)
{
    return job->refusal && (job->rejected || !job_is_declared(job) || !job->payer.allocations);
}

/* Lanes know a job's queue, so its units leave them while it moves. */
static void move(struct engine *engine, struct job *job, struct gang *gang)
{
    if (gang)
        gang_stop_waiting(engine, gang);
    LIST_EACH (task, &job->tasks, struct task, in_job)
        task_pause(engine, task);
    quotas_note_release(engine, job);
    find_queue(engine, job);
    LIST_EACH (task, &job->tasks, struct task, in_job)
        task_resume(engine, task);
}

/* Life */

static struct job *ensure_job(struct engine *engine, struct job_key key, atom name)
{
    struct job *job = map_get_bytes(&engine->jobs.by_key, &key, sizeof(key));

    if (job) {
        timer_cancel(&engine->timers, &job->linger);
        return job;
    }
    job = xcalloc(1, sizeof(*job));

    atom held[] = {key.namespace, key.application, key.owner, key.named_queue, key.submitter, name};

    for (size_t i = 0; i < ARRAY_LEN(held); i++)
        arena_retain(&job->arena, held[i]);
    job->key = key;
    job->name = name;
    job->submitter.user = arena_atom(&job->arena, "nobody");
    job->created = NEVER;
    job->sequence = UINT64_MAX;
    map_put_bytes(&engine->jobs.by_key, &job->key, sizeof(key), job);
    list_append(&engine->jobs.all, &job->link);
    job->number = roll_add(&engine->jobs.roll, job);
    return job;
}

static void destroy(struct engine *engine, struct job *job)
{
    tell_of_job_end(engine, job);
    set_queue(engine, job, NULL);
    retire(engine, job);
    list_remove(&engine->jobs.all, &job->link);
    roll_remove(&engine->jobs.roll, job->number);
    timer_cancel(&engine->timers, &job->linger);
    account_free(&job->payer.own);
    vector_free(&job->payer.shared);
    arena_free(&job->arena);
    free(job->refusal);
    free(job);
}

/* Pods that came while it was retired have made another job with its key, which it now joins. */
static void reinstate(struct engine *engine, struct job *job)
{
    struct job *successor = map_get_bytes(&engine->jobs.by_key, &job->key, sizeof(job->key));

    if (!successor) {
        job->retired = false;
        map_put_bytes(&engine->jobs.by_key, &job->key, sizeof(job->key), job);
        return;
    }
    LIST_EACH (task, &job->tasks, struct task, in_job) {
        if (task->allocation.site) {
            payer_charge(&job->payer, &task->pod->shape->request, -1);
            payer_charge(&successor->payer, &task->pod->shape->request, 1);
        }
        let_go(engine, job, task);
        take_in(engine, successor, task);
    }
    destroy(engine, job);
}

void job_find_queue(struct engine *engine, struct job *job)
{
    if (find_queue(engine, job) && job->retired)
        reinstate(engine, job);
}

static void complete(struct engine *engine, struct timer *timer)
{
    destroy(engine, CONTAINER_OF(timer, struct job, linger));
}

static void end_if_unused(struct engine *engine, struct job *job)
{
    if (job->tasks.count || job->gangs)
        return;
    /* A rejected application must be free to come again with another queue or user. */
    if (job->key.application && !job->rejected)
        timer_set(&engine->timers, &job->linger, engine->now + COMPLETING_TIME, complete);
    else
        destroy(engine, job);
}

void jobs_free(struct engine *engine)
{
    LIST_EACH (job, &engine->jobs.all, struct job, link)
        destroy(engine, job);
}

/* Members */

static struct job *job_of_gang(struct engine *engine, struct gang *gang, atom application)
{
    struct job_key key = {.namespace = gang->key.namespace};

    if (gang->job)
        return gang->job;
    if (application == gang->key.name.name)
        key.application = application;
    else
        key.gang = gang;
    gang->job = ensure_job(engine, key, gang->key.name.name);
    gang->job->gangs++;
    return gang->job;
}

static struct job *find_job(struct engine *engine, const struct task *task)
{
    const struct pod *pod = task->pod;
    struct job_key key = {pod->object.namespace, .application = pod->application};

    if (task->gang)
        return job_of_gang(engine, task->gang, pod->application);
    if (!pod->application) {
        key.owner = pod->owner.uid;
        key.named_queue = pod->queue;
        key.submitter = pod->submitter ? pod->submitter->key : NULL;
    }
    if (task->job && memcmp(&task->job->key, &key, sizeof(key)) == 0)
        return task->job;
    return ensure_job(engine, key, pod->application ? pod->application : pod->owner.name);
}

static void describe(struct job *job, const struct pod *pod)
{
    job->described = true;
    if (!job->named_queue)
        job->named_queue = arena_retain(&job->arena, pod->queue);
    if (pod->submitter) {
        job->submitter.user = arena_retain(&job->arena, pod->submitter->user);
        job->submitter.groups = atoms_copy(&job->arena, &pod->submitter->groups);
    }
}

void job_enrol(struct engine *engine, struct task *task)
{
    struct job *job = profiles_choose(engine, task->pod) ? find_job(engine, task) : NULL;

    if (job == task->job)
        return;
    job_withdraw(engine, task);
    if (!job)
        return;
    if (!job->described) {
        describe(job, task->pod);
        move(engine, job, task->gang);
    }
    take_in(engine, job, task);
}

void job_withdraw(struct engine *engine, struct task *task)
{
    struct job *job = task->job;

    if (!job)
        return;
    task_stop_waiting(engine, task, "the pod changed");
    let_go(engine, job, task);
    task->job = NULL;
    task->allocation.payer = NULL;
    end_if_unused(engine, job);
}

void job_follow_gang(struct engine *engine, struct gang *gang)
{
    struct job *job = job_of_gang(engine, gang, NULL);
    atom named = gang->rules ? gang->rules->queue : NULL;

    if (job->queue && (!named || named == job->named_queue))
        return;
    if (named)
        job->named_queue = arena_retain(&job->arena, named);
    move(engine, job, gang);
}

void job_release_gang(struct engine *engine, struct gang *gang)
{
    if (!gang->job)
        return;
    gang->job->gangs--;
    end_if_unused(engine, gang->job);
    gang->job = NULL;
}

millis wait_limit_ends(const struct engine *engine, millis created, const struct gang *gang)
{
    const struct queue_policy *policy = &engine->policy->queues;
    millis limit = gang && gang->rules && gang->rules->wait_limit ? gang->rules->wait_limit
                                                                  : policy->wait_limit;

    return policy->honour_wait_limits && limit ? saturating_add(created, limit) : NEVER;
}
