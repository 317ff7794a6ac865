/* pools.h - the sets of nodes that waiting pods contend for.
 *
 * A reach is the nodes that pods with one set of node rules can use. Reaches that overlap form a
 * pool. Shares are measured within a pool, so that what a queue has elsewhere, or what cordoned
 * nodes offer, doesn't tilt a contest. A zeroed struct has no pools until it is rebuilt. It
 * owns its reaches.
 */
#pragma once

#include "engine/pipeline.h"
#include "ledger/tally.h"

enum {
    NO_POOL,       /* of a reach with no nodes, and of a node in no reach */
    WHOLE_CLUSTER, /* every node is in this as well as in its own */
    FIRST_POOL,
    /* Each reach is judged against every node that changes, so further ones share a single one. */
    MOST_REACHES = 256,
    MOST_POOLS = FIRST_POOL + MOST_REACHES + 1,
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
    struct bitmap nodes;
    size_t pool;
};

struct pool {
    struct tally allocatable;
};

struct node_pools {
    size_t *items; /* by node index */
    size_t count;
    size_t capacity;
};

struct pool_list {
    struct pool *items;
    size_t count;
    size_t capacity;
};

struct pools {
    struct map reaches_by_key;
    struct list reaches;
    struct pool_list list; /* never shrinks, so a pool that has gone can still be looked up */
    struct node_pools by_node;
    struct bitmap changed_nodes; /* since the last rebuild */
    bool stale;                  /* a rebuild may give other pools */
    bool drifted;                /* the pools' sizes may be a little out */
    bool has_spare;              /* a reach has lost its last user */
};

/* Its pool is right unless `stale` is set. */
struct pod_reach *pools_acquire(struct pools *pools, const struct cluster *cluster,
                                const struct shape *shape, const struct pipeline *pipeline);
/* Accepts NULL. */
void pools_release(struct pools *pools, struct pod_reach *reach);
/* The node has come, is going, or has changed. */
void pools_note_node(struct pools *pools, int node);
/* Drops the reaches that have no user. */
void pools_trim(struct pools *pools);
/* Divides the nodes afresh among the reaches, and hands over the old division. True if a reach has
 * changed pools or the sizes are new. Unless `exactly`, a small change of size is left to drift. */
bool pools_rebuild(struct pools *pools, const struct cluster *cluster, bool exactly,
                   struct node_pools *before);
/* No reach may be in use. */
void pools_clear(struct pools *pools);

static inline bool pools_are_untidy(const struct pools *pools)
{
    return pools->has_spare || pools->drifted;
}

static inline size_t node_pools_get(const struct node_pools *by_node, int node)
{
    return (size_t)node < by_node->count ? by_node->items[node] : NO_POOL;
}

static inline size_t pool_of_node(const struct pools *pools, int node)
{
    return node_pools_get(&pools->by_node, node);
}
