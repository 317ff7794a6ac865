/* gang_start.h - whether a gang ever started whole, and the deadlines that hang on that.
 *
 * A gang is released only on positive evidence that it never did: a bind of its first start was
 * seen to fail, or its start mark shows that no member has left since and too few were ever bound.
 */
#pragma once

#include "engine/state.h"

/* Call it when the gang's unit has been placed, before its binds are sent. */
void gang_begin_start(struct engine *engine, struct gang *gang);
/* For a member whose bind is known not to have landed, while it still has its room. */
void gang_note_lost_bind(struct engine *engine, struct task *task);
/* Whether its time-out runs from when a first member would have fitted, and none has yet. */
bool gang_awaits_partial_fit(const struct gang *gang);
/* Starts that clock. */
void gang_note_partial_fit(struct engine *engine, struct gang *gang);
/* Call it once the gang's members are tallied. */
void gang_update_start(struct engine *engine, struct gang *gang);
/* Call it once the gang's shortfall is known. Appends what a deadline that has passed calls for.
 * If it returns true it has evicted members: tally them, and call it again. */
bool gang_check_deadlines(struct engine *engine, struct gang *gang, struct effects *out);

/* What goes on the member's Binding; NULL if nothing does. */
const struct start_mark *task_start_mark(const struct task *task);
/* How long room is held for declared members. */
millis gang_hold_time(const struct gang *gang);
