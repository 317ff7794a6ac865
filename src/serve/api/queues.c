/* The queues, in the order of their tree. A cursor is the path of the last that was given. */
#include "serve/api/handlers.h"
#include "serve/api/list.h"
#include "serve/api/query.h"

/* A copy, since sums up the tree must come from one moment. */
struct queue_listing {
    struct queue_views queues;
    size_t next;
    size_t end;
};

static void write_queue(struct json_writer *json, const struct queue_view *queue)
{
    json_begin_object(json, NULL);
    json_string(json, "path", queue->path);
    json_string(json, "name", queue->name);
    json_string(json, "parent", queue->parent);
    json_integer(json, "depth", (int64_t)queue->depth);
    json_bool(json, "leaf", queue->is_leaf);
    json_bool(json, "draining", queue->is_draining);
    api_write_resources(json, "guaranteed", &queue->settings->guaranteed);
    api_write_resources(json, "deserved", &queue->settings->deserved);
    api_write_resources(json, "maximum", &queue->settings->maximum);
    json_integer(json, "weight", MAX(queue->settings->weight, 1));
    api_write_resources(json, "used", &queue->used);
    api_write_resources(json, "pending", &queue->pending);
    json_integer(json, "runningJobs", (int64_t)queue->running_jobs);
    json_integer(json, "waitingPods", (int64_t)queue->waiting_pods);
    json_end_object(json);
}

static bool write_next(struct answer *answer, void *state)
{
    struct queue_listing *listing = state;
    const struct queue_views *queues = &listing->queues;
    struct json_writer *json = &answer->json;
    size_t end = listing->end;

    if (listing->next < end) {
        write_queue(json, &queues->items[listing->next++]);
        return false;
    }
    json_end_array(json);
    json_string(json, "next", end < queues->count ? queues->items[end - 1].path : NULL);
    json_integer(json, "total", (int64_t)queues->count);
    json_end_object(json);
    return true;
}

/* In the tree's order a dot, which ends a name, comes before any character of a name. */
static bool comes_after(const char *path, const char *other)
{
    while (*path && *path == *other) {
        path++;
        other++;
    }
    if (!*path || !*other)
        return *path != '\0';
    if (*path == '.' || *other == '.')
        return *other == '.';
    return (unsigned char)*path > (unsigned char)*other;
}

/* The cursor may be NULL. */
static struct queue_listing copy_page(const struct engine *engine, const char *cursor,
                                      uint64_t limit, struct arena *arena)
{
    struct queue_listing listing = {0};
    struct queue_views *queues = &listing.queues;

    engine_view_queues(engine, arena, queues);
    while (cursor && listing.next < queues->count &&
           !comes_after(queues->items[listing.next].path, cursor))
        listing.next++;
    listing.end = MIN(listing.next + limit, queues->count);
    for (size_t i = listing.next; i < listing.end; i++) {
        struct queue_settings *settings = arena_new(arena, struct queue_settings);

        *settings = queue_settings_copy(arena, queues->items[i].settings);
        queues->items[i].settings = settings;
    }
    return listing;
}

void api_queues(const struct website *site, const struct request *request, struct http_reply *reply)
{
    static const char *const known[] = {"limit", "cursor", NULL};
    const char *cursor = query_text(request, "cursor");
    uint64_t limit = LIST_DEFAULT_LIMIT;

    if (!query_check_names(request, known, reply) ||
        !query_number(request, "limit", LIST_HIGHEST_LIMIT, &limit, reply))
        return;
    if (cursor && !string_starts_with(cursor, ROOT_QUEUE)) {
        reply_error(reply, 400, "cursor must be one that berth gave, not \"%s\"", cursor);
        return;
    }

    struct answer *answer = list_begin(site, reply);

    *ANSWER_ADD(answer, write_next, struct queue_listing) =
        copy_page(site->engine, cursor, limit, &reply->arena);
}
