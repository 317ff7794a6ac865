/* reference.h - a plain, slow placer for the fast one to be compared with.
 * It keeps nothing between calls, and works every figure out from the objects themselves. */
#pragma once

#include "model/node.h"
#include "model/pod.h"
#include "model/policy.h"

/* Borrowed objects. Ties go to the earlier node. */
struct snapshot {
    VECTOR(const struct node *) nodes;
    VECTOR(const struct pod *) bound;     /* unfinished pods with a node */
    VECTOR(const struct object *) others; /* namespaces, Services and controllers */
    const struct profile *profile;
};

/* The best node's place in the snapshot, or -1. totals, if not NULL, gets each node's total, or -1
 * where the pod can't go. */
int reference_place(const struct snapshot *snapshot, const struct pod *pod, int64_t *totals);
