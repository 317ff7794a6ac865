#include "engine/pools.h"

/* New sizes change every share, so they can wait while they differ by at most one part in this. */
enum {
    DRIFT_DIVISOR = 8
};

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
    struct reach_key key = {shape->rules, pipeline, shape_wants_gpus(shape)};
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

/* Returns the number of pools. */
static size_t divide_nodes(struct pools *pools, const struct cluster *cluster)
{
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
    return count;
}

static struct pool_list measure(const struct pools *pools, const struct cluster *cluster,
                                size_t count)
{
    struct pool_list list = {xcalloc(count, sizeof(struct pool)), count, count};
    struct tally *whole = &list.items[WHOLE_CLUSTER].allocatable;

    BITMAP_EACH (node, &cluster->present)
        tally_add(&list.items[pool_of_node(pools, node)].allocatable,
                  &cluster_node(cluster, node)->allocatable, 1);
    for (size_t pool = 0; pool < count; pool++) {
        if (pool != WHOLE_CLUSTER)
            tally_add_tally(whole, &list.items[pool].allocatable, 1);
    }
    return list;
}

static void free_list(struct pool_list *list)
{
    VECTOR_EACH (pool, list)
        tally_free(&pool->allocatable);
    vector_free(list);
}

static bool is_much_larger(const struct pool *pool, const struct pool *other)
{
    VECTOR_EACH (entry, &pool->allocatable) {
        wide_amount base = tally_get(&other->allocatable, entry->name);

        if (entry->value > base + base / DRIFT_DIVISOR)
            return true;
    }
    return false;
}

static bool differ_much(const struct pool_list *a, const struct pool_list *b)
{
    if (a->count != b->count)
        return true;
    for (size_t i = WHOLE_CLUSTER; i < a->count; i++) {
        if (is_much_larger(&a->items[i], &b->items[i]) ||
            is_much_larger(&b->items[i], &a->items[i]))
            return true;
    }
    return false;
}

bool pools_rebuild(struct pools *pools, const struct cluster *cluster, bool exactly,
                   struct node_pools *before)
{
    *before = pools->by_node;

    size_t count = divide_nodes(pools, cluster);
    struct pool_list list = measure(pools, cluster, MAX(count, pools->list.count));
    bool renewed = exactly || differ_much(&list, &pools->list);

    LIST_EACH (reach, &pools->reaches, struct pod_reach, link) {
        size_t pool = pool_of_node(pools, bitmap_next(&reach->nodes, 0));

        renewed |= pool != reach->pool;
        reach->pool = pool;
    }
    free_list(renewed ? &pools->list : &list);
    if (renewed)
        pools->list = list;
    pools->drifted = !renewed;
    pools->stale = false;
    return renewed;
}

void pools_clear(struct pools *pools)
{
    pools_trim(pools);
    free_list(&pools->list);
    vector_free(&pools->by_node);
    bitmap_free(&pools->changed_nodes);
    *pools = (struct pools){0};
}
