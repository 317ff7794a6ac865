/* queue.h - the one queue tree to which every dialect's configuration is translated.
 * All of it lives in the arena of its policy, or of its object. */
#pragma once

#include "model/object.h"
#include "model/resources.h"
#include "model/selector.h"

#define ROOT_QUEUE "root"

/* Who submitted a pod, as the pod itself says. */
struct submitter {
    atom user;
    struct atoms groups;
    atom key; /* equal for two pods exactly when user and groups are */
};

/* A zeroed list admits nobody. */
struct access_list {
    bool everyone;
    struct atoms users;
    struct atoms groups;
};

/* The user "*" limits each user that no other limit of the queue names. The group "*" is one pool
 * for all jobs that are charged to no named group. */
struct queue_limit {
    struct atoms users;
    struct atoms groups;
    struct resources maximum;
    int32_t max_jobs; /* 0 for no cap */
};

enum job_order {
    JOBS_FIRST_COME,
    JOBS_FAIR, /* by dominant resource */
};

/* Zeroed settings are those of an unlimited queue with a weight of 1. In each list of resources,
 * one that is not named is not constrained. */
struct queue_settings {
    /* Below this the queue goes first, and nothing is reclaimed from it. */
    struct resources guaranteed;
    bool withholds_guarantee; /* its siblings can't borrow the guarantee even while it is idle */
    /* Siblings that have this share in proportion to it; those that don't, to their weights. */
    struct resources deserved;
    int64_t weight;
    struct resources maximum;
    int32_t max_jobs; /* that run at once; 0 for no cap */
    SLICE(struct queue_limit) limits;

    /* Among its siblings, a queue has the highest priority that waits in it, plus the offset.
     * Behind a fence it has the offset alone. */
    int32_t priority_offset;
    bool priority_fence;
    bool share_before_priority; /* in ordering its own children, or its jobs */
    enum job_order job_order;

    struct access_list access; /* it admits to this queue and all below it */
    bool closed;               /* to jobs that are not yet running */
    /* Node affinity that its pods have on top of their own. A child with none has its parent's. */
    struct node_selector required_nodes;
    SLICE(struct node_term) preferred_nodes;

    bool unreclaimable;      /* no other queue's claim evicts its pods, or those below it */
    bool preemption_fence;   /* claims from within it find victims only within it */
    millis preemption_delay; /* 0 for the policy's */
};

struct queue_spec {
    atom path;      /* "root.a.b" */
    bool is_parent; /* it takes no pods, even while it has no children */
    struct queue_settings settings;
    /* For the leaves that rules create below it; NULL for those of its nearest ancestor with one.
     */
    const struct queue_settings *child_template;
};

struct lineage_step {
    atom name;
    int64_t weight;
};

/* A queue that is an object in the cluster. It replaces a configured one at the same path. */
struct queue_object {
    struct object object;
    atom parent; /* another object's name; NULL for the root */
    /* Instead of a parent: ancestors that need not be objects, from below the root, and then the
     * queue itself. It counts only in a tree with weights, and its last weight is then the queue's.
     */
    SLICE(struct lineage_step) lineage;
    struct queue_settings settings;
    uint64_t digest;        /* of its parent and settings, to tell a change of status alone */
    struct resources shown; /* the usage in its status */
    const char *warning;    /* what is wrong with it, though it is used; NULL if nothing is */
};

enum rule_source {
    RULE_NAMED, /* the queue that the pod, or its gang, names */
    RULE_USER,
    RULE_FIXED,
    RULE_NAMESPACE,
    RULE_NAMESPACE_PARENT, /* the parent queue that the pod's namespace names */
};

/* An empty filter passes everybody. A pattern is an unanchored regular expression, or NULL. */
struct rule_filter {
    bool deny;
    struct atoms users;
    struct atoms groups;
    const char *user_pattern;
    const char *group_pattern;
};

/* A name that starts with "root." is a path. Any other goes under the parent rule's queue, or the
 * root, with its dots spelt "_dot_" unless it is fixed. Case is ignored. */
struct placement_rule {
    enum rule_source source;
    atom value; /* RULE_FIXED */
    bool create;
    bool final; /* if it gives a name, no later rule is tried, even if that queue won't do */
    const struct placement_rule *parent;
    struct rule_filter filter;
};

/* What becomes of queue objects. */
struct queue_object_policy {
    enum queue_object_use {
        QUEUE_OBJECTS_TREE,
        QUEUE_OBJECTS_FLAT, /* all are children of the root */
        QUEUE_OBJECTS_IGNORED,
    } use;
    bool ignore_weights;
    bool ignore_deserved;
    bool ignore_limits; /* their maximums and guarantees */
    bool ignore_node_affinity;
    /* An object has no say in these two. */
    enum job_order job_order;
    bool share_before_priority;
    /* If set, a queue with no node affinity, inherited or its own, keeps to these nodes. */
    struct node_selector nodes_by_default;
};

/* When a gang that declares what it needs is told that its pods may be made. */
struct admission_policy {
    bool admit_all;
    /* If not 0, what is in use and what has been promised may be this share of the cluster. */
    int32_t overcommit_percent;
    bool check_resource_quotas;
};

struct queue_policy {
    SLICE(struct queue_spec) queues;    /* the root first, and each parent before its children */
    SLICE(struct placement_rule) rules; /* the first that gives a leaf which admits the job wins */
    struct queue_object_policy objects;
    struct admission_policy admission;
    /* Jobs go in the order in which their wait limits end, those with none last. One that is past
     * its limit is admitted whatever the overcommitment. */
    bool honour_wait_limits;
    millis wait_limit; /* for a job that has none of its own; 0 for none */
};

/* A ResourceQuota, with "requests." dropped from its names. */
struct resource_quota {
    struct object object;
    struct resources hard;
    struct resources used;
};

/* A deep copy, whose atoms the arena holds. */
struct queue_settings queue_settings_copy(struct arena *arena,
                                          const struct queue_settings *settings);
bool access_admits(const struct access_list *access, const struct submitter *submitter);
