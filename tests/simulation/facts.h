/* facts.h - the simulated cluster as plain numbers.
 *
 * The checks reason about these alone, so they share no code with what they judge. objects.h turns
 * them into what the engine reads. Things refer to each other by number, or by NONE.
 */
#pragma once

#include "model/pod.h"
#include "model/policy.h"

enum {
    NONE = -1,
    /* Within these two, the engine's search for a gang's placement is complete. */
    MOST_NODES = 5,
    MOST_MEMBERS = 5,
    MOST_WORKLOADS = 16,
    RACKS = 2,
    COLOURS = 3,
    USERS = 2,
};

enum resource {
    CPUS,
    GPUS,
    PODS,
    RESOURCE_KINDS,
};

struct amounts {
    int of[RESOURCE_KINDS];
};

/* Queues */

enum queue_number {
    QUEUE_A,
    QUEUE_B, /* the parent of the next two */
    QUEUE_B_X,
    QUEUE_B_Y,
    QUEUE_C, /* an object, which may come and go; the others are configured */
    QUEUES,
};

/* A figure of 0 constrains nothing. */
struct queue_facts {
    struct amounts maximum;
    struct amounts user_maximum;
    struct amounts guaranteed;
    int max_jobs;
    int weight;
    bool closed;
    bool fair;
};

struct configuration {
    struct queue_facts queues[QUEUE_C];
    struct reservation_policy reservation;
    struct gang_policy gangs;
    struct preemption_policy preemption;
};

/* Workloads */

enum workload_kind {
    LONE_PODS,
    FOREIGN_PODS,
    PLAIN_GANG,    /* its pods give its minimum */
    GROUP_GANG,    /* a group object does */
    DECLARED_GANG, /* it can start before its members exist */
    WORKLOAD_KINDS,
};

enum role_number {
    LEADER, /* the first slot */
    WORKER,
    ROLES,
};

/* A controller and the template of its pods. It is one job, and doesn't change once it is made. */
struct workload {
    enum workload_kind kind;
    int size;    /* a gang with more pods than its minimum is elastic */
    int minimum; /* a group's object may come to say otherwise */
    struct amounts requests[ROLES];
    enum queue_number queue;
    int user;
    int priority;

    int colour;      /* a label */
    int shuns;       /* the colour to which it has anti-affinity, or NONE */
    bool shuns_rack; /* else only the node */
    int only_rack;   /* its node selector, or NONE */
    enum rack_rule {
        ANY_RACKS,
        ONE_RACK_PREFERRED,
        ONE_RACK_REQUIRED,
    } racks;

    bool needs_leader;    /* the role has a minimum of 1 */
    bool leader_drives;   /* a declared gang's workers come once it runs, and declare nothing */
    bool needs_admission; /* of a group */
    bool fails_on_timeout;
    millis timeout;
    millis run_limit;
    millis keep_room_for;
    bool never_preempts;
    enum consent consent;

    bool replaces_pods;
    bool reuses_names;
};

/* API objects */

enum record_kind {
    POD_RECORD,
    NODE_RECORD,
    GROUP_RECORD,  /* numbered as its workload is */
    QUEUE_RECORD,  /* QUEUE_C's, which has the number 0 */
    BUDGET_RECORD, /* numbered as the colour that it covers is */
    RECORD_KINDS,
};

struct pod_state {
    int workload;
    int slot;
    struct amounts request;
    int node;
    int nominated;
    enum pod_phase phase;
    bool gated;
    millis started;
    millis deletion_due; /* 0 unless it is terminating */
    struct start_mark mark;
};

struct node_state {
    struct amounts allocatable;
    int rack; /* may be NONE */
    bool cordoned;
};

struct group_state {
    int minimum;
    bool admitted;
    bool started;
};

/* One version of one object. A pod's number is its UID; other kinds' numbers are their names. */
struct record {
    enum record_kind kind;
    int number;
    bool exists;
    int incarnation; /* tells namesakes apart */
    millis created;
    union {
        struct pod_state pod;
        struct node_state node;
        struct group_state group;
        struct queue_facts queue;
        int disruptions_allowed;
    };
};

struct records {
    struct record *items;
    size_t count;
    size_t capacity;
};

/* Every object, as someone knows them. A zeroed one is empty. */
struct snapshot {
    struct records of[RECORD_KINDS]; /* by number */
};

#define EACH_EXISTING(record, snapshot, kind)   \
    VECTOR_EACH (record, &(snapshot)->of[kind]) \
        if (record->exists)

/* NULL if it doesn't exist. Valid until the next is put. */
const struct record *snapshot_find(const struct snapshot *snapshot, enum record_kind kind,
                                   int number);
void snapshot_put(struct snapshot *snapshot, const struct record *record);
void snapshot_free(struct snapshot *snapshot);

extern const char *const queue_paths[QUEUES];
/* NONE below the root. */
int queue_parent(int queue);

static inline bool workload_is_gang(const struct workload *workload)
{
    return workload->kind >= PLAIN_GANG;
}

static inline enum role_number role_of_slot(int slot)
{
    return slot == 0 ? LEADER : WORKER;
}

static inline bool pod_has_ended(const struct pod_state *pod)
{
    return pod->phase == POD_SUCCEEDED || pod->phase == POD_FAILED;
}
