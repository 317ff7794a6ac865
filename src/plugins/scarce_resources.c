/* Prefers nodes that lack scarce resources, so that pods which can do without them stay away. */
#include "plugins/plugin.h"

static double score(const struct query *query, int node)
{
    const struct resources *allocatable = &cluster_node(query->cluster, node)->allocatable;
    double present = 0;
    double total = 0;

    VECTOR_EACH (resource, &query->setting->resources) {
        total += (double)resource->weight;
        if (resources_get(allocatable, resource->name))
            present += (double)resource->weight;
    }
    return total > 0 ? (1 - present / total) * MAX_SCORE : 0;
}

const struct plugin scarce_resources_plugin = {
    .name = "ScarceResourceAvoidance",
    .scope = SCOPE_RULES,
    .score = score,
};
