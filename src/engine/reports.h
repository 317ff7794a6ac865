/* reports.h - tells each waiting pod why it waits.
 *
 * A cause is worked out once for a lane, and only when the driver has room to write it. A pod is
 * told when it begins to wait and when its cause changes, but not when only a count in it does.
 */
#pragma once

#include "engine/state.h"

/* Appends at most `limit` effects. What doesn't fit is kept for a later call. */
void reports_emit(struct engine *engine, size_t limit, struct effects *out);
/* Tells the unit's pods of its cause at once, whatever the limits. */
void reports_tell_now(struct engine *engine, const struct unit *unit, struct effects *out);
/* Why the unit, which must not fit, waits as things stand. */
void diagnose_unit(struct engine *engine, const struct unit *unit, struct diagnosis *out);
/* The same for one pod, with the holds shown to its unit. Returns the cause, as placer_diagnose. */
uint64_t diagnose_request(struct engine *engine, const struct request *request,
                          struct text *message);
/* Why a lane sleeps; NULL if it is awake, or contends and was never diagnosed. */
const struct diagnosis *reports_diagnosis(struct engine *engine, struct lane *lane);

/* Appends queues' statuses, if their usage has changed and it is time to. */
void queues_review_usage(struct engine *engine, struct effects *out);
/* Makes sure that a step comes when that is next due. */
void queues_plan_review(struct engine *engine);
/* Has a queue's status written again, in case someone else has changed it. */
void queues_note_shown_status(struct engine *engine, const struct object *object);
