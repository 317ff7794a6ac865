/* shape.h - what placement reads of a pod, interned so that alike pods share their work.
 *
 * The three values here follow shared.h: draft, fill in from draft->shared.arena, intern. Interning
 * consumes the draft and gives a reference. Releasing accepts NULL, and also discards a draft.
 */
#pragma once

#include "model/node.h"
#include "model/shared.h"

struct amendment;

struct toleration {
    atom key;   /* NULL for any key */
    atom value; /* NULL for any value (operator Exists); "" for Equal with no value */
    enum taint_effect effect;
};

/* The constraints that depend on the node object alone. Pods of different sizes share them. */
struct node_rules {
    struct shared shared;
    SLICE(struct toleration) tolerations;
    struct labels node_selector;
    struct node_selector required;
    struct node_terms preferred;
};

struct host_port {
    atom protocol; /* never NULL */
    atom address;  /* NULL for every address */
    int32_t port;
};

struct pod_term {
    struct selector selector; /* with matchLabelKeys and mismatchLabelKeys merged in */
    struct atoms namespaces;  /* the pod's own, if the term names none and has no selector */
    struct selector namespace_selector;
    atom topology_key;
    int32_t weight; /* of a preferred term */
};

struct pod_terms {
    struct pod_term *items;
    size_t count;
};

struct spread_constraint {
    struct selector selector; /* with matchLabelKeys merged in */
    atom topology_key;
    int32_t max_skew;
    int32_t min_domains; /* 1 if unset */
    bool hard;
    bool honour_node_affinity;
    bool honour_taints;
};

struct spread_constraints {
    struct spread_constraint *items;
    size_t count;
};

/* CPU and memory as the allocation scores count them, with a default for each absent request. */
struct scored_request {
    int64_t cpu;
    int64_t memory;
};

struct shape {
    struct shared shared;
    /* The effective request, for fit, quota and preemption alike. It has no zero amounts, and
     * includes one of "pods". */
    struct resources request;
    struct scored_request scored_placed;   /* what it adds to its node */
    struct scored_request scored_incoming; /* what it is scored with; ignores pod-level requests */
    const struct node_rules *rules;        /* a reference that the shape owns; never NULL */
    const struct amendment *amendment;     /* the same, but NULL for most pods */
    const struct device_request *devices;  /* likewise */
    SLICE(struct host_port) ports;
    struct atoms images; /* one for each container, init ones too, with ":latest" added */
    struct pod_terms affinity;
    struct pod_terms anti_affinity;
    struct pod_terms preferred_affinity;
    struct pod_terms preferred_anti_affinity;
    struct spread_constraints spread;
};

/* What other pods' selectors see of a pod. It is apart from the shape because the pods of one
 * StatefulSet or indexed Job differ in nothing else. */
struct identity {
    struct shared shared;
    atom namespace;
    struct labels labels;
};

struct node_rules *node_rules_draft(void);
const struct node_rules *node_rules_intern(struct node_rules *draft);
void node_rules_release(const struct node_rules *rules);

struct shape *shape_draft(void);
const struct shape *shape_intern(struct shape *draft);
void shape_release(const struct shape *shape);

struct identity *identity_draft(void);
/* A draft that takes one allocation, which matters where every pod has labels of its own. */
struct identity *identity_draft_for(size_t label_count);
const struct identity *identity_intern(struct identity *draft);
void identity_release(const struct identity *identity);

/* Each gives another reference to an interned value. */
const struct node_rules *node_rules_retain(const struct node_rules *rules);
const struct shape *shape_retain(const struct shape *shape);
const struct identity *identity_retain(const struct identity *identity);

/* Whole ones or parts. */
bool shape_wants_gpus(const struct shape *shape);

bool node_rules_tolerate(const struct node_rules *rules, const struct taint *taint);
/* True if every NoSchedule and NoExecute taint is tolerated. */
bool node_rules_tolerate_node(const struct node_rules *rules, const struct node *node);
/* True if the node selector and the required node affinity both hold. */
bool node_rules_select(const struct node_rules *rules, const struct node *node);
