/* leavers.h - the pods that have room and are on their way out of it.
 *
 * Their room stays counted until they are gone, but a plan may reckon on it, so that nobody is
 * evicted for room that is coming anyway. One that outlasts its grace period by a minute is stuck,
 * and is no longer reckoned on.
 */
#pragma once

#include "engine/state.h"

/* Call it when the task has got or lost room, or its pod or its `evicting` has changed. */
void leavers_note(struct engine *engine, struct task *task);
/* Takes those that a unit of this priority should wait for off their nodes, in the engine's
 * transaction. Returns when the first of them will be stuck, or NEVER. */
millis leavers_lift(struct engine *engine, int32_t priority);
/* Whether any is still on its node. */
bool leavers_remain(const struct engine *engine);
