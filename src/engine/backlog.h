/* backlog.h - running sums of the pods that wait, so that no view has to go over the pods.
 *
 * No decision reads them. A backlog owns no memory while no pod is in it.
 *
 * Invariant, between calls to the engine: a task is counted exactly while it waits. It is then in
 * its job's backlog, in that of the job's queue unless the job is rejected, and in the waiting
 * lists of its job and of the engine.
 */
#pragma once

#include "base/error.h"
#include "base/waitlist.h"
#include "ledger/tally.h"

struct engine;
struct job;
struct shape;
struct task;

struct backlog {
    struct tally pending;
    size_t pods;
};

/* A place in a waiting list: the longest wait goes first, and gated pods last. */
struct wait_entry {
    struct heap_entry entry;
    millis since;
    uint64_t sequence;
    bool gated;
};

/* A task embeds this, zeroed. */
struct counted_wait {
    const struct shape *shape; /* its pod's; NULL while it is not counted */
    struct wait_entry in_job;
    struct wait_entry in_engine;
};

/* Call it when the task may have begun or ceased to wait, before its former pod is freed. */
void backlog_note(struct engine *engine, struct task *task);
/* Call it before the task leaves its job. */
void backlog_leave(struct engine *engine, struct task *task);
/* Call it when the job's queue has changed, while the former queue still exists. */
void backlog_follow_queue(struct job *job);

/* The pod that has waited longest, a gated one only if all are; NULL if none waits. */
const struct task *backlog_oldest_of_job(const struct job *job);
const struct task *backlog_oldest(const struct engine *engine);

bool backlog_audit(const struct engine *engine, struct error *error);
