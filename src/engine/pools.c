#include "engine/pools.h"

/* Each reach costs a pass over the nodes when they change, so further ones share a single one. */
enum {
    MOST_REACHES = 256
};

static void find_nodes(struct pod_reach *reach, struct placer *placer)
{
    struct rankings *rankings = &placer->rankings;
    const struct cluster *cluster = rankings->cluster;

    if (reach->node_epoch == cluster->node_epoch)
        return;
    reach->node_epoch = cluster->node_epoch;
    if (!reach->key.rules) {
        bitmap_copy(&reach->nodes, &cluster->present);
        return;
    }

    struct screen *screen =
        screen_acquire(&rankings->screens, reach->key.rules, reach->key.pipeline);

    screen_refresh(screen, cluster, reach->example);
    bitmap_copy(&reach->nodes, &screen->passing);
    screen_release(&rankings->screens, screen);
    if (reach->key.needs_gpus)
        bitmap_and(&reach->nodes, &cluster->with_gpus);
}

static void find_pool(struct pools *pools, struct pod_reach *reach)
{
    reach->pool = pool_of_node(pools, bitmap_next(&reach->nodes, 0));
    BITMAP_EACH (node, &reach->nodes)
        pools->outgrown |= reach->pool == NO_POOL || pool_of_node(pools, node) != reach->pool;
}

struct pod_reach *pools_acquire(struct pools *pools, struct placer *placer,
                                const struct shape *shape, const struct pipeline *pipeline)
{
    struct reach_key key = {shape->rules, pipeline, resources_include_gpus(&shape->request)};
    struct pod_reach *reach = map_get_bytes(&pools->reaches_by_key, &key, sizeof(key));

    if (!reach && pools->reaches.count >= MOST_REACHES) {
        key = (struct reach_key){0};
        reach = map_get_bytes(&pools->reaches_by_key, &key, sizeof(key));
    }
    if (!reach) {
        reach = xcalloc(1, sizeof(*reach));
        reach->key = key;
        reach->example = shape_retain(shape);
        reach->node_epoch = UINT64_MAX;
        map_put_bytes(&pools->reaches_by_key, &reach->key, sizeof(key), reach);
        list_append(&pools->reaches, &reach->link);
        find_nodes(reach, placer);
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

static void drop_spare_reaches(struct pools *pools)
{
    LIST_EACH (reach, &pools->reaches, struct pod_reach, link) {
        if (reach->users)
            continue;
        map_remove_bytes(&pools->reaches_by_key, &reach->key, sizeof(reach->key));
        list_remove(&pools->reaches, &reach->link);
        shape_release(reach->example);
        bitmap_free(&reach->nodes);
        free(reach);
    }
    pools->has_spare = false;
}

static void drop_pools(struct pools *pools)
{
    VECTOR_EACH (pool, &pools->list)
        tally_free(&pool->allocatable);
    vector_free(&pools->list);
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

bool pools_rebuild(struct pools *pools, struct placer *placer)
{
    const struct cluster *cluster = placer->rankings.cluster;
    struct components components = {0};
    size_t *by_node = xcalloc(cluster->width, sizeof(*by_node));
    bool changed = false;

    drop_spare_reaches(pools);
    LIST_EACH (reach, &pools->reaches, struct pod_reach, link) {
        find_nodes(reach, placer);
        if (bitmap_next(&reach->nodes, 0) != NO_NODE)
            merge(&components, &reach->nodes);
    }
    vector_sort(&components, compare_first_nodes);
    drop_pools(pools);
    vector_push(&pools->list, (struct pool){0});
    VECTOR_EACH (nodes, &components) {
        struct pool pool = {0};

        BITMAP_EACH (node, nodes) {
            by_node[node] = pools->list.count;
            tally_add(&pool.allocatable, &cluster_node(cluster, node)->allocatable, 1);
        }
        vector_push(&pools->list, pool);
        bitmap_free(nodes);
    }
    vector_free(&components);

    for (size_t node = 0; node < cluster->width; node++)
        changed |= by_node[node] != pool_of_node(pools, (int)node);
    free(pools->by_node.items);
    pools->by_node.items = by_node;
    pools->by_node.count = pools->by_node.capacity = cluster->width;
    LIST_EACH (reach, &pools->reaches, struct pod_reach, link)
        reach->pool = pool_of_node(pools, bitmap_next(&reach->nodes, 0));
    pools->node_epoch = cluster->node_epoch;
    pools->outgrown = false;
    return changed;
}

void pools_clear(struct pools *pools)
{
    drop_spare_reaches(pools);
    drop_pools(pools);
    vector_free(&pools->by_node);
    *pools = (struct pools){0};
}
