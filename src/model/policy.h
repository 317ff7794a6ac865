/* policy.h - everything that configuration decides, in one vocabulary.
 *
 * A policy's arena holds all of it. It is not changed once an engine has it. Every field has a key
 * in berth's own format (dialect/berth), so that a printed policy loads back the same.
 */
#pragma once

#include "model/quantity.h"
#include "model/queue.h"
#include "model/resources.h"
#include "model/shape.h"

enum {
    MAX_SCORED_RESOURCES = 16,
    MAX_WEIGHT = INT32_MAX,
};

enum allocation_strategy {
    LEAST_ALLOCATED,
    MOST_ALLOCATED,
    ALLOCATION_CURVE, /* a line through the setting's points */
};

/* Both run from 0 to 100. */
struct curve_point {
    int64_t utilisation;
    int64_t score;
};

struct resource_weight {
    atom name;
    int64_t weight;
    enum allocation_strategy strategy; /* ResourceStrategy only */
};

/* What NodeResourcesBalancedAllocation measures, of the fractions of a node that are used. */
enum balance_formula {
    BALANCE_DEVIATION, /* their standard deviation with the pod there */
    BALANCE_CHANGE,    /* how far the pod moves that */
    BALANCE_GAP,       /* the largest less the smallest; a full resource gives 0 */
};

/* What the filter DeviceHeadroom keeps free for each idle unit of a resource. */
struct headroom {
    atom device;
    int64_t cpu;
    int64_t memory;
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
    bool unscaled; /* a score that is scaled by its maximum counts as it is instead */
    /* The arguments of the resource scores. */
    enum allocation_strategy strategy;
    enum balance_formula balance;
    SLICE(struct resource_weight) resources; /* at most MAX_SCORED_RESOURCES */
    SLICE(struct curve_point) curve;         /* in rising order of utilisation */
};

struct profile {
    atom name;
    /* The pods that get this profile without naming it: those that meet each of the two that is
     * set. A match by node selector outranks one by scheduler name alone. */
    struct atoms scheduler_names;
    struct label node_selector; /* an entry of the pod's spec.nodeSelector; both NULL if unset */

    struct atoms filters; /* plugin names; they run in the plugin table's order */
    SLICE(struct score_setting) scores;

    /* Extended resources whose fit is not checked: by name, and by the domain before the slash. */
    struct atoms ignored_resources;
    struct atoms ignored_resource_groups;
    /* Node affinity that every pod has on top of its own. */
    struct node_selector added_required;
    struct node_terms added_preferred;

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
    bool default_spread_skips_gpus; /* pods that ask for GPUs get none of them */
    SLICE(struct headroom) headroom;

    bool never_preempts; /* its pods evict none, even where the policy has preemption */
};

struct reservation_policy {
    bool enabled;
    millis delay; /* how long a unit waits before it reserves */
    /* The share of the nodes that may be reserved. The first reservation is never refused. */
    int32_t max_percent;
    millis expiry; /* one that has come no nearer to starting in this time is given up */
};

struct gang_policy {
    /* A gang that provably never started whole is evicted after this long; 0 for never. */
    millis release_after;
    bool release_broken; /* so is one that started whole, and has been short for as long */
};

struct preemption_policy {
    bool enabled;
    bool by_priority;       /* a unit may evict pods of lower priority */
    bool within_queue;      /* but only those of its own queue */
    bool reclaim;           /* a queue below its guaranteed or deserved share may take it back */
    bool reclaim_by_weight; /* so may one below the share that its weight gives it */
    bool reclaim_spares_higher; /* but not from pods of higher priority than the claimant's */
    millis delay;               /* how long a unit waits before it evicts */
    millis minimum_run_time;    /* of a victim */
    bool needs_consent;         /* only pods that have given it are victims */
    bool strict_budgets;        /* a disruption budget forbids; else it is a preference */
    bool foreign_victims;       /* other schedulers' pods may be evicted by priority */
    bool spare_system;          /* no pod in kube-system is a victim */
};

struct policy {
    struct arena arena;
    /* Pods that name one of these are berth's. If there are none, every pod is. */
    struct atoms scheduler_names;
    SLICE(struct profile) profiles; /* at least one; the first is the default */
    struct queue_policy queues;
    struct gang_policy gangs;
    struct reservation_policy reservation;
    struct preemption_policy preemption;
    millis volume_timeout;     /* how long a pod holds its node while its volumes are bound */
    bool locks_nodes;          /* around the bind of each pod that shares GPUs */
    bool evicts_at_once;       /* for a driver whose clock stands still: no delay applies */
    bool volumes_bind_at_once; /* for a driver with no controllers to wait for */
    /* For a driver that counts this resource in thousandths, where users count whole ones. May be
     * NULL. */
    atom fractional_resource;
};

/* berth's policy when it has no configuration. It has no scheduler names. */
struct policy *policy_create_default(void);
/* Accepts NULL. */
void policy_free(struct policy *policy);
/* Replaces the scheduler names. */
void policy_set_scheduler_names(struct policy *policy, const char *const *names, size_t count);
/* NULL if there is none. */
struct profile *policy_find_profile(const struct policy *policy, const char *name);
/* As amount_format, but for users: the fractional resource is told in whole ones, as in "1.5". */
const char *policy_format_amount(const struct policy *policy, atom resource, int64_t amount,
                                 char buffer[static QUANTITY_TEXT_SIZE]);

/* Fills in the profile that berth has with no configuration. */
void profile_set_berth_defaults(struct profile *profile, struct arena *arena);
/* Fills in the profile of kube-scheduler with an empty configuration. */
void profile_set_kubernetes_defaults(struct profile *profile, struct arena *arena);
/* The shape's own spread constraints, or else the default ones that the profile gives it. */
const struct spread_constraints *profile_spread_for(const struct profile *profile,
                                                    const struct shape *shape);
/* Appends a score for all nodes, with no arguments. The result is valid until the next is added. */
struct score_setting *profile_add_score(struct profile *profile, struct arena *arena,
                                        const char *plugin, int64_t weight);
/* CPU and memory, with equal weights. */
void score_set_default_resources(struct score_setting *score, struct arena *arena);
