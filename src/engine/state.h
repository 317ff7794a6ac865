/* state.h - the inside of the engine, shared by its parts and hidden from its drivers. */
#pragma once

#include "engine/engine.h"
#include "engine/news.h"
#include "engine/task.h"

struct source {
    uint32_t generation; /* of its latest list */
    bool listing;
};

struct engine {
    millis now;
    struct policy *policy;
    struct arena pipeline_arena;
    SLICE(struct pipeline) pipelines; /* one for each of the policy's profiles */
    void **plugin_states;

    struct world world;
    struct source sources[EVENT_MAX_SOURCES];
    size_t open_lists;
    struct map tasks_by_uid;
    struct list tasks;
    uint64_t next_sequence;
    bool tasks_removed; /* since the caches were last trimmed */

    struct placer placer;
    struct timers timers;
    struct lanes lanes;
    struct news news;

    struct {
        const char *pod_uid;
        struct arena *arena;
        struct explanation *out;
    } trace;
};
