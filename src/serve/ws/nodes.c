/* Nodes, and how full they are. As in YuniKorn, other schedulers' pods are "occupied". */
#include "base/list.h"
#include "serve/ws/parts.h"

enum {
    NODES_IN_A_STEP = 8,
    BUCKETS = 10,
};

struct residents {
    struct pod_views pods;
    struct resources allocated;
    struct resources occupied;
};

static struct residents find_residents(struct answer *answer, const struct node *node)
{
    struct residents residents = {0};

    engine_page_pods(answer->site->engine, &(struct pod_filter){.node = node->object.name},
                     &(struct page){.limit = SIZE_MAX}, &answer->scratch, &residents.pods);
    VECTOR_EACH (view, &residents.pods)
        ws_accumulate(view->job ? &residents.allocated : &residents.occupied, &answer->scratch,
                      &view->pod->shape->request);
    return residents;
}

static void write_allocations(struct answer *answer, const struct residents *residents, bool ours)
{
    if (!(ours ? residents->allocated : residents->occupied).count)
        return;
    json_begin_array(&answer->json, ours ? "allocations" : "foreignAllocations");
    VECTOR_EACH (view, &residents->pods) {
        if ((view->job != 0) == ours)
            ws_write_allocation(answer, view);
    }
    json_end_array(&answer->json);
}

static void write_node(struct answer *answer, const struct node_view *view)
{
    struct json_writer *json = &answer->json;
    const struct node *node = view->node;
    struct residents residents = find_residents(answer, node);

    json_begin_object(json, NULL);
    json_string(json, "nodeID", node->object.name);
    json_string(json, "hostName", node->object.name);
    json_string(json, "rackName", "/rack-default");
    json_begin_object(json, "attributes");
    VECTOR_EACH (label, &node->labels)
        json_string(json, label->key, label->value);
    json_end_object(json);
    ws_resources(json, "capacity", &node->allocatable);
    ws_resources(json, "allocated", &residents.allocated);
    ws_resources(json, "occupied", &residents.occupied);
    ws_remainder(json, "available", &view->used, &node->allocatable);
    ws_percentages(json, "utilized", &residents.allocated, &node->allocatable);
    write_allocations(answer, &residents, true);
    write_allocations(answer, &residents, false);
    json_bool(json, "schedulable", !node->unschedulable);
    json_bool(json, "isReserved", view->reserved);
    json_end_object(json);
}

static bool write_nodes(struct answer *answer, void *state)
{
    struct page *page = state;
    struct node_views nodes;

    engine_page_nodes(answer->site->engine, page, &answer->scratch, &nodes);
    VECTOR_EACH (node, &nodes)
        write_node(answer, node);
    return page->done;
}

void ws_add_nodes(struct answer *answer, const char *key)
{
    answer_begin_array(answer, key);
    ANSWER_ADD(answer, write_nodes, struct page)->limit = NODES_IN_A_STEP;
    answer_end_array(answer);
}

void ws_serve_nodes(const struct website *site, const struct request *request,
                    struct http_reply *reply)
{
    if (ws_check_partition(request, reply))
        ws_add_nodes(answer_begin(site, reply), NULL);
}

void ws_serve_node(const struct website *site, const struct request *request,
                   struct http_reply *reply)
{
    struct node_view node;

    if (!ws_check_partition(request, reply))
        return;
    if (engine_view_node(site->engine, request_parameter(request, "node"), &reply->arena, &node))
        write_node(answer_begin(site, reply), &node);
    else
        ws_error(reply, 404, "Node not found");
}

/* Utilizations. All of it is in the reply's arena. */

struct bucket_entry {
    struct link link;
    const char *node;
};

struct spread {
    struct link link;
    atom resource;
    struct list buckets[BUCKETS];
};

struct survey {
    struct page page;
    struct list spreads;
};

static struct spread *spread_of(struct survey *survey, struct arena *arena, atom resource)
{
    LIST_EACH (known, &survey->spreads, struct spread, link) {
        if (known->resource == resource)
            return known;
    }

    struct spread *spread = arena_new(arena, struct spread);

    spread->resource = arena_retain(arena, resource);
    list_append(&survey->spreads, &spread->link);
    return spread;
}

static void survey_node(struct answer *answer, struct survey *survey, const struct node *node)
{
    struct arena *arena = &answer->reply->arena;
    struct residents residents = find_residents(answer, node);
    const char *name = arena_copy(arena, node->object.name);

    VECTOR_EACH (amount, &node->allocatable) {
        int64_t percent =
            ws_percentage(resources_get(&residents.allocated, amount->name), amount->value);
        /* A bucket has its upper bound, and the first has 0 too. */
        int64_t bucket = MIN((percent - 1) / 10, (int64_t)BUCKETS - 1);
        struct bucket_entry *entry = arena_new(arena, struct bucket_entry);

        entry->node = name;
        list_append(&spread_of(survey, arena, amount->name)->buckets[bucket], &entry->link);
    }
}

static void write_bucket(struct answer *answer, int index, const struct list *bucket)
{
    struct json_writer *json = &answer->json;

    json_begin_object(json, NULL);
    json_string(json, "bucketName",
                arena_format(&answer->scratch, "%d-%d%%", 10 * index, 10 * (index + 1)));
    if (bucket->count) {
        json_integer(json, "numOfNodes", (int64_t)bucket->count);
        json_begin_array(json, "nodeNames");
        LIST_EACH (entry, bucket, struct bucket_entry, link)
            json_string(json, NULL, entry->node);
        json_end_array(json);
    }
    json_end_object(json);
}

static bool write_utilizations(struct answer *answer, void *state)
{
    struct json_writer *json = &answer->json;
    struct survey *survey = state;
    struct spread *spread = LIST_FIRST_ITEM(&survey->spreads, struct spread, link);
    struct node_views nodes;

    if (!survey->page.done) {
        engine_page_nodes(answer->site->engine, &survey->page, &answer->scratch, &nodes);
        VECTOR_EACH (view, &nodes)
            survey_node(answer, survey, view->node);
        return false;
    }
    if (!spread)
        return true;
    json_begin_object(json, NULL);
    json_string(json, "type", ws_resource_name(spread->resource));
    json_begin_array(json, "utilization");
    for (int i = 0; i < BUCKETS; i++)
        write_bucket(answer, i, &spread->buckets[i]);
    json_end_array(json);
    json_end_object(json);
    list_remove(&survey->spreads, &spread->link);
    return false;
}

void ws_serve_utilizations(const struct website *site, const struct request *request,
                           struct http_reply *reply)
{
    struct answer *answer = answer_begin(site, reply);

    (void)request;
    json_begin_array(&answer->json, NULL);
    json_begin_object(&answer->json, NULL);
    json_string(&answer->json, "clusterId", WS_CLUSTER_ID);
    json_string(&answer->json, "partition", WS_PARTITION);
    answer_begin_array(answer, "utilizations");
    ANSWER_ADD(answer, write_utilizations, struct survey)->page.limit = NODES_IN_A_STEP;
    answer_end_array(answer);
    answer_end_object(answer);
    answer_end_array(answer);
}
