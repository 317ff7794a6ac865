/* report.h - the figures of one replay. A report owns its replay, and borrows its name. */
#pragma once

#include "offline/replay/replay.h"

enum {
    SIZE_CLASSES = 7,
    WAIT_PERCENTILES = 4, /* the 50th, 90th, 99th and 100th */
};

/* Percentages of the cluster's capacity; 0 of a resource that it lacks. */
struct shares {
    double gpu;
    double cpu;
    double memory;
};

/* The pods of one size or queue, or all of them. */
struct cohort {
    const char *name;
    size_t pods;
    size_t done;
    /* Of those that are done; percentiles by nearest rank. */
    millis mean_wait;
    millis waits[WAIT_PERCENTILES];
    int64_t evictions;
    size_t evicted_pods;
    double lost_gpu_seconds;
    double lost_cpu_seconds;
};

struct cause {
    const struct pod_fate *first; /* it has the reason */
    size_t pods;
};

struct report {
    const char *name;
    struct replay *replay;
    struct load capacity;
    struct level last;   /* its `at` is the length of the replay, or a fill's whole demand */
    millis busy_end;     /* by then every pod has arrived, and 99% of all starts are over */
    struct shares peak;  /* each at its own moment */
    double lost_percent; /* of all the GPU time that was allocated */
    struct cohort all;
    struct cohort by_size[SIZE_CLASSES]; /* by the GPUs of the pod, or of its whole gang */
    VECTOR(struct cohort) by_queue;      /* in order of name */
    VECTOR(struct cause) causes;         /* of the pods that are not done, by reason */
};

/* Means over a stretch of time. */
struct interval {
    struct shares allocated;
    double waiting;
};

/* Takes the replay. */
struct report report_make(const char *name, struct replay *replay);
void report_free(struct report *report);

struct shares report_shares(const struct report *report, const struct load *load);
/* The level in force at a time, or in a fill at a demand. */
const struct level *report_level_at(const struct report *report, int64_t at);
/* All zero for an empty stretch. */
struct interval report_interval(const struct report *report, millis from, millis to);
/* NULL if no pod was in it. */
const struct cohort *report_find_queue(const struct report *report, const char *name);
