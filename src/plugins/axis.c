#include "plugins/axis.h"

#include "plugins/scan.h"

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

void axes_gather(struct axes *axes, const struct node_batch *batch, struct gathered *out)
{
    size_t count = batch->count;

    out->word = batch_bits(batch);
    out->positions = (struct bitmap){&out->word, 1};
    for (size_t index = 0; index < axes->count; index++) {
        struct axis *axis = &axes->items[index];
        const int64_t *allocatable = axis->allocatable;
        const int64_t *used = axis->used;

        for (size_t i = 0; i < count; i++) {
            out->allocatable[index][i] = allocatable[batch->nodes[i]];
            out->used[index][i] = used[batch->nodes[i]];
        }
        for (size_t i = count; i % SCAN_LANES; i++)
            out->allocatable[index][i] = out->used[index][i] = 0;
        axis->allocatable = out->allocatable[index];
        axis->used = out->used[index];
    }
}
