/* journey.h - what has befallen one pod on its way to a node, and the spans that tell it.
 * A journey owns its strings, and keeps only a few events, so its size is bounded. */
#pragma once

#include "base/list.h"
#include "model/effect.h"
#include "model/view.h"
#include "serve/tracing/exporter.h"

struct interval {
    nanos began; /* 0 if it has not happened */
    nanos ended;
};

struct span_events {
    VECTOR(struct span_event) kept; /* the texts of their attributes are references to atoms */
    uint32_t dropped;
};

struct journey {
    struct link link;
    struct trace *trace; /* NULL until its bind is sent */
    struct arena arena;
    const char *uid;
    const char *name;
    atom namespace;
    atom gang;  /* may be NULL */
    atom queue; /* a reference; may be NULL */
    atom node;  /* a reference; NULL until its bind is sent */

    nanos waiting_since;
    struct span_events reasons;
    nanos preempted_at; /* 0 unless it has had pods evicted */
    struct span_events victims;
    struct interval placement; /* the step that gave it the room that it has */
};

enum journey_outcome {
    JOURNEY_BOUND,
    JOURNEY_BIND_FAILED,
    JOURNEY_TIMED_OUT,
    JOURNEY_WITHDRAWN,   /* deleted, bound by another, or no longer this instance's */
    JOURNEY_INTERRUPTED, /* berth has stopped, or has lost the lead */
};

struct ending {
    enum journey_outcome outcome;
    const char *failure; /* NULL unless it failed */
    nanos time;
};

struct journey *journey_create(const struct pod *pod, const struct progress_view *progress);
void journey_destroy(struct journey *journey);

/* Takes note of a WAITING or BIND effect for its pod, or an EVICT on its behalf. */
void journey_note(struct journey *journey, const struct effect *effect, struct interval step);
/* Exports its spans as children of the root. */
void journey_export(const struct journey *journey, const struct ending *ending,
                    const struct span *root, struct exporter *exporter);

/* Random, and never 0. */
uint64_t span_id_create(void);
