/* pools.h - the sets of nodes that waiting pods contend for.
 *
 * A reach is the nodes that pods with one set of node rules can use. Reaches that overlap form a
 * pool. Shares are measured within a pool, so that what a queue has elsewhere, or what cordoned
 * nodes offer, doesn't tilt a contest. A zeroed struct has no pools but NO_POOL. It owns its
 * reaches.
 */
#pragma once

#include "engine/placer.h"
#include "ledger/tally.h"

enum {
    NO_POOL = 0
};

struct pod_reach {
    struct reach_key {
        const struct node_rules *rules; /* NULL for the reach that stands for too many others */
        const struct pipeline *pipeline;
        uintptr_t needs_gpus;
    } key;
    const struct shape *example; /* a reference */
    struct link link;
    size_t users;
    uint64_t node_epoch;
    struct bitmap nodes;
    size_t pool;
};

struct pool {
    struct tally allocatable;
};

struct pools {
    struct map reaches_by_key;
    struct list reaches;
    VECTOR(struct pool) list;
    VECTOR(size_t) by_node;
    uint64_t node_epoch;
    bool outgrown;  /* a new reach lies in no one pool */
    bool has_spare; /* a reach has lost its last user */
};

/* Its pool is right unless `outgrown` is set. */
struct pod_reach *pools_acquire(struct pools *pools, struct placer *placer,
                                const struct shape *shape, const struct pipeline *pipeline);
/* Accepts NULL. */
void pools_release(struct pools *pools, struct pod_reach *reach);
/* Divides the nodes afresh among the reaches in use. True if any node's pool has changed. */
bool pools_rebuild(struct pools *pools, struct placer *placer);
/* No reach may be in use. */
void pools_clear(struct pools *pools);

static inline size_t pool_of_node(const struct pools *pools, int node)
{
    return (size_t)node < pools->by_node.count ? pools->by_node.items[node] : NO_POOL;
}
