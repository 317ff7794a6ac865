/* cluster.h - who holds what on which node.
 *
 * The cluster owns its sites and columns. It borrows nodes, allocations and their pods, which must
 * stay valid until they are removed or replaced. Others read its fields, but change them only
 * through these functions. A zeroed cluster is empty.
 *
 * Invariants, which cluster_audit checks:
 *  - a site exists while it has a node or an allocation, and has an index while it has a node;
 *  - every usage figure is the saturating sum of the allocations at that index, and is 0 at an
 *    index with no node. Usage above capacity is an ordinary state;
 *  - a pod that asks for devices has grants wherever its node has devices, and they never change
 *    while it has room;
 *  - there is a column for each resource that a node has ever offered;
 *  - observers have been told of exactly the allocations on sites with a node.
 */
#pragma once

#include "base/bitmap.h"
#include "base/error.h"
#include "base/list.h"
#include "base/map.h"
#include "ledger/account.h"
#include "ledger/devices.h"
#include "model/pod.h"

enum {
    NO_NODE = -1,
    CHANGE_LOG_SIZE = 4096
};

/* A node's name, and what stands there. Allocations on a site with no node are orphans. */
struct site {
    atom name;
    const struct node *node;
    int index; /* NO_NODE while there is no node */
    struct list allocations;
    size_t reserved_seats;
    struct device_book devices;
};

/* One pod's room. Its owner embeds it, zeroed, and sets the pod before adding it. */
struct allocation {
    const struct pod *pod;
    struct payer *payer; /* NULL for a foreign pod; must not change while it holds room */
    struct site *site;   /* NULL while the pod holds nothing */
    const struct device_grants *grants; /* a reference while it has room; may be NULL */
    struct link on_site;
    bool bound; /* else assumed: its bind is in flight, or it is being tried */
};

/* One resource across all nodes, by node index. */
struct column {
    atom name;
    bool is_gpu;
    int64_t *allocatable;
    int64_t *used;
    int64_t *held; /* by the holds that the present viewer must respect: see holds.h */
    int64_t *room; /* allocatable less used and held; may be negative */
};

/* Lets plugins keep counts that follow the ledger, through roll-backs too. Any may be NULL. An
 * updated node is removed and added, without its allocations being reported again. */
struct observer {
    void (*allocation_added)(void *context, const struct allocation *allocation);
    void (*allocation_removed)(void *context, const struct allocation *allocation);
    void (*node_added)(void *context, const struct site *site);
    void (*node_removed)(void *context, const struct site *site);
    void *context;
};

struct cluster {
    struct map sites_by_name;
    size_t width; /* the length of every array by node index; a multiple of 64 */
    size_t node_count;
    struct site **sites; /* by index; NULL where there is no node */
    struct bitmap present;
    struct bitmap with_gpus;
    size_t gpu_node_count;
    VECTOR(struct column) columns;
    int64_t *scored_cpu; /* sums of shape.scored_placed */
    int64_t *scored_memory;
    size_t allocation_count; /* orphans too */
    size_t foreign_count;    /* those of them that have no payer */
    VECTOR(struct observer) observers;
    const struct remnant_costs *remnant_costs; /* borrowed, to choose devices by; may be NULL */

    /* Caches compare these with what they last saw. */
    uint64_t node_epoch;             /* moves when a node object comes, goes or changes */
    uint64_t change_count;           /* moves when a node's usage does */
    int change_log[CHANGE_LOG_SIZE]; /* a ring of the indexes of those nodes */
};

/* All allocations must have been removed. */
void cluster_free(struct cluster *cluster);

/* Adds the node, adopting its orphans, or replaces the one with its name. Returns its index, or
 * NO_NODE if it differs in nothing from the one that it replaces. */
int cluster_put_node(struct cluster *cluster, const struct node *node);
/* Its allocations stay, as orphans. */
void cluster_remove_node(struct cluster *cluster, const char *name);
/* NULL if nothing is known by that name. */
struct site *cluster_find_site(const struct cluster *cluster, const char *name);

/* Charges the pod to the node, whether or not it fits. Its devices are those that its object
 * records, else `kept`, which may be NULL, else the best that are free. */
void cluster_allocate(struct cluster *cluster, struct allocation *allocation, int node,
                      const struct device_grants *kept);
/* The same by name; the node need not be known. */
void cluster_allocate_by_name(struct cluster *cluster, struct allocation *allocation,
                              const char *node_name, const struct device_grants *kept);
/* Does nothing to an allocation that holds nothing. */
void cluster_release(struct cluster *cluster, struct allocation *allocation);

/* Adds so many of the shape to what is held on the node; fewer than 0 takes away. For holds.c. */
void cluster_hold(struct cluster *cluster, int node, const struct shape *shape, int count);
/* Makes the node's room leave out what is held, or count it again. Caches are not told, so nothing
 * but an uncached look at that node may come between the two calls. */
void cluster_overlook_holds(struct cluster *cluster, int node, bool overlook);

bool cluster_audit(const struct cluster *cluster, struct error *error);

/* Far beyond any real node, and small enough that sums of what is held never overflow. */
static inline int64_t held_amount(int64_t request)
{
    return MIN(request, INT64_C(1) << 50);
}

/* NULL if no node has ever offered the resource. Valid until the next node is put. */
static inline struct column *cluster_column(const struct cluster *cluster, atom name)
{
    VECTOR_EACH (column, &cluster->columns) {
        if (column->name == name)
            return column;
    }
    return NULL;
}

static inline const struct node *cluster_node(const struct cluster *cluster, int node)
{
    return cluster->sites[node]->node;
}

static inline void cluster_view_devices(const struct cluster *cluster, int node,
                                        struct device_view *out)
{
    device_view_init(out, &cluster->sites[node]->devices, cluster_node(cluster, node));
}

/* NO_NODE for an orphan, and for one that holds nothing. */
static inline int allocation_node(const struct allocation *allocation)
{
    return allocation->site ? allocation->site->index : NO_NODE;
}
