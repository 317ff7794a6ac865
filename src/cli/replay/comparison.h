/* comparison.h - one trace under one or more policies, and the ways to print that.
 * A comparison owns its reports, and borrows all else. */
#pragma once

#include "offline/replay/report.h"

struct comparison {
    const struct trace *trace;
    bool fill;
    const char *subject;           /* a sentence on what was replayed */
    VECTOR(struct report) reports; /* at least one */
};

/* The moments between intervals, from the first's start to the last's end. */
struct bounds {
    millis *items;
    size_t count;
    size_t capacity;
};

struct names {
    const char **items;
    size_t count;
    size_t capacity;
};

/* When the longest replay ends. */
millis comparison_end(const struct comparison *comparison);
/* The same, or where their busy time ends if draining the cluster takes most of the time. */
millis comparison_busy_end(const struct comparison *comparison);
/* Every policy's queues, in order and once each. The caller frees the vector. */
struct names comparison_queues(const struct comparison *comparison);

/* The least round length of time of which `most` cover the span. */
millis round_step(millis span, size_t most);
/* Adds at most `most` intervals of a round length, from the last bound or else 0, up to `end`. */
void bounds_extend(struct bounds *bounds, millis end, size_t most);

void print_replay_json(const struct comparison *comparison);
void print_replay_tables(const struct comparison *comparison);
void print_replay_html(const struct comparison *comparison);
