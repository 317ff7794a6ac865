/* histogram.h - counts of durations, in buckets from 0.1 ms to a day. A zeroed one is empty. */
#pragma once

#include "base/util.h"

enum {
    HISTOGRAM_BOUNDS = 23
};

/* In seconds, ascending. A bucket includes its bound. */
extern const double histogram_bounds[HISTOGRAM_BOUNDS];

struct histogram {
    uint64_t counts[HISTOGRAM_BOUNDS + 1]; /* not cumulative; the last has no bound */
    double seconds;
};

void histogram_add(struct histogram *histogram, nanos duration);
