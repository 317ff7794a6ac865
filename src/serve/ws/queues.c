/* The queue tree. It is pictured at once, and written one queue to a step. */
#include "codec/time.h"
#include "serve/ws/parts.h"

struct queue_walk {
    const char *key;
    const char *path;
    bool subtree;
    struct queue_views queues; /* these two are in the reply's arena */
    struct resources capacity;
    size_t top;
    size_t next;
};

static bool has_children(const struct queue_views *queues, size_t index)
{
    return index + 1 < queues->count && queues->items[index + 1].depth > queues->items[index].depth;
}

static void write_child_names(struct json_writer *json, const struct queue_views *queues,
                              size_t index)
{
    size_t depth = queues->items[index].depth;

    if (!has_children(queues, index))
        return;
    json_begin_array(json, "childNames");
    for (size_t i = index + 1; i < queues->count && queues->items[i].depth > depth; i++) {
        if (queues->items[i].depth == depth + 1)
            json_string(json, NULL, queues->items[i].path);
    }
    json_end_array(json);
}

static void write_settings(struct answer *answer, const struct queue_settings *settings)
{
    const struct preemption_policy *preemption = &engine_policy(answer->site->engine)->preemption;
    const struct value *properties = ws_properties(settings, &answer->scratch);
    millis delay = settings->preemption_delay ? settings->preemption_delay : preemption->delay;
    struct json_writer *json = &answer->json;
    char buffer[TIME_TEXT_SIZE];

    if (properties->count)
        json_value(json, "properties", properties);
    ws_resources(json, "guaranteedResource", &settings->guaranteed);
    ws_integer(json, "maxRunningApps", settings->max_jobs);
    json_string(json, "sortingPolicy", settings->job_order == JOBS_FAIR ? "fair" : "fifo");
    json_bool(json, "prioritySorting", !settings->share_before_priority);
    json_bool(json, "preemptionEnabled", !settings->unreclaimable);
    json_bool(json, "isPreemptionFence", settings->preemption_fence);
    json_string(json, "preemptionDelay", duration_format(delay, buffer));
    json_bool(json, "isPriorityFence", settings->priority_fence);
    ws_integer(json, "priorityOffset", settings->priority_offset);
}

static void begin_queue(struct answer *answer, const struct queue_walk *walk, size_t index)
{
    struct json_writer *json = &answer->json;
    const struct queue_view *queue = &walk->queues.items[index];
    const struct queue_settings *settings = queue->settings;
    const struct resources *maximum = queue->parent ? &settings->maximum : &walk->capacity;
    const char *status = settings->closed ? "Stopped" : "Active";

    json_begin_object(json, index == walk->top ? walk->key : NULL);
    json_string(json, "queuename", queue->path);
    json_string(json, "status", queue->is_draining ? "Draining" : status);
    json_string(json, "partition", WS_PARTITION);
    ws_string(json, "parent", queue->parent);
    json_bool(json, "isLeaf", queue->is_leaf);
    json_bool(json, "isManaged", !queue->is_dynamic);
    ws_resources(json, "maxResource", maximum);
    ws_resources(json, "allocatedResource", &queue->used);
    ws_resources(json, "pendingResource", &queue->pending);
    ws_remainder(json, "headroom", &queue->used, maximum);
    ws_percentages(json, "absUsedCapacity", &queue->used, maximum);
    ws_integer(json, "runningApps", (int64_t)queue->running_jobs);
    write_settings(answer, settings);
    write_child_names(json, &walk->queues, index);
}

/* False if the queue has gone since the request was checked. */
static bool take_picture(struct answer *answer, struct queue_walk *walk)
{
    struct arena *arena = &answer->reply->arena;
    struct cluster_view cluster;
    bool found = false;

    engine_view_cluster(answer->site->engine, arena, &cluster);
    engine_view_queues(answer->site->engine, arena, &walk->queues);
    walk->capacity = cluster.capacity;
    VECTOR_EACH (queue, &walk->queues) {
        struct queue_settings *copy = arena_new(arena, struct queue_settings);

        *copy = queue_settings_copy(arena, queue->settings);
        queue->settings = copy;
        if (string_equal(queue->path, walk->path)) {
            walk->next = walk->top = (size_t)(queue - walk->queues.items);
            found = true;
        }
    }
    return found;
}

static bool write_next_queue(struct answer *answer, void *state)
{
    struct queue_walk *walk = state;
    const struct queue_views *queues = &walk->queues;

    if (!queues->count && !take_picture(answer, walk)) {
        ws_error(answer->reply, 404, "Queue not found");
        return true;
    }

    size_t index = walk->next++;
    size_t top_depth = queues->items[walk->top].depth;
    size_t next_depth = walk->next < queues->count ? queues->items[walk->next].depth : 0;

    begin_queue(answer, walk, index);
    if (walk->subtree && has_children(queues, index)) {
        json_begin_array(&answer->json, "children");
        return false;
    }
    json_end_object(&answer->json);
    for (size_t depth = queues->items[index].depth; depth > MAX(next_depth, top_depth); depth--) {
        json_end_array(&answer->json);
        json_end_object(&answer->json);
    }
    return !walk->subtree || next_depth <= top_depth;
}

void ws_add_queue_tree(struct answer *answer, const char *key)
{
    *ANSWER_ADD(answer, write_next_queue, struct queue_walk) =
        (struct queue_walk){.key = key, .path = ROOT_QUEUE, .subtree = true};
}

void ws_serve_queues(const struct website *site, const struct request *request,
                     struct http_reply *reply)
{
    if (ws_check_partition(request, reply))
        ws_add_queue_tree(answer_begin(site, reply), NULL);
}

void ws_serve_queue(const struct website *site, const struct request *request,
                    struct http_reply *reply)
{
    const char *path = ws_requested_queue(site, request, reply);

    if (path)
        *ANSWER_ADD(answer_begin(site, reply), write_next_queue, struct queue_walk) =
            (struct queue_walk){.path = path, .subtree = request_query(request, "subtree") != NULL};
}
