/* pipeline.h - a policy's profiles, resolved to the plugins that they name.
 *
 * Plugin states last as long as the engine, and are shared by all pipelines. A pipeline lives in
 * the arena that it was built with, and borrows its profile, the world and the states.
 */
#pragma once

#include "plugins/plugin.h"

/* One use of a plugin. */
struct stage {
    const struct plugin *plugin;
    const struct world *world;
    const struct profile *profile;
    void *state;
    const struct score_setting *setting; /* NULL for a filter */
};

struct stages {
    struct stage *items;
    size_t count;
};

struct pipeline {
    const struct profile *profile;
    const struct world *world;
    void **states;
    struct stages filters[SCOPE_COUNT];
    struct stages scores[SCOPE_COUNT];
    const struct pipeline *unbounded; /* NULL unless this one keeps to a territory */
    bool checks_all_resources; /* no pod passes on a node that lacks any of what it asks for */
};

/* One for each row of the plugin table. The world's cluster must be empty at both calls. */
void **plugin_states_create(struct world *world);
void plugin_states_destroy(void **states);

/* Fails if the profile names a filter or score that doesn't exist. */
bool pipeline_build(struct pipeline *pipeline, const struct profile *profile,
                    const struct world *world, void **states, struct arena *arena,
                    struct error *error);
/* The same, for names that a dialect has checked. It can't fail, so no pod can stop the engine. */
void pipeline_assemble(struct pipeline *pipeline, const struct profile *profile,
                       const struct world *world, void **states, struct arena *arena);

/* The pod may be NULL below SCOPE_CLUSTER. */
static inline struct query stage_query(const struct stage *stage, const struct shape *shape,
                                       const struct pod *pod)
{
    return (struct query){stage->world, &stage->world->cluster, stage->profile, shape,
                          pod,          stage->setting,         stage->state};
}

enum filter_plan stage_prepare_filter(const struct stage *stage, const struct query *query,
                                      struct text *refusal);
/* Clears the nodes that a prepared filter turns down. why may be NULL. */
void stage_filter_all(const struct stage *stage, const struct query *query, struct bitmap *nodes,
                      struct objections *why);
/* Prepares and runs filters on one node. */
bool stages_pass_node(const struct stages *filters, const struct shape *shape,
                      const struct pod *pod, int node, struct text *refusal);
/* The same for SCOPE_NODE filters and a batch. Sets the bits of the positions that pass. */
uint64_t stages_filter_batch(const struct stages *filters, const struct shape *shape,
                             const struct node_batch *batch, struct text *refusal);
/* How many pods of the shape a node that passes the SCOPE_NODE filters could take, at most. */
size_t pipeline_capacity(const struct pipeline *pipeline, const struct shape *shape, int node);

/* False if the score has nothing to say, or applies to no node. */
bool stage_prepare_score(const struct stage *stage, const struct query *query);
/* Whether the score applies to this node. */
bool stage_covers(const struct stage *stage, int node);
bool stage_covers_all(const struct stage *stage);
/* Those of the nodes to which the score applies: either `nodes` itself or `scratch`. */
const struct bitmap *stage_coverage(const struct stage *stage, const struct bitmap *nodes,
                                    struct bitmap *scratch);
/* A prepared score's unweighted, unscaled result for each of the nodes. */
void stage_score_all(const struct stage *stage, const struct query *query,
                     const struct bitmap *nodes, double *scores);
/* Prepares and runs SCOPE_NODE scores, and sets their weighted sums by position. */
void stages_score_batch(const struct stages *scores, const struct shape *shape,
                        const struct node_batch *batch, double *sums);
/* Scales and weights a SCOPE_RULES score, given its maximum over the feasible nodes. */
double stage_scale(const struct stage *stage, double score, double maximum);
