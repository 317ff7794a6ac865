/* seating.h - puts a crew on nodes that were chosen for it earlier.
 * Seats are an array by members' seniority: each one's node, or NO_NODE if it is to be left out. */
#pragma once

#include "engine/crew.h"

struct engine;

/* Writes down where the members are now. */
void crew_note_seats(const struct crew *crew, int *seats);
/* Whether they all lie in one domain that the crew may use. No member may be placed. */
bool seats_keep_locality(struct engine *engine, struct crew *crew, const int *seats);
/* Places the members in the engine's transaction, under every filter and quota. True if the crew's
 * minimum is then placed. It undoes nothing. */
bool crew_take_seats(struct engine *engine, struct crew *crew, const int *seats);
