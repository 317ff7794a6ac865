/* territory.h - keeps a pipeline to one instance's nodes.
 *
 * The other nodes stay in the ledger with their pods, so those count for affinity, spread and
 * quota. They only fail a filter, which no profile can turn off.
 */
#pragma once

#include "engine/pipeline.h"
#include "model/instance.h"

struct engine;

#define OUTSIDE_TERRITORY "node(s) were outside this scheduler instance's node selector"

/* The same pipeline for that territory in place of its own. It lasts until forget_derived. */
const struct pipeline *pipeline_in_territory(struct engine *engine, const struct pipeline *pipeline,
                                             const struct territory *territory);
/* Keeps a pipeline that has just been assembled to the territory of another, if that has one. */
void pipeline_take_territory(struct pipeline *pipeline, const struct pipeline *from,
                             struct arena *arena);
/* What tells if any instance has room for a pod of this pipeline. */
static inline const struct pipeline *pipeline_anywhere(const struct pipeline *pipeline)
{
    return pipeline->unbounded ? pipeline->unbounded : pipeline;
}
