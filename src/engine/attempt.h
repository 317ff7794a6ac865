/* attempt.h - one unit's turn: it is placed, or it evicts, or it reserves, or it goes to sleep. */
#pragma once

#include "engine/state.h"

/* The unit must be the first of an awake lane. Returns how many pods got room or were evicted. */
size_t attempt_unit(struct engine *engine, struct unit *unit, struct effects *out);
