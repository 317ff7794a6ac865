/* Prefers nodes whose GPUs would be most used, which keeps other nodes whole for large pods. A pod
 * that needs no GPU goes where the CPU that it takes strands the fewest. */
#include "plugins/plugin.h"

static double score(const struct query *query, int node)
{
    double allocatable = 0;
    double wanted = 0;

    VECTOR_EACH (column, &query->cluster->columns) {
        if (!column->is_gpu)
            continue;
        allocatable += (double)column->allocatable[node];
        wanted += (double)column->used[node];
        wanted += (double)resources_get(&query->shape->request, column->name);
    }
    return allocatable > 0 ? (int)(MIN(wanted, allocatable) * MAX_SCORE / allocatable) : 0;
}

const struct plugin gpu_packing_plugin = {
    .name = "GpuPacking",
    .scope = SCOPE_NODE,
    .score = score,
};
