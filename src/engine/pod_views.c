/* Read-only pictures of pods. */
#include "engine/paging.h"

static enum pod_view_state state_of(const struct task *task)
{
    if (task->allocation.site)
        return POD_STATE_BOUND;
    return task->wait.shape ? POD_STATE_WAITING : POD_STATE_OTHER;
}

static bool pod_passes(const void *item, const void *criteria)
{
    const struct task *task = item;
    const struct pod_filter *filter = criteria;

    return (!filter->state || filter->state == state_of(task)) &&
           (!filter->job || (task->job && task->job->number == filter->job));
}

static struct pod_view view_pod(const struct task *task, struct arena *arena)
{
    const struct job *job = task->job;
    const struct site *site = task->allocation.site;

    return (struct pod_view){
        .pod = task->pod,
        .state = state_of(task),
        .node = site ? arena_retain(arena, site->name) : NULL,
        .nominated = arena_retain(arena, task->nominated),
        .placed_at = site ? task->placed_at : 0,
        .job = job ? job->number : 0,
        .job_name = job ? arena_retain(arena, job->name) : NULL,
        .queue = job && !job->rejected ? arena_retain(arena, job->queue->path) : NULL,
        .wait = view_task_wait(task, arena),
    };
}

static size_t count_in_state(enum pod_view_state state, size_t all, size_t waiting, size_t bound)
{
    const size_t counts[] = {
        [POD_STATE_ANY] = all,
        [POD_STATE_WAITING] = waiting,
        [POD_STATE_BOUND] = bound,
        [POD_STATE_OTHER] = all - waiting - bound,
    };

    return counts[state];
}

static int compare_numbers(const void *a, const void *b)
{
    uint64_t first = ((const struct roll_entry *)a)->number;
    uint64_t second = ((const struct roll_entry *)b)->number;

    return COMPARE(first, second);
}

/* A node's own list is reordered by every trial of an eviction, so it can't carry a cursor. */
static struct picks pick_on_node(const struct engine *engine, const struct pod_filter *filter,
                                 struct page *page, struct arena *arena)
{
    const struct site *site = cluster_find_site(&engine->world.cluster, filter->node);
    const struct list *allocations = site ? &site->allocations : &(const struct list){0};
    struct roll roll = {0};

    LIST_EACH (allocation, allocations, struct allocation, on_site) {
        struct task *task = allocation_task(allocation);

        if (pod_passes(task, filter))
            vector_push(&roll.entries, (struct roll_entry){task->number, task});
    }
    vector_sort(&roll.entries, compare_numbers);
    page->total = roll.count = roll.entries.count;

    struct picks picks = page_pick(page, &roll, NULL, NULL, arena);

    vector_free(&roll.entries);
    return picks;
}

static struct picks pick_pods(const struct engine *engine, const struct pod_filter *filter,
                              struct page *page, struct arena *arena)
{
    const struct job *job = roll_get(&engine->jobs.roll, filter->job);

    if (filter->node)
        return pick_on_node(engine, filter, page, arena);
    if (job)
        page->total = count_in_state(filter->state, job->roll.count, job->backlog.pods,
                                     job->payer.allocations);
    else if (filter->job)
        page->total = 0;
    else
        page->total = count_in_state(filter->state, engine->task_roll.count, engine->waiting.count,
                                     engine->world.cluster.allocation_count);
    if (!page->total) {
        page->done = true;
        return (struct picks){0};
    }
    return page_pick(page, job ? &job->roll : &engine->task_roll, pod_passes, filter, arena);
}

void engine_page_pods(const struct engine *engine, const struct pod_filter *filter,
                      struct page *page, struct arena *arena, struct pod_views *out)
{
    struct picks picks = pick_pods(engine, filter, page, arena);

    arena_slice(arena, out, picks.count);
    for (size_t i = 0; i < picks.count; i++)
        out->items[i] = view_pod(picks.items[i], arena);
}
