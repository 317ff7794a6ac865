/* contest.h - a small cluster as plain numbers, and an oracle that judges evictions in it.
 * The oracle shares no code with the engine: it adds up pods, and tries every assignment. */
#pragma once

#include "base/util.h"
#include "base/vector.h"

enum {
    CONTEST_RESOURCES = 2, /* CPUs and GPUs */
    CONTEST_ZONES = 2,
    CONTEST_MOST_NODES = 5,
    CONTEST_MOST_JOBS = 16,
    CONTEST_MOST_MEMBERS = 4,
    /* Queues 0 and 1 are the children of CONTEST_PARENT; 2 and 3 are the root's. */
    CONTEST_LEAVES = 4,
    CONTEST_PARENT = CONTEST_LEAVES,
    CONTEST_QUEUES,
    NOWHERE = -1,
};

/* An amount of 0 is not set. */
struct contest_queue {
    int guaranteed[CONTEST_RESOURCES];
    int deserved[CONTEST_RESOURCES];
    int maximum[CONTEST_RESOURCES];
    int weight;
    bool unreclaimable;
    bool fenced;
};

/* Alike pods that a controller keeps in being. */
struct contest_job {
    int queue;
    int priority;
    int request[CONTEST_RESOURCES];
    int size;
    int minimum; /* 0 if it is no gang */
    bool in_one_zone;
    bool has_port;
    bool never_preempts;
    bool consents;
    bool refuses;
    bool foreign;
    bool budgeted;
    bool replaces_early; /* while the victim is still ending */
    int arrives;         /* in seconds, as are all times here */
};

enum contest_state {
    CONTEST_WAITING,
    CONTEST_RUNNING,
    CONTEST_DOOMED, /* evicted by the decision that is being judged */
    CONTEST_LEAVING,
    CONTEST_GONE,
};

struct contest_pod {
    const char *name;
    int job;
    enum contest_state state;
    int node; /* if it waits: its nomination, or NOWHERE */
    int created;
    int started;
    int ends;
    bool has_evicted;
    int claimed; /* when it last did */
};

struct contest_rules {
    bool enabled, by_priority, within_queue;
    bool reclaim, by_weight, spares_higher;
    bool needs_consent, strict_budgets, foreign_victims;
    bool reserves;
    int delay, minimum_run_time;
};

struct contest {
    struct contest_rules rules;
    int node_count;
    int capacity[CONTEST_MOST_NODES][CONTEST_RESOURCES]; /* nodes take zones in turn */
    struct contest_queue queues[CONTEST_QUEUES];
    int job_count;
    struct contest_job jobs[CONTEST_MOST_JOBS];
    int budget; /* the disruptions that are still allowed among budgeted jobs */
    VECTOR(struct contest_pod) pods;
    int now;
};

/* Both judge the doomed pods, which are going for the claimant, and give a fault or else NULL. */
const char *contest_find_wrong(const struct contest *contest, const struct contest_pod *claimant);
/* It takes every other nomination to stand, and knows nothing of reservations. */
const char *contest_find_waste(const struct contest *contest, const struct contest_pod *claimant);
/* For a pod that has evicted and still waits: whether a pod that outranks it has started since,
 * or its own gang has been evicted. */
bool contest_excuses_wait(const struct contest *contest, const struct contest_pod *claimant);

int contest_count(const struct contest *contest, int job, enum contest_state state);
