#include "engine/pools.h"

static void apply_rules(const struct pod_reach *reach, struct bitmap *nodes)
{
    struct text refusal = {0};

    VECTOR_EACH (stage, &reach->key.pipeline->filters[SCOPE_RULES]) {
        struct query query = stage_query(stage, reach->example, NULL);
        enum filter_plan plan = stage_prepare_filter(stage, &query, &refusal);

        if (plan == FILTER_REFUSE)
            bitmap_clear_all(nodes);
        else if (plan == FILTER_RUN)
            stage_filter_all(stage, &query, nodes, NULL);
    }
    text_free(&refusal);
}

/* Works out afresh which of these nodes are in the reach. */
static void judge_nodes(struct pod_reach *reach, const struct cluster *cluster,
                        const struct bitmap *nodes)
{
    struct bitmap passing = {0};

    bitmap_copy(&passing, nodes);
    bitmap_and(&passing, reach->key.needs_gpus ? &cluster->with_gpus : &cluster->present);
    if (reach->key.rules)
        apply_rules(reach, &passing);
    bitmap_resize(&reach->nodes, cluster->width);
    bitmap_and_not(&reach->nodes, nodes);
    bitmap_or(&reach->nodes, &passing);
    bitmap_free(&passing);
}

static void find_pool(struct pools *pools, struct pod_reach *reach)
{
    reach->pool = pool_of_node(pools, bitmap_next(&reach->nodes, 0));
    BITMAP_EACH (node, &reach->nodes)
        pools->stale |= reach->pool == NO_POOL || pool_of_node(pools, node) != reach->pool;
}

struct pod_reach *pools_acquire(struct pools *pools, const struct cluster *cluster,
                                const struct shape *shape, const struct pipeline *pipeline)
{
    struct reach_key key = {shape->rules, pipeline, resources_include_gpus(&shape->request)};
    struct pod_reach *reach = map_get_bytes(&pools->reaches_by_key, &key, sizeof(key));

    if (!reach && pools->reaches.count >= MOST_REACHES && pools->has_spare)
        pools_trim(pools);
    if (!reach && pools->reaches.count >= MOST_REACHES) {
        key = (struct reach_key){0};
        reach = map_get_bytes(&pools->reaches_by_key, &key, sizeof(key));
    }
    if (!reach) {
        reach = xcalloc(1, sizeof(*reach));
        reach->key = key;
        reach->example = shape_retain(shape);
        map_put_bytes(&pools->reaches_by_key, &reach->key, sizeof(key), reach);
        list_append(&pools->reaches, &reach->link);
        judge_nodes(reach, cluster, &cluster->present);
        find_pool(pools, reach);
    }
    reach->users++;
    return reach;
}

void pools_release(struct pools *pools, struct pod_reach *reach)
{
    if (reach && --reach->users == 0)
        pools->has_spare = true;
}

void pools_note_node(struct pools *pools, int node)
{
    if (!pools->list.count)
        return;
    if ((size_t)node >= pools->changed_nodes.word_count * BITMAP_WORD_BITS)
        bitmap_resize(&pools->changed_nodes, (size_t)node + 1);
    bitmap_put(&pools->changed_nodes, node, true);
    pools->stale = true;
}

void pools_trim(struct pools *pools)
{
    LIST_EACH (reach, &pools->reaches, struct pod_reach, link) {
        if (reach->users)
            continue;
        map_remove_bytes(&pools->reaches_by_key, &reach->key, sizeof(reach->key));
        list_remove(&pools->reaches, &reach->link);
        shape_release(reach->example);
        bitmap_free(&reach->nodes);
        free(reach);
        pools->stale = true;
    }
    pools->has_spare = false;
}

static void empty_pools(struct pools *pools)
{
    VECTOR_EACH (pool, &pools->list)
        tally_free(&pool->allocatable);
}

struct components {
    struct bitmap *items;
    size_t count;
    size_t capacity;
};

/* Adds the nodes as one component, which swallows every other that they touch. */
static void merge(struct components *components, const struct bitmap *nodes)
{
    struct bitmap merged = {0};

    bitmap_copy(&merged, nodes);
    for (size_t i = components->count; i-- > 0;) {
        if (!bitmap_intersects(&components->items[i], nodes))
            continue;
        bitmap_or(&merged, &components->items[i]);
        bitmap_free(&components->items[i]);
        vector_swap_remove(components, i);
    }
    vector_push(components, merged);
}

static int compare_first_nodes(const void *a, const void *b)
{
    return COMPARE(bitmap_next(a, 0), bitmap_next(b, 0));
}

static void add_up_pools(struct pools *pools, const struct cluster *cluster, size_t count)
{
    empty_pools(pools);
    while (pools->list.count < count)
        vector_push(&pools->list, (struct pool){0});

    struct pool *list = pools->list.items;

    BITMAP_EACH (node, &cluster->present)
        tally_add(&list[pool_of_node(pools, node)].allocatable,
                  &cluster_node(cluster, node)->allocatable, 1);
    for (size_t pool = 0; pool < count; pool++) {
        if (pool != WHOLE_CLUSTER)
            tally_add_tally(&list[WHOLE_CLUSTER].allocatable, &list[pool].allocatable, 1);
    }
}

struct node_pools pools_rebuild(struct pools *pools, const struct cluster *cluster)
{
    struct node_pools before = pools->by_node;
    struct components components = {0};
    size_t count = FIRST_POOL;

    bitmap_resize(&pools->changed_nodes, cluster->width);
    LIST_EACH (reach, &pools->reaches, struct pod_reach, link) {
        judge_nodes(reach, cluster, &pools->changed_nodes);
        if (bitmap_next(&reach->nodes, 0) != NO_NODE)
            merge(&components, &reach->nodes);
    }
    bitmap_clear_all(&pools->changed_nodes);

    vector_sort(&components, compare_first_nodes);
    pools->by_node = (struct node_pools){xcalloc(cluster->width, sizeof(size_t)), cluster->width,
                                         cluster->width};
    VECTOR_EACH (nodes, &components) {
        BITMAP_EACH (node, nodes)
            pools->by_node.items[node] = count;
        count++;
        bitmap_free(nodes);
    }
    vector_free(&components);

    add_up_pools(pools, cluster, count);
    LIST_EACH (reach, &pools->reaches, struct pod_reach, link)
        reach->pool = pool_of_node(pools, bitmap_next(&reach->nodes, 0));
    pools->stale = false;
    return before;
}

void pools_clear(struct pools *pools)
{
    pools_trim(pools);
    empty_pools(pools);
    vector_free(&pools->list);
    vector_free(&pools->by_node);
    bitmap_free(&pools->changed_nodes);
    *pools = (struct pools){0};
}
