/* hand_on.h - gives a unit that has just failed to fit here to an instance that can do better.
 *
 * Every instance sees every node, so it tries the unit on the others' before it writes anything: a
 * unit that fits nowhere stays where it is, for nothing. The room that was found is held, in this
 * engine alone, so that no more units follow than would fit.
 *
 * Each function does nothing, and returns false, in an engine that works alone. After true, the
 * unit is gone or its lane sleeps, and it may have no crew.
 */
#pragma once

#include "engine/lane.h"
#include "model/effect.h"

/* For free room there, or since it could never fit here. Sets *hindered if something other than
 * room stood in the way there; that may be NULL. */
bool hand_on_for_room(struct engine *engine, struct unit *unit, bool *hindered,
                      struct effects *out);
/* For room that it could clear there. Its own bid must have failed, and been closed. */
bool hand_on_for_victims(struct engine *engine, struct unit *unit, struct effects *out);
/* Lets go of the room held for units that have since been bound, or have come back. */
void hand_on_review(struct engine *engine);
/* Adds to the message of a unit that has found no room. */
void hand_on_describe(const struct engine *engine, const struct unit *unit, struct text *message);
