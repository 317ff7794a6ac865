/* topology.h - the nodes, divided into domains by the value of one label.
 *
 * Domains are numbered in the order of their first nodes. A topology belongs to its cache, and is
 * valid until a node changes or the cache is trimmed.
 */
#pragma once

#include "ledger/cluster.h"

enum {
    NO_DOMAIN = -1
};

struct domain {
    atom value; /* borrowed from its nodes */
    SLICE(int) nodes;
    struct bitmap members; /* the same nodes; filled in only where domains are few */
};

struct topology {
    atom key;
    uint64_t node_epoch;
    int *domain_of; /* by node; NO_DOMAIN without the label */
    struct bitmap labelled;
    VECTOR(struct domain) domains;
    bool one_node_each;
    int *node_storage;
};

struct topologies *topologies_create(const struct cluster *cluster);
void topologies_destroy(struct topologies *topologies);
const struct topology *topologies_get(struct topologies *topologies, atom key);
/* Bounds the number of keys that are kept. */
void topologies_trim(struct topologies *topologies);

/* For a topology outside the cache, which starts zeroed. The values are by node, and borrowed: NULL
 * for a node in no domain, and where there is no node. */
void topology_build(struct topology *topology, const struct cluster *cluster, const atom *values);
void topology_free(struct topology *topology);

/* Sets the bits of the domain's nodes. */
void topology_mark(const struct topology *topology, int domain, struct bitmap *nodes);
/* How many domains have any of the nodes. */
size_t topology_count_domains(const struct topology *topology, const struct bitmap *nodes);

/* A number for each domain of one topology, of which few are not 0. A zeroed one is empty. */
struct domain_sums {
    VECTOR(int64_t) by_domain;
    VECTOR(int) touched; /* the domains that have been added to, each once */
};

/* Sets all sums to 0, for up to `count` domains. */
void domain_sums_reset(struct domain_sums *sums, size_t count);
/* The amount must be positive. */
void domain_sums_add(struct domain_sums *sums, int domain, int64_t amount);
void domain_sums_free(struct domain_sums *sums);
