/* Read-only pictures of the queues. */
#include "engine/state.h"

static int compare_paths(const void *a, const void *b)
{
    return strcmp((*(const struct queue *const *)a)->path, (*(const struct queue *const *)b)->path);
}

struct listing {
    struct arena *arena;
    struct queue_views *out;
};

/* Lists the queue and all below it, and adds what waits in them to *sum. */
static void list_queue(struct listing *listing, const struct queue *queue, size_t depth,
                       struct backlog *sum)
{
    struct queue_view *view = &listing->out->items[listing->out->count++];
    struct backlog backlog = {.pods = queue->backlog.pods};
    const char *last_dot = strrchr(queue->path, '.');
    VECTOR(const struct queue *) children = {0};

    tally_add_tally(&backlog.pending, &queue->backlog.pending, 1);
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
        .parent = queue->parent ? arena_retain(listing->arena, queue->parent->path) : NULL,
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
    struct listing listing = {arena, out};
    struct backlog all = {0};

    arena_slice(arena, out, engine->queues.all.count);
    out->count = 0;
    list_queue(&listing, engine->queues.root, 0, &all);
    tally_free(&all.pending);
}
