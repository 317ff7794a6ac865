/* counts.h - a count for each of the few nodes that have one.
 * Zeroed counts are empty. The list has no zero, and its order follows from the calls alone. */
#pragma once

#include "base/map.h"
#include "base/vector.h"

struct node_count {
    int node;
    int count;
};

struct counts {
    VECTOR(struct node_count) list;
    struct map positions; /* kept only for a long list */
};

void counts_add(struct counts *counts, int node, int change);
void counts_add_all(struct counts *counts, const struct counts *others);
void counts_free(struct counts *counts);
