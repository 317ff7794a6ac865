/* Nodes, and the holds on them. */
#include "serve/api/handlers.h"
#include "serve/api/list.h"
#include "serve/api/query.h"

static void write_node_members(struct json_writer *json, const struct node_view *view)
{
    json_string(json, "name", view->node->object.name);
    api_write_resources(json, "allocatable", &view->node->allocatable);
    api_write_resources(json, "used", &view->used);
    api_write_resources(json, "held", &view->held);
    json_integer(json, "pods", (int64_t)view->pods);
    json_bool(json, "unschedulable", view->node->unschedulable);
    json_bool(json, "reserved", view->reserved);
}

/* In place of a filter it has the key to group by, or NULL. */
static size_t write_nodes(struct json_writer *json, const struct engine *engine, const void *label,
                          struct page *page, struct arena *arena)
{
    struct node_views nodes;

    engine_page_nodes(engine, page, arena, &nodes);
    VECTOR_EACH (view, &nodes) {
        json_begin_object(json, NULL);
        write_node_members(json, view);
        if (label)
            json_string(json, "group", labels_get(&view->node->labels, label));
        json_end_object(json);
    }
    return nodes.count;
}

void api_nodes(const struct website *site, const struct request *request, struct http_reply *reply)
{
    static const char *const known[] = {"label", "limit", "cursor", NULL};
    atom label = arena_atom(&reply->arena, query_text(request, "label"));

    if (query_check_names(request, known, reply))
        list_serve(site, request, reply, (struct list_source){write_nodes, .filter = label});
}

static void write_devices(struct json_writer *json, const struct node_view *view)
{
    json_begin_array(json, "gpus");
    for (size_t i = 0; i < view->node->devices.count; i++) {
        const struct device *device = &view->node->devices.items[i];

        json_begin_object(json, NULL);
        json_string(json, "id", device->id);
        json_string(json, "model", device->model);
        json_bool(json, "healthy", device->healthy);
        json_integer(json, "memory", device->memory);
        json_integer(json, "usedMemory", view->devices[i].memory);
        json_integer(json, "usedCores", view->devices[i].compute * 100 / WHOLE_DEVICE);
        json_integer(json, "slots", device->slots);
        json_integer(json, "usedSlots", view->devices[i].users);
        json_end_object(json);
    }
    json_end_array(json);
}

void api_node(const struct website *site, const struct request *request, struct http_reply *reply)
{
    const char *name = request_parameter(request, "name");
    struct node_view view;

    if (!engine_view_node(site->engine, name, &reply->arena, &view)) {
        reply_error(reply, 404, "there is no node %s", name);
        return;
    }

    struct json_writer json = api_begin(reply);

    write_node_members(&json, &view);
    json_begin_object(&json, "labels");
    VECTOR_EACH (label, &view.node->labels)
        json_string(&json, label->key, label->value);
    json_end_object(&json);
    write_devices(&json, &view);
    api_write_node_pods(&json, "podList", site->engine, name, &reply->arena);
    api_end(&json);
}

static void write_hold(struct json_writer *json, const struct hold_view *hold)
{
    json_begin_object(json, NULL);
    json_string(json, "kind", hold->kind);
    json_string(json, "holder", hold->holder);
    api_write_id(json, "job", hold->job);
    json_string(json, "queue", hold->queue);
    json_begin_array(json, "nodes");
    VECTOR_EACH (node, &hold->nodes)
        json_string(json, NULL, *node);
    json_end_array(json);
    json_integer(json, "nodeCount", (int64_t)hold->node_count);
    api_write_resources(json, "resources", &hold->resources);
    api_write_time(json, "expires", hold->expires);
    json_end_object(json);
}

static size_t write_holds(struct json_writer *json, const struct engine *engine, const void *filter,
                          struct page *page, struct arena *arena)
{
    struct hold_views holds;

    (void)filter;
    engine_page_holds(engine, page, arena, &holds);
    VECTOR_EACH (hold, &holds)
        write_hold(json, hold);
    return holds.count;
}

void api_holds(const struct website *site, const struct request *request, struct http_reply *reply)
{
    static const char *const known[] = {"limit", "cursor", NULL};

    if (query_check_names(request, known, reply))
        list_serve(site, request, reply, (struct list_source){.write = write_holds});
}
