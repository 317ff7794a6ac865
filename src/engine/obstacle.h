/* obstacle.h - sorts the causes of waiting by what would end them. */
#pragma once

#include "engine/crew.h"
#include "engine/state.h"

/* Sets the obstacle and the nearest miss, given the reason. The crew is the unit's, or NULL if the
 * unit is barred. */
void obstacle_find(struct engine *engine, const struct unit *unit, struct crew *crew,
                   struct arena *arena, struct explanation *out);
