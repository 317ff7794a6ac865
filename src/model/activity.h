/* activity.h - what a running instance has done since its start. A zeroed one has done nothing. */
#pragma once

#include "base/histogram.h"
#include "model/effect.h"

struct activity {
    uint64_t binds;
    uint64_t failed_binds;
    uint64_t evictions[EVICTION_RULE_COUNT];
    uint64_t failed_evictions;
    struct histogram steps;
    struct histogram bind_times;       /* from the decision to the server's answer */
    struct histogram scheduling_times; /* from the start of a pod's wait to that answer */
};
