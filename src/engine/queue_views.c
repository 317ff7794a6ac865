/* Read-only pictures of the queues and their jobs. */
#include "engine/state.h"

struct backlog {
    struct tally pending;
    size_t pods;
};

static void count_backlog(const struct job *job, struct backlog *backlog)
{
    const struct shape *shape = NULL;
    int64_t run = 0;

    /* A job's pods are mostly alike, so each run of one shape is added at once. */
    LIST_EACH (task, &job->tasks, struct task, in_job) {
        if (!task_waits(task))
            continue;
        if (shape && shape != task->pod->shape) {
            tally_add(&backlog->pending, &shape->request, run);
            run = 0;
        }
        shape = task->pod->shape;
        run++;
        backlog->pods++;
    }
    if (shape)
        tally_add(&backlog->pending, &shape->request, run);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp((*(const struct queue *const *)a)->path, (*(const struct queue *const *)b)->path);
}

struct listing {
    struct arena *arena;
    struct map backlogs; /* by leaf */
    struct queue_views *out;
};

/* Lists the queue and all below it, and adds what waits in them to *sum. */
static void list_queue(struct listing *listing, const struct queue *queue, size_t depth,
                       struct backlog *sum)
{
    struct queue_view *view = &listing->out->items[listing->out->count++];
    const struct backlog *own = map_get(&listing->backlogs, queue);
    struct backlog backlog = own ? *own : (struct backlog){0};
    const char *last_dot = strrchr(queue->path, '.');
    VECTOR(const struct queue *) children = {0};

    LIST_EACH (child, &queue->children, struct queue, in_parent)
        vector_push(&children, child);
    vector_sort(&children, compare_paths);
    VECTOR_EACH (child, &children)
        list_queue(listing, *child, depth + 1, &backlog);
    vector_free(&children);

    *view = (struct queue_view){
        .path = arena_retain(listing->arena, queue->path),
        .name = queue->object_name ? arena_retain(listing->arena, queue->object_name)
                : last_dot         ? last_dot + 1
                                   : queue->path,
        .depth = depth,
        .is_leaf = !queue->is_parent && !queue->children.count,
        .is_dynamic = queue->dynamic,
        .is_draining = queue->draining,
        .settings = &queue->settings,
        .used = tally_to_resources(&queue->quota.account.used, listing->arena),
        .pending = tally_to_resources(&backlog.pending, listing->arena),
        .running_jobs = queue->quota.account.running_jobs,
        .waiting_pods = backlog.pods,
    };
    tally_add_tally(&sum->pending, &backlog.pending, 1);
    sum->pods += backlog.pods;
    tally_free(&backlog.pending);
}

void engine_view_queues(const struct engine *engine, struct arena *arena, struct queue_views *out)
{
    struct listing listing = {arena, .out = out};
    struct backlog all = {0};

    LIST_EACH (job, &engine->jobs.all, struct job, link) {
        struct backlog *backlog = map_get(&listing.backlogs, job->queue);

        if (job->rejected)
            continue;
        if (!backlog) {
            backlog = arena_new(arena, struct backlog);
            map_put(&listing.backlogs, job->queue, backlog);
        }
        count_backlog(job, backlog);
    }
    arena_slice(arena, out, engine->queues.all.count);
    out->count = 0;
    list_queue(&listing, engine->queues.root, 0, &all);
    tally_free(&all.pending);
    map_free(&listing.backlogs);
}

static enum job_state state_of(const struct job *job, size_t waiting_pods)
{
    const struct task *first = LIST_FIRST_ITEM(&job->tasks, struct task, in_job);

    if (job->payer.allocations)
        return JOB_RUNNING;
    if (job->rejected)
        return JOB_REJECTED;
    if (first && first->failing)
        return JOB_FAILED;
    return waiting_pods || (!first && job->gangs) ? JOB_ACCEPTED : JOB_COMPLETING;
}

void engine_view_jobs(const struct engine *engine, struct arena *arena, struct job_views *out)
{
    size_t next = 0;

    arena_slice(arena, out, engine->jobs.all.count);
    LIST_EACH (job, &engine->jobs.all, struct job, link) {
        struct backlog backlog = {0};

        count_backlog(job, &backlog);
        out->items[next++] = (struct job_view){
            .namespace = arena_retain(arena, job->key.namespace),
            .name = arena_retain(arena, job->name),
            .queue = job->rejected ? NULL : arena_retain(arena, job->queue->path),
            .user = arena_retain(arena, job->submitter.user),
            .state = state_of(job, backlog.pods),
            .refusal = job->rejected ? arena_copy(arena, job->refusal) : NULL,
            .created = job->created == NEVER ? 0 : job->created,
            .used = tally_to_resources(&job->payer.own.used, arena),
            .pending = tally_to_resources(&backlog.pending, arena),
            .placed_pods = job->payer.allocations,
            .waiting_pods = backlog.pods,
        };
        tally_free(&backlog.pending);
    }
}
