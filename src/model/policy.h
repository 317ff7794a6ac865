/* policy.h - everything that configuration decides, in one vocabulary.
 * A policy's arena holds all of it. It is not changed once an engine has it. */
#pragma once

#include "model/resources.h"
#include "model/shape.h"

enum {
    MAX_SCORED_RESOURCES = 16
};

enum allocation_strategy {
    LEAST_ALLOCATED,
    MOST_ALLOCATED,
};

struct resource_weight {
    atom name;
    int64_t weight;
};

/* The nodes to which a score applies; the others get 0 from it. */
enum node_class {
    ALL_NODES,
    NODES_WITH_GPUS,
    NODES_WITHOUT_GPUS,
};

struct score_setting {
    atom plugin;
    int64_t weight;
    enum node_class nodes;
    /* The arguments of the resource scores. */
    enum allocation_strategy strategy;
    SLICE(struct resource_weight) resources; /* at most MAX_SCORED_RESOURCES */
};

struct profile {
    atom name;
    struct atoms filters; /* plugin names; they run in the plugin table's order */
    SLICE(struct score_setting) scores;

    /* What a running pod's required affinity for the incoming one adds to its domain's score. */
    int32_t hard_affinity_weight;
    /* Whether running pods' preferences are passed over for a pod that has none of its own. */
    bool ignore_others_preferences;
    /* For pods with no spread constraints. The selectors are unused: each pod gets that of its
     * Services and its controller. */
    struct spread_constraints default_spread;
    /* As with kube-scheduler's built-in defaults, a node that lacks one of their keys is still
     * scored by the others. */
    bool default_spread_is_lenient;
};

struct policy {
    struct arena arena;
    /* Pods that name one of these are berth's. If there are none, every pod is. */
    struct atoms scheduler_names;
    SLICE(struct profile) profiles; /* at least one; the first is the default */
};

/* berth's policy when it has no configuration. It has no scheduler names. */
struct policy *policy_create_default(void);
/* Accepts NULL. */
void policy_free(struct policy *policy);
/* Fills in the profile of kube-scheduler with an empty configuration. */
void profile_set_kubernetes_defaults(struct profile *profile, struct arena *arena);
