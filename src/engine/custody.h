/* custody.h - which instance a unit belongs to. One that is elsewhere doesn't wait here.
 *
 * A lone pod belongs to the live instance that it is assigned to, or else to its home, which every
 * instance works out alike. A gang is placed only by the one live instance that its members'
 * assignments name; its home first assigns one member to itself. Assignments are on pods because
 * binds are: whoever has seen one has seen every earlier assignment and bind.
 *
 * An assignment names the version of the pod that it replaces, so it has landed or never will once
 * the pod shows any other. Until then its unit doesn't wait here either.
 */
#pragma once

#include "engine/shards.h"
#include "engine/state.h"

/* Call it when the task's pod is new or has been replaced. */
void custody_note_pod(struct engine *engine, struct task *task);
/* For a gang that is being settled, before its members are counted. */
void custody_review_gang(struct engine *engine, struct gang *gang, struct effects *out);
void custody_review_all(struct engine *engine);
/* The assignment of this task has certainly not landed. */
void custody_note_failure(struct engine *engine, struct task *task);

/* Gives a unit that waits here to another instance, with all of its gang if it has one. */
void custody_hand_on(struct engine *engine, struct unit *unit, const struct shard *to,
                     struct effects *out);
/* Assigns a unit that waits here to this instance, with the proof. Returns the pod written to. */
const struct pod *custody_write_proof(struct engine *engine, struct unit *unit, int64_t proof,
                                      struct effects *out);

/* The unit that moves if this one does: its gang's, if it is a member. */
static inline struct unit *unit_as_a_whole(struct unit *unit)
{
    return !unit->of_gang && unit_task(unit)->gang ? &unit_task(unit)->gang->unit : unit;
}
