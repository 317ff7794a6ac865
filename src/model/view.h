/* view.h - read-only pictures of the engine's state, for tables, JSON and metrics.
 * A view is a copy that lives in the arena it was asked for with, except for the objects that it
 * points to, which are valid until the next event is applied. */
#pragma once

#include "model/pod.h"
#include "model/reason.h"

/* Since the start, which is not counted. */
struct reload_counts {
    uint64_t applied;
    uint64_t rejected;
};

/* Of a running instance. */
struct run_status {
    bool leading;
    uint64_t steps;
};

struct node_view {
    const struct node *node;
    struct resources used; /* one amount for each allocatable resource, in the same order */
};

struct node_views {
    struct node_view *items;
    size_t count;
};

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

struct explanation {
    const char *node;                 /* where the pod is or would go; NULL if it waits */
    enum reason reason;               /* if it waits */
    const char *message;              /* "" unless it waits */
    const char *preemption;           /* why evicting would or wouldn't help it; may be NULL */
    SLICE(struct node_verdict) nodes; /* empty if the cause has nothing to do with nodes */
};

struct queue_view {
    const char *path;
    const char *name; /* the last part of its path, or its object's name */
    size_t depth;     /* 0 for the root */
    bool is_leaf;
    bool is_dynamic; /* a rule made it */
    bool is_draining;
    const struct queue_settings *settings; /* valid as an object is */
    struct resources used;
    struct resources pending;
    size_t running_jobs;
    size_t waiting_pods;
};

/* Each parent comes before its children, which are in order of name. */
struct queue_views {
    struct queue_view *items;
    size_t count;
};

enum job_state {
    JOB_ACCEPTED, /* it has a queue, and no pod with room */
    JOB_RUNNING,
    JOB_COMPLETING, /* it has no pods left; a new one revives it */
    JOB_REJECTED,   /* no queue takes it */
    JOB_FAILED,     /* its gang timed out */
};

struct job_view {
    const char *namespace;
    const char *name;  /* its application, gang or owner; NULL for a namespace's bare pods */
    const char *queue; /* a path; NULL if it is rejected */
    const char *user;
    enum job_state state;
    const char *refusal; /* why it is rejected */
    millis created;
    struct resources used;
    struct resources pending;
    size_t placed_pods;
    size_t waiting_pods;
};

/* In order of first sight. */
struct job_views {
    struct job_view *items;
    size_t count;
};
