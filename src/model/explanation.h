/* explanation.h - all that can be said of one pod: where it goes, or why it waits.
 * Everything that it points to lives in the arena that it was asked for with. */
#pragma once

#include "model/reason.h"
#include "model/resources.h"

struct plugin_score {
    const char *plugin;
    double score; /* weighted */
};

struct node_verdict {
    const char *name;
    bool feasible;
    double total;
    SLICE(struct plugin_score) scores; /* if feasible; a plugin with nothing to say is left out */
    SLICE(const char *) reasons;       /* if not: those of the first filter that failed */
};

enum pod_status {
    STATE_NOT_OURS, /* finished, being deleted, or another scheduler's to place */
    STATE_WAITING,
    STATE_PLACED, /* it has just been given its node, or will be at its turn */
    STATE_BOUND,
    STATE_EVICTED,
    STATE_COUNT,
};

/* What it would take for a pod to stop waiting. It tells more apart than a reason does. */
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_NEVER_FITS,    /* not even on empty nodes */
    OBSTACLE_NO_ROOM,       /* the nodes that it can use have too little free in all */
    OBSTACLE_FRAGMENTATION, /* they have enough, but not together */
    OBSTACLE_HELD,          /* it would fit but for room that is held for others */
    OBSTACLE_OTHER_PODS,    /* there is room, but affinity, spread or ports rule it out */
    OBSTACLE_QUOTA,
    OBSTACLE_QUEUE,
    OBSTACLE_MEMBERS,
    OBSTACLE_VOLUME,
    OBSTACLE_VICTIMS,
    OBSTACLE_GATES,
    OBSTACLE_BIND,
    OBSTACLE_DEFINITION, /* something in the pod or its gang must change */
    OBSTACLE_COUNT,
};

/* Among the pods and gangs that compete in its queue, by priority and then age. */
struct position {
    const char *queue; /* NULL if it is not in line */
    int64_t place;     /* from 1 */
    int64_t of;
};

struct eviction_view {
    const char *pod; /* "NAMESPACE/NAME", as is the claimant */
    const char *claimant;
    const char *node;
    const char *message;
};

struct explanation {
    const char *pod;  /* "NAMESPACE/NAME" */
    const char *gang; /* may be NULL */
    struct resources request;
    enum pod_status state;
    const char *node;    /* where the pod is or would go; NULL if it waits */
    const char *message; /* "" if it has a node */

    /* If it waits. The two sentences may be NULL. */
    enum reason reason;
    enum obstacle obstacle;
    struct position position;
    const char *nearest_miss; /* the least that it lacks: "2 more GPUs in rack b" */
    const char *preemption;   /* why evicting would or wouldn't help it */

    struct eviction_view eviction;       /* if it was evicted; its claimant may be NULL */
    SLICE(struct eviction_view) victims; /* those evicted for it, or for its gang */
    SLICE(struct node_verdict) nodes;    /* empty if the cause has nothing to do with nodes */
};

/* Their words in JSON, by value, ending with NULL. */
extern const char *const pod_status_names[];
extern const char *const obstacle_names[];
