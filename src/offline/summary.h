/* summary.h - a plan's pods and nodes, gathered into what a person would want to read.
 * A summary owns its lists and borrows the plan, which must outlive it. */
#pragma once

#include "offline/plan.h"

struct pod_group {
    const struct controller *controller; /* NULL for bare pods */
    const char *name;                    /* an ID, or the IDs' common start and a star */
    atom gang;                           /* NULL if its pods are in none */
    struct pod_records pods;
    const struct resources *request; /* of each pod; NULL if they differ */
};

struct pod_groups {
    VECTOR(struct pod_group *) list; /* in the order of their first pods */
    struct map by_key;
};

/* The pods that wait with one message. */
struct cause {
    enum reason reason;
    const char *message;
    size_t pod_count;
    size_t position;
    struct pod_groups groups;
};

struct usage_figures {
    int64_t allocatable;
    int64_t used;
    int64_t added; /* the part of `used` that the plan placed */
};

struct resource_usage {
    atom name;
    struct usage_figures figures;
};

struct node_usage {
    const struct node *node;
    SLICE(struct resource_usage) resources; /* as in the node's allocatable */
    double fullness;                        /* the greatest share in use of any resource */
    bool received_pods;
};

struct node_tally {
    atom node;
    size_t pod_count;
    uint64_t gpus; /* a bit for each shared device that they have parts of */
};

struct node_tallies {
    struct node_tally *items;
    size_t count;
};

struct summary {
    struct arena arena;
    size_t outcomes[OUTCOME_COUNT];
    struct pod_groups placed;
    struct pod_groups evicted;
    VECTOR(struct cause *) causes;           /* the commonest first */
    VECTOR(struct resource_usage) resources; /* of the cluster: CPU, memory, the rest, then pods */
    SLICE(struct node_usage) nodes;          /* in the order of the input */
    size_t receiving_nodes;
};

/* Pods are grouped by controller and gang; bare ones, if asked or in a gang, by their names less
 * any number. */
void summary_build(struct summary *summary, const struct plan *plan, bool group_bare_pods);
/* The nodes of a placed or evicted group, those with most of its pods first, in the summary's
 * arena. */
struct node_tallies summary_tally_nodes(struct summary *summary, const struct pod_group *group);
/* How many pods an evicted group makes room for. *first is one of them, or NULL. */
size_t pod_group_count_claimants(const struct pod_group *group, const struct pod_record **first);
/* NULL if the node has no such resource. */
struct usage_figures *node_usage_find(const struct node_usage *node, atom resource);
void summary_free(struct summary *summary);
