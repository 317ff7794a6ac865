#include "engine/territory.h"

#include "engine/state.h"

struct bounded_pipeline {
    struct bounded_key {
        const struct pipeline *unbounded;
        atom territory;
    } key;
    struct territory territory;
    struct pipeline pipeline;
};

static bool filter(const struct query *query, int node, struct objections *why)
{
    const struct territory *territory = query->state;

    if (!selector_matches(&territory->selector, &cluster_node(query->cluster, node)->labels))
        return object_to(why, OUTSIDE_TERRITORY);
    return true;
}

static const struct plugin territory_plugin = {
    .name = "Territory",
    .scope = SCOPE_RULES,
    .filter = filter,
};

/* It goes first, so that the other filters' objections are about the instance's own nodes. */
static void add_filter(struct pipeline *pipeline, struct stage stage, struct arena *arena)
{
    struct stages *filters = &pipeline->filters[SCOPE_RULES];
    struct stages others = *filters;

    arena_slice(arena, filters, others.count + 1);
    filters->items[0] = stage;
    for (size_t i = 0; i < others.count; i++)
        filters->items[i + 1] = others.items[i];
}

const struct pipeline *pipeline_in_territory(struct engine *engine, const struct pipeline *pipeline,
                                             const struct territory *territory)
{
    struct arena *arena = &engine->derived_arena;
    struct bounded_key key = {pipeline_anywhere(pipeline), territory->text};
    struct bounded_pipeline *derived = map_get_bytes(&engine->bounded_pipelines, &key, sizeof(key));

    if (derived)
        return &derived->pipeline;
    derived = arena_new(arena, struct bounded_pipeline);
    *derived = (struct bounded_pipeline){key, territory_copy(arena, territory), *key.unbounded};
    derived->pipeline.unbounded = key.unbounded;
    add_filter(&derived->pipeline,
               (struct stage){&territory_plugin, pipeline->world, pipeline->profile,
                              &derived->territory, NULL},
               arena);
    map_put_bytes(&engine->bounded_pipelines, &derived->key, sizeof(key), derived);
    return &derived->pipeline;
}

void pipeline_take_territory(struct pipeline *pipeline, const struct pipeline *from,
                             struct arena *arena)
{
    if (from->unbounded)
        add_filter(pipeline, from->filters[SCOPE_RULES].items[0], arena);
}
