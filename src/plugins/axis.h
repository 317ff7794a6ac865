/* axis.h - the resources over which a score measures how full a node would be. */
#pragma once

#include "plugins/plugin.h"

/* Borrows the cluster's columns. A node with none of the resource leaves the axis out. */
struct axis {
    const int64_t *allocatable;
    const int64_t *used;
    int64_t request;
    int64_t weight;
};

struct axes {
    struct axis items[MAX_SCORED_RESOURCES];
    size_t count;
};

/* One axis for each of the setting's resources, but for extended ones that the pod doesn't ask for.
 * With defaults, pods that ask for no CPU or memory count as asking for a little. */
void axes_find(const struct query *query, bool with_defaults, struct axes *out);

/* Copies of a batch's entries, so that a scan can go over them as if they were the first nodes. */
struct gathered {
    uint64_t word;
    struct bitmap positions;
    int64_t allocatable[MAX_SCORED_RESOURCES][BATCH_SIZE];
    int64_t used[MAX_SCORED_RESOURCES][BATCH_SIZE];
};

/* The axes borrow *out afterwards. */
void axes_gather(struct axes *axes, const struct node_batch *batch, struct gathered *out);

/* What the node would use with the pod on it. */
static inline int64_t axis_wanted(const struct axis *axis, int node)
{
    return saturating_add(axis->used[node], axis->request);
}
