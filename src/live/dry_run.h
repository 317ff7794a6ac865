/* dry_run.h - stands where the writer would, and reports what berth would have done.
 *
 * A pod that berth would bind keeps its room in the ledger until another scheduler binds it, or it
 * goes. So each decision is made on the real cluster, plus the decisions not yet overtaken.
 */
#pragma once

#include "engine/engine.h"

enum finding_kind {
    FINDING_BIND,
    FINDING_WAIT,
    FINDING_EVICT,
    FINDING_FAIL,
    /* Another scheduler has bound a pod that berth had decided on. */
    FINDING_SAME_NODE,
    FINDING_OTHER_NODE,
    FINDING_NO_NODE, /* berth would have had it wait */
    FINDING_KIND_COUNT,
};

/* Borrowed for the call. Whatever doesn't apply is NULL. */
struct finding {
    enum finding_kind kind;
    const struct pod *pod;
    const char *node; /* berth's choice, or a victim's node */
    const char *reason;
    const char *message;
};

struct dry_run {
    void (*report)(void *context, const struct finding *finding);
    void *context;
};

void dry_run_note_effect(const struct dry_run *dry_run, const struct effect *effect);
/* Call it before the engine gets the event. */
void dry_run_note_event(const struct dry_run *dry_run, const struct engine *engine,
                        const struct event *event);
