/* view.h - read-only pictures of the engine's state, for tables, JSON and metrics.
 * A view is a copy that lives in the arena it was asked for with, except for the objects that it
 * points to, which are valid until the next event is applied. */
#pragma once

#include "model/explanation.h"
#include "model/pod.h"

/* Since the start, which is not counted. */
struct reload_counts {
    uint64_t applied;
    uint64_t rejected;
    bool last_rejected;
};

/* Of a running instance. */
struct run_status {
    bool leading;
    bool dry_run;
    uint64_t steps;
    uint64_t terms; /* times that it has begun to lead */
};

/* Where a walk over a list stands. Ask again with the same page until it is done. A walk meets once
 * each item that is there throughout, whatever else comes and goes. A filtered page looks at a
 * bounded number of items, so it may be short, even empty, without being the last. */
struct page {
    uint64_t cursor; /* 0 at first; each call moves it on */
    size_t limit;    /* the most items that a call gives */
    bool done;
    size_t total; /* that pass the filter, on all pages; TOTAL_UNKNOWN if that would take a scan */
};

#define TOTAL_UNKNOWN SIZE_MAX

/* What a waiting pod was last found to wait for. It is not worked out anew. */
struct wait_view {
    const char *message; /* NULL if it doesn't wait, or has not been tried yet */
    enum reason reason;  /* if there is a message */
    millis since;        /* 0 if it doesn't wait */
};

struct node_view {
    const struct node *node;
    struct resources used; /* one amount for each allocatable resource, in the same order */
    struct resources held; /* likewise; by all holds */
    const struct device_use *devices; /* one for each of the node's; borrowed, as the node is */
    size_t pods;
    bool reserved; /* a reservation has a seat on it */
};

struct node_views {
    struct node_view *items;
    size_t count;
};

/* Its atoms are valid as an object is. */
struct progress_view {
    millis waiting_since;
    atom gang;  /* may be NULL */
    atom queue; /* a path; NULL if none takes the pod */
};

struct queue_view {
    const char *path;
    const char *name;   /* the last part of its path, or its object's name */
    const char *parent; /* a path; NULL for the root */
    size_t depth;       /* 0 for the root */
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

struct gang_view {
    const char *stage; /* undefined, refused, unadmitted, gathering, placing, started or timedOut */
    int32_t minimum;   /* 0 while nothing defines it */
    size_t members;
};

struct job_view {
    uint64_t id; /* never 0, and never used again by this engine */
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

    bool is_application;          /* its name is the one that its pods give as their application */
    struct atoms groups;          /* its user's; valid as an object is */
    const char *charged_group;    /* the one whose limit applies to it; may be NULL */
    int32_t priority;             /* that of the pod below, else of its first */
    const struct pod *oldest;     /* the pod that has waited longest; NULL if none waits */
    struct wait_view wait;        /* that pod's, else its gang's */
    const struct gang_view *gang; /* NULL if it is none */
};

/* In order of first sight. */
struct job_views {
    struct job_view *items;
    size_t count;
};

#define JOB_STATE_BIT(state) (1U << (state))

/* A job must pass every field that is set. */
struct job_filter {
    const char *queue;  /* a path; the queues below it count too */
    const char *name;   /* exactly */
    const char *search; /* in NAMESPACE/NAME or the user, in any case */
    unsigned states;    /* JOB_STATE_BITs */
    bool waiting;       /* a pod of its waits, or its gang does */
};

enum pod_view_state {
    POD_STATE_ANY, /* in filters only */
    POD_STATE_WAITING,
    POD_STATE_BOUND, /* it has room, though its bind may be in flight or await volumes */
    POD_STATE_OTHER, /* finished, or unbound and either being deleted or not this scheduler's */
};

struct pod_view {
    const struct pod *pod;
    enum pod_view_state state;
    const char *node;      /* NULL unless it has room */
    const char *nominated; /* the node that is being cleared for it; may be NULL */
    millis placed_at;      /* if it has room: when berth placed it, or first saw it bound */
    uint64_t job;          /* 0 for another scheduler's pod */
    const char *job_name;  /* may be NULL */
    const char *queue;     /* NULL for another scheduler's pod, and a rejected one */
    struct wait_view wait;
};

/* In order of first sight; a job's, in the order in which they joined it. */
struct pod_views {
    struct pod_view *items;
    size_t count;
};

/* A pod must pass every field that is set. With a job or a node, only its pods are looked at. */
struct pod_filter {
    uint64_t job;
    const char *node;
    enum pod_view_state state;
};

enum {
    HOLD_VIEW_NODES = 8
};

struct hold_view {
    const char *kind;          /* reservation, eviction, members, replacement or promise */
    const char *holder;        /* NAMESPACE/ and a pod, a gang or a replacement key; may be NULL */
    uint64_t job;              /* 0 if it has none */
    const char *queue;         /* may be NULL */
    SLICE(const char *) nodes; /* the first HOLD_VIEW_NODES */
    size_t node_count;
    struct resources resources;
    millis expires;
};

/* In order of creation. */
struct hold_views {
    struct hold_view *items;
    size_t count;
};

struct cluster_view {
    size_t nodes;
    size_t unschedulable_nodes;
    uint64_t node_epoch; /* moves when a node object comes, goes or changes */
    size_t jobs;
    size_t holds;
    size_t bound_pods;   /* berth's, as in POD_STATE_BOUND */
    size_t foreign_pods; /* other schedulers' that have room */
    size_t waiting_pods;
    size_t waiting_by_reason[REASON_COUNT];
    size_t untried_pods;   /* waiting, with no reason yet */
    millis oldest_waiting; /* since when; 0 if none waits but gated pods */
    struct resources capacity;
    struct resources used; /* on the nodes, by all pods; the same names in the same order */
};
