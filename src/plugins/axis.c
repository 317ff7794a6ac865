#include "plugins/axis.h"

void axes_find(const struct query *query, bool with_defaults, struct axes *out)
{
    out->count = 0;
    VECTOR_EACH (resource, &query->setting->resources) {
        const struct column *column = cluster_column(query->cluster, resource->name);
        bool always_counts = resource->name == RESOURCE_CPU || resource->name == RESOURCE_MEMORY ||
                             resource->name == RESOURCE_EPHEMERAL_STORAGE;

        if (!column || resource->name == RESOURCE_PODS)
            continue;

        struct axis axis = {column->allocatable, column->used, 0, resource->weight};

        if (with_defaults && resource->name == RESOURCE_CPU) {
            axis.used = query->cluster->scored_cpu;
            axis.request = query->shape->scored_incoming.cpu;
        } else if (with_defaults && resource->name == RESOURCE_MEMORY) {
            axis.used = query->cluster->scored_memory;
            axis.request = query->shape->scored_incoming.memory;
        } else {
            axis.request = resources_get(&query->shape->request, resource->name);
        }
        if (axis.request || always_counts)
            out->items[out->count++] = axis;
    }
}
