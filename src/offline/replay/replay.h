/* replay.h - a trace run through the engine under one policy, and what became of each pod.
 *
 * A replay owns all that it points to but its trace, which must outlive it. It reads no clock, so
 * the same trace and policy always give the same replay. Its times count from the first arrival.
 */
#pragma once

#include "model/policy.h"
#include "offline/replay/trace.h"

struct progress_listener {
    /* Called often, with how many pods have met their fate. May be NULL. */
    void (*advance)(void *context, size_t done, size_t total);
    void *context;
};

struct replay_request {
    const struct trace *trace;
    struct policy *policy; /* replay_run takes it, also on failure */
    bool fill;             /* pods come one at a time and stay, or are dropped */
    bool skips_causes;     /* a fill then spends no time on why it drops a pod */
    struct progress_listener progress;
};

struct pod_fate {
    const struct trace_pod *pod;
    bool done;        /* it ran to its end, or in a fill has its place */
    atom queue;       /* the path that the policy gave it; NULL if it gave none */
    atom node;        /* of its last start; NULL if it had none */
    uint64_t devices; /* there: a bit for each device's number */
    millis start;     /* likewise */
    millis waited;    /* before its first start and after each eviction, together */
    millis lost;      /* the time that it had run when it was evicted, together */
    int64_t evictions;
    /* Unless it is done: why. */
    const char *reason;
    atom message;
};

/* The state of the cluster from one point until the next. */
struct level {
    int64_t at; /* a time; in a fill, the thousandths of GPUs that pods have asked for so far */
    struct load allocated;
    size_t waiting;
};

struct replay {
    struct arena arena;
    const struct trace *trace;
    bool fill;
    SLICE(struct pod_fate) fates;           /* one for each of the trace's pods, in its order */
    VECTOR(const struct pod_fate *) starts; /* in the order of the decisions */
    VECTOR(struct level) levels;            /* at least one; `at` starts at 0 and rises */
};

/* NULL if the engine refuses the policy. */
struct replay *replay_run(const struct replay_request *request, struct error *error);
/* Accepts NULL. */
void replay_free(struct replay *replay);
