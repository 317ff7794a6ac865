/* task.h - the engine's record of one pod, keyed by UID, and how events change it.
 *
 * A task owns its pod. It exists from the pod's first sight until the pod finishes or is deleted.
 *
 * Invariants:
 *  - a pod seen bound holds room on that node, whoever placed it, and never moves;
 *  - a task waits in a lane exactly when it is berth's, holds no room and is not being deleted.
 */
#pragma once

#include "engine/lane.h"

struct task {
    struct pod *pod;
    struct link link;
    struct origin origin;
    struct allocation allocation;
    struct unit unit;
    const struct pipeline *pipeline; /* NULL for another scheduler's pod */
    uint32_t bind_failures;
    char *bind_error; /* while it backs off after one */
};

void task_upsert(struct engine *engine, struct pod *pod, struct origin origin);
void task_remove(struct engine *engine, struct task *task);
/* NULL if there is none. */
struct task *task_find(const struct engine *engine, const char *uid);

/* The node is where the pod really is, or NULL for where it was sent. */
void task_bind_done(struct engine *engine, struct task *task, const char *node);
void task_bind_failed(struct engine *engine, struct task *task, const char *message);

/* Whether the task belongs in a lane. */
bool task_waits(const struct task *task);
/* The key of the lane that it shares with all pods of its shape. */
struct lane_key task_lane_key(const struct task *task);

static inline struct task *unit_task(const struct unit *unit)
{
    return CONTAINER_OF(unit, struct task, unit);
}
