/* task.h - the engine's record of one pod, keyed by UID, and how events change it.
 *
 * A task owns its pod. It exists from the pod's first sight until the pod is deleted, or finishes
 * outside any gang.
 *
 * Invariants:
 *  - a pod seen bound holds room on that node until it finishes, whoever placed it;
 *  - a task waits exactly when it is berth's and this instance's, holds no room, and is neither
 *    finished nor being deleted. It is then in a lane, unless its gang waits for it.
 */
#pragma once

#include "engine/backlog.h"
#include "engine/lane.h"
#include "model/effect.h"

struct task {
    struct pod *pod;
    struct link link;
    struct origin origin;
    struct allocation allocation;
    struct unit unit;
    const struct pipeline *pipeline; /* NULL for another scheduler's pod */
    struct job *job;                 /* likewise */
    struct link in_job;
    uint64_t number; /* in the engine's roll */
    uint64_t number_in_job;
    struct counted_wait wait;
    struct gang *gang; /* may be NULL */
    struct link in_gang;
    struct binding *binding; /* while it has room and waits for volumes */
    millis waits_from;       /* unit.waiting_since, less the error of whole seconds */
    millis placed_at;        /* when berth placed it, or first saw it bound */
    atom nominated;          /* a reference: the node that is being cleared for it, or NULL */
    struct link as_nominee;
    struct link as_leaver;
    millis spared_until; /* after a failure to delete it */
    uint32_t bind_failures;
    bool arrived;       /* its gang has counted it as having had room */
    bool evicting;      /* berth has asked for its deletion */
    bool failing;       /* or for its phase to be Failed */
    bool elsewhere;     /* it is another instance's, or on its way: see custody.h */
    uint64_t assigning; /* a digest of the pod's version, while an assignment may replace that */
    char *bind_error;   /* while it backs off after one */

    bool nominated_by_share; /* its hold is, or will be made again as, a reclaimed one */
    bool overruled;          /* a unit that saw through its hold has taken room on that node */
    bool won_by_share;       /* its room was reclaimed from pods of higher priority */
};

void task_upsert(struct engine *engine, struct pod *pod, struct origin origin);
void task_remove(struct engine *engine, struct task *task);
/* NULL if there is none. */
struct task *task_find(const struct engine *engine, const char *uid);

/* The node is where the pod really is, or NULL for where it was sent. */
void task_bind_done(struct engine *engine, struct task *task, const char *node);
void task_bind_failed(struct engine *engine, struct task *task, const char *message);

/* The claimant is NULL when a gang is released. The message must live in the effects' arena. */
void task_evict(struct engine *engine, struct task *task, const struct task *claimant,
                enum eviction_rule rule, const char *message, struct effects *out);
void task_eviction_failed(struct engine *engine, struct task *task);

bool task_waits(const struct task *task);
/* It waits, and nothing but room and its gang keeps it from being placed. */
bool task_is_ready(const struct task *task);
/* It has room, and is not on its way out. */
bool task_is_staying(const struct task *task);
/* Puts a ready task in the lane of all pods like it. */
void task_wait_alone(struct engine *engine, struct task *task);
/* Starts its wait afresh, or ends it. A member is left for its gang to put in a lane. */
void task_requeue(struct engine *engine, struct task *task);
/* Takes it out of its lane, and drops its hold. `why` is as for hold_drop. */
void task_stop_waiting(struct engine *engine, struct task *task, const char *why);

/* These three go in turn around a change of policy or queue. A pod that backs off goes on doing so.
 */
void task_pause(struct engine *engine, struct task *task);
/* Makes it berth's, or no longer berth's, as the policy now says. */
void task_review_ownership(struct engine *engine, struct task *task);
void task_resume(struct engine *engine, struct task *task);

static inline struct task *allocation_task(const struct allocation *allocation)
{
    return CONTAINER_OF(allocation, struct task, allocation);
}

static inline struct task *unit_task(const struct unit *unit)
{
    return CONTAINER_OF(unit, struct task, unit);
}
