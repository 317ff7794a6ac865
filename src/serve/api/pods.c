#include "serve/api/handlers.h"
#include "serve/api/list.h"
#include "serve/api/query.h"

static const char *const states[] = {
    [POD_STATE_ANY] = "any",
    [POD_STATE_WAITING] = "waiting",
    [POD_STATE_BOUND] = "bound",
    [POD_STATE_OTHER] = "other",
    NULL,
};

static void write_pod(struct json_writer *json, const struct pod_view *view)
{
    const struct pod *pod = view->pod;

    json_begin_object(json, NULL);
    json_string(json, "namespace", pod->object.namespace);
    json_string(json, "name", pod->object.name);
    json_string(json, "uid", pod->object.uid);
    json_string(json, "state", states[view->state]);
    json_string(json, "node", view->node);
    api_write_id(json, "job", view->job);
    json_string(json, "queue", view->queue);
    json_integer(json, "priority", pod->priority);
    api_write_resources(json, "request", &pod->shape->request);
    api_write_wait(json, &view->wait);
    json_string(json, "nominatedNode", view->nominated);
    json_end_object(json);
}

static size_t write_pods(struct json_writer *json, const struct engine *engine, const void *filter,
                         struct page *page, struct arena *arena)
{
    struct pod_views pods;

    engine_page_pods(engine, filter, page, arena, &pods);
    VECTOR_EACH (pod, &pods)
        write_pod(json, pod);
    return pods.count;
}

void api_write_node_pods(struct json_writer *json, const char *key, const struct engine *engine,
                         const char *node, struct arena *arena)
{
    struct page page = {.limit = LIST_ITEMS_PER_STEP};

    json_begin_object(json, key);
    json_begin_array(json, "items");
    write_pods(json, engine, &(struct pod_filter){.node = node}, &page, arena);
    list_write_end(json, &page);
    json_end_object(json);
}

void api_pods(const struct website *site, const struct request *request, struct http_reply *reply)
{
    static const char *const known[] = {"job", "node", "state", "limit", "cursor", NULL};
    struct pod_filter *filter = arena_new(&reply->arena, struct pod_filter);
    int state = POD_STATE_ANY;

    if (!query_check_names(request, known, reply) ||
        !query_number(request, "job", INT64_MAX, &filter->job, reply) ||
        !query_choice(request, "state", states, &state, reply))
        return;
    filter->node = query_text(request, "node");
    filter->state = (enum pod_view_state)state;
    list_serve(site, request, reply, (struct list_source){write_pods, .filter = filter});
}
