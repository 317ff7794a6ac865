#include "engine/state.h"

static bool waited_longer(const struct heap_entry *first, const struct heap_entry *second)
{
    const struct wait_entry *a = CONTAINER_OF(first, struct wait_entry, entry);
    const struct wait_entry *b = CONTAINER_OF(second, struct wait_entry, entry);

    if (a->gated != b->gated)
        return b->gated;
    return a->since != b->since ? a->since < b->since : a->sequence < b->sequence;
}

static void enlist(struct waitlist *waiting, struct wait_entry *wait, const struct task *task)
{
    *wait = (struct wait_entry){.since = task->unit.waiting_since,
                                .sequence = task->unit.sequence,
                                .gated = task->pod->gates != NULL};
    waiting->stragglers.before = waited_longer;
    waitlist_add(waiting, &wait->entry);
}

static void delist(struct waitlist *waiting, struct wait_entry *wait)
{
    waitlist_remove(waiting, &wait->entry);
    if (!waiting->count)
        waitlist_free(waiting);
}

/* The sign is 1 or -1. */
static void count_pods(struct backlog *backlog, size_t pods, int sign)
{
    backlog->pods = sign > 0 ? backlog->pods + pods : backlog->pods - pods;
    if (!backlog->pods)
        tally_free(&backlog->pending);
}

static void charge_pod(struct backlog *backlog, const struct shape *shape, int sign)
{
    if (!backlog)
        return;
    tally_add(&backlog->pending, &shape->request, sign);
    count_pods(backlog, 1, sign);
}

static void charge_queue(const struct job *job, int sign)
{
    if (!job->queue_backlog)
        return;
    tally_add_tally(&job->queue_backlog->pending, &job->backlog.pending, sign);
    count_pods(job->queue_backlog, job->backlog.pods, sign);
}

void backlog_leave(struct engine *engine, struct task *task)
{
    struct counted_wait *wait = &task->wait;

    if (!wait->shape)
        return;
    charge_pod(&task->job->backlog, wait->shape, -1);
    charge_pod(task->job->queue_backlog, wait->shape, -1);
    delist(&task->job->waiting, &wait->in_job);
    delist(&engine->waiting, &wait->in_engine);
    wait->shape = NULL;
}

void backlog_note(struct engine *engine, struct task *task)
{
    struct counted_wait *wait = &task->wait;
    const struct shape *shape = task_waits(task) ? task->pod->shape : NULL;

    if (!task->job)
        return;
    if (shape == wait->shape && wait->in_job.gated == (task->pod->gates != NULL))
        return;
    backlog_leave(engine, task);
    if (!shape)
        return;
    wait->shape = shape;
    charge_pod(&task->job->backlog, shape, 1);
    charge_pod(task->job->queue_backlog, shape, 1);
    enlist(&task->job->waiting, &wait->in_job, task);
    enlist(&engine->waiting, &wait->in_engine, task);
}

void backlog_follow_queue(struct job *job)
{
    charge_queue(job, -1);
    job->queue_backlog = job->queue && !job->rejected ? &job->queue->backlog : NULL;
    charge_queue(job, 1);
}

const struct task *backlog_oldest_of_job(const struct job *job)
{
    const struct heap_entry *top = waitlist_first(&job->waiting);

    return top ? CONTAINER_OF(top, struct task, wait.in_job.entry) : NULL;
}

const struct task *backlog_oldest(const struct engine *engine)
{
    const struct heap_entry *top = waitlist_first(&engine->waiting);

    return top ? CONTAINER_OF(top, struct task, wait.in_engine.entry) : NULL;
}

static bool job_is_counted_right(const struct job *job)
{
    struct backlog expected = {0};
    bool sound = job->roll.count == job->tasks.count;

    LIST_EACH (task, &job->tasks, struct task, in_job) {
        if (task_waits(task))
            charge_pod(&expected, task->pod->shape, 1);
        sound &= task->wait.shape == (task_waits(task) ? task->pod->shape : NULL);
    }
    sound &= expected.pods == job->backlog.pods &&
             tallies_equal(&expected.pending, &job->backlog.pending);
    tally_free(&expected.pending);
    return sound;
}

bool backlog_audit(const struct engine *engine, struct error *error)
{
    size_t in_jobs = 0;
    size_t rejected = 0;
    size_t in_queues = 0;

    LIST_EACH (job, &engine->jobs.all, struct job, link) {
        if (!job_is_counted_right(job))
            return error_set(error, "a job in %s miscounts its waiting pods", job->queue->path);
        in_jobs += job->backlog.pods;
        rejected += job->rejected ? job->backlog.pods : 0;
    }
    LIST_EACH (queue, &engine->queues.all, struct queue, link)
        in_queues += queue->backlog.pods;
    if (in_jobs != engine->waiting.count || in_jobs != in_queues + rejected)
        return error_set(error, "the queues miscount the %zu pods that wait", in_jobs);
    return true;
}
