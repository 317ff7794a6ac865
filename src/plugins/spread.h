/* spread.h - what the topology spread filter and score share: the constraints that apply to a pod,
 * the nodes that each counts, and the pods on them. A zeroed struct is ready; it owns its caches.
 */
#pragma once

#include "plugins/census.h"
#include "plugins/plugin.h"
#include "plugins/topology.h"

enum {
    SPREAD_CACHED_RULES = 8
};

/* The nodes that one set of node rules selects, and those whose taints it tolerates. */
struct reach {
    const struct node_rules *rules; /* a reference */
    uint64_t node_epoch;
    struct bitmap selected;
    struct bitmap tolerated;
};

/* The selector of the Services and controller of the last pod that needed one. */
struct default_selector {
    const struct identity *identity; /* a reference, as are the two atoms */
    atom owner_kind;
    atom owner_name;
    uint64_t version;
    VECTOR(struct requirement) requirements; /* their values are borrowed from the arena */
    struct arena arena;
};

struct spread {
    /* The prepared pod's constraints of one kind, and the nodes that have all their keys. */
    VECTOR(struct spread_constraint) constraints;
    struct bitmap keyed;
    bool lenient; /* a node may lack keys, so `keyed` has every node */

    struct bitmap counted_nodes;
    struct domain_sums sums;
    struct default_selector default_selector;
    struct reach reaches[SPREAD_CACHED_RULES];
    size_t next_reach;
};

/* Finds the pod's hard constraints, or its soft ones. False if it has none. */
bool spread_prepare(struct spread *spread, const struct query *query, bool hard);
/* The placed pods that the constraint counts, wherever they are. */
const struct counts *spread_pods(const struct query *query,
                                 const struct spread_constraint *constraint);
/* Sets counted_nodes to the nodes that the constraint counts, and sums to their pods by domain.
 * Those on nodes without its key go to the domain after the last. */
void spread_count(struct spread *spread, const struct query *query,
                  const struct spread_constraint *constraint, const struct topology *topology);
void spread_free(struct spread *spread);
