/* nomination.h - keeps the room that was cleared for a unit until the unit has it.
 *
 * Each member remembers its node, which the driver writes on the pod, and the unit has a
 * HOLD_EVICTION with a seat there. The hold is derived: if it is lost to a restart or a change of
 * policy, it is made again from the members' nodes. It stands while the unit would fit its seats
 * once the pods that are leaving have left.
 */
#pragma once

#include "engine/crew.h"
#include "engine/state.h"

/* The seats are as in seating.h. Room that was reclaimed is held against any priority. */
void nomination_grant(struct engine *engine, const struct crew *crew, const int *seats,
                      bool reclaimed);
/* Where the policy sets queues apart, a nomination outranks all but the more urgent units of its
 * own queue. This takes those that the unit may overrule out of the present view. */
void nominations_give_way(struct engine *engine, const struct unit *unit);
/* Call it when the unit has been given room on the node. */
void nominations_note_rival(struct engine *engine, const struct unit *unit, int node);
/* Forgets the members' nodes, and drops the hold. Does nothing to a unit that has no such hold. */
void nomination_cancel(struct engine *engine, struct unit *unit);
/* Places the crew where it was nominated, in the engine's transaction, or else places nobody.
 * It leaves the holds as holds_show_to_nominee does. */
bool nomination_take_seats(struct engine *engine, struct crew *crew);

/* Takes up the nomination that a waiting pod shows, unless this engine has spoken to the pod. */
void nomination_read(struct engine *engine, struct task *task);
/* For a task that is going, or has got room. */
void nomination_forget(struct engine *engine, struct task *task);
/* For a HOLD_EVICTION that is being dropped. */
void nomination_note_lost_hold(struct engine *engine, const struct unit_hold *hold);

/* Both need settled gangs. The first makes the holds that are missing, and says if it made any. */
bool nominations_restore(struct engine *engine);
/* Cancels those that no longer stand. Returns when to look again if nothing changes, or NEVER. */
millis nominations_verify(struct engine *engine);

/* The placer's guard: keeps a pod off nodes where it would bar a nominee in a way that held
 * resources don't prevent, by a host port, anti-affinity or spread. True if it took any away. */
bool nominations_guard(void *engine, const struct pod *pod, struct bitmap *nodes);

static inline bool unit_is_nominated(const struct unit *unit)
{
    return unit->hold && unit->hold->kind == HOLD_EVICTION;
}
