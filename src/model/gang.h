/* gang.h - pods that start together, in the one form to which every dialect is translated.
 * Rules are interned as shared.h describes. Everything else lives in its object's arena. */
#pragma once

#include "model/object.h"
#include "model/shape.h"

enum {
    /* Of a gang's minimum, and of its roles' minimums together. */
    GANG_MAX_MINIMUM = 100000,
    /* Of required, and of preferred, topology keys. */
    GANG_MAX_LEVELS = 16,
};

struct role {
    atom name;
    int32_t minimum;
    /* If members are declared before they exist, what they will look like: references that the
     * rules own. The gang then starts without them, and room is held for them. Else both NULL. */
    const struct shape *shape;
    const struct identity *identity;
};

/* One key by which sibling domains are tried. */
struct domain_order {
    atom resource;
    bool by_room; /* else by what is allocatable */
    bool descending;
};

/* How close together members must, or would like to, sit. A zeroed one asks for nothing. */
struct locality {
    struct node_selector nodes;
    /* Node label keys, coarse to fine. The gang stays within one value of every required key. */
    struct atoms required;
    struct atoms preferred;
    SLICE(struct domain_order) order; /* if empty, the tightest fit goes first */

    /* The tiers of network domains can be the levels instead of labels. */
    enum tier_use {
        TIERS_UNUSED,
        TIERS_PREFERRED,
        TIERS_REQUIRED, /* one domain of the highest tier allowed, or of a lower one */
    } tiers;
    int32_t highest_tier; /* 0 for the highest that there is */
    atom highest_tier_name;
};

/* What becomes of a gang that has not started in time. */
enum timeout_action {
    TIMEOUT_NONE,
    /* These two count from when a first member would have fitted. The same time-out then bounds how
     * long room is held for declared members. */
    TIMEOUT_DISSOLVES, /* its members go on as lone pods */
    TIMEOUT_FAILS,     /* its waiting members are failed */
    /* This one counts from the creation of its object. */
    TIMEOUT_ABANDONS, /* its members wait for good */
};

struct gang_rules {
    struct shared shared;
    int32_t minimum;      /* the roles' minimums apply as well, even if they add up to more */
    bool minimum_assumed; /* the pod gave none, so any other member's rules come first */
    SLICE(struct role) roles;
    struct locality locality;
    enum timeout_action on_timeout;
    millis timeout;
    millis wait_limit;   /* see queue_policy; 0 for the policy's */
    bool evicted_whole;  /* no member may be evicted alone, even above the minimum */
    atom priority_class; /* NULL for the highest of its waiting members' priorities */
    atom queue;          /* NULL to leave it to its pods */
    /* Its controller may make no pod until it is admitted, for which this much must be possible. */
    bool needs_admission;
    struct resources minimum_resources;
    atom problem; /* a sentence, if the definition can't be honoured; its members wait with it */
    const struct gang_rules *lenders[2]; /* references to those that it was combined from, if any */
    struct text spelling;                /* see gang_rules_remember; not part of the value */
};

/* Names a gang within its namespace. */
struct gang_name {
    /* As its object has them. Gangs that pods declare have a family that no object has. */
    atom family;
    atom name;
    /* Where one object defines several gangs: which definition, and which copy of it. */
    atom part;
    atom replica;
};

/* Goes on each Binding of a gang's first start. If the members created up to `newest` still give
 * the same digest, none has left; if fewer than `minimum` were bound, it never started whole. */
struct start_mark {
    int32_t minimum; /* 0 if there is no mark */
    millis newest;
    uint64_t digest;
};

struct membership {
    struct gang_name gang;
    atom role;
    const struct gang_rules *rules; /* a reference, if the pod declares the gang itself */
    bool optional;                  /* while nothing defines the gang, the pod goes alone */
    const char *advice; /* a constant: how to define the gang, if nothing does; may be NULL */
    struct start_mark mark;
};

struct gang_part {
    atom name;                      /* NULL in an object that defines one gang */
    const struct gang_rules *rules; /* a reference */
};

/* An object that defines gangs, such as a PodGroup. */
struct gang_object {
    struct object object;
    SLICE(struct gang_part) parts;
    /* What its status says, which is all that a restarted berth knows of its past. */
    bool shown_admitted;
    bool shown_started;
    const void *shown; /* the rest of it, in its dialect's own form, so as to skip idle writes */
};

/* The facts from which each dialect derives a status. */
struct gang_status {
    int32_t minimum;
    /* Members that exist. Each is counted under one of the first four. */
    int32_t waiting;
    int32_t bound; /* not finished; terminating ones too */
    int32_t succeeded;
    int32_t failed;
    int32_t running; /* those of `bound` whose phase is Running */
    int32_t gated;   /* those of `waiting` that have scheduling gates */
    bool admitted;
    bool started; /* its minimum is bound, or has been */
    bool timed_out;
    bool unschedulable;  /* enough members exist, but they don't fit */
    const char *message; /* why it waits; "" if it doesn't */
};

/* Regular expressions, any of which may match anywhere in a name. */
struct patterns {
    const char **items;
    size_t count;
};

/* Nodes that are close in the network, and other such domains. Cluster-wide. */
struct network_domain {
    struct object object;
    int32_t tier; /* lower is closer */
    atom tier_name;
    struct atoms node_names;
    struct patterns node_patterns;
    SLICE(struct selector) node_selectors;
    struct atoms child_names;
    struct patterns child_patterns;
};

struct gang_rules *gang_rules_draft(void);
const struct gang_rules *gang_rules_intern(struct gang_rules *draft);
const struct gang_rules *gang_rules_retain(const struct gang_rules *rules);
/* Accepts NULL, and also discards a draft. */
void gang_rules_release(const struct gang_rules *rules);
/* A new reference to rules like the first, but with the locality of the second. */
const struct gang_rules *gang_rules_combine(const struct gang_rules *rules,
                                            const struct gang_rules *located);
/* NULL if there is none. */
const struct role *gang_rules_find_role(const struct gang_rules *rules, atom name);

/* Spares a dialect from parsing what many pods repeat. While interned rules live, they can be
 * recalled, as a new reference, by the last spelling that was given for them; else it gives NULL.
 */
void gang_rules_remember(const struct gang_rules *rules, const struct text *spelling);
const struct gang_rules *gang_rules_recall(const struct text *spelling);

bool locality_is_set(const struct locality *locality);
/* Either may be NULL. Marks are not compared. */
bool memberships_equal(const struct membership *a, const struct membership *b);
