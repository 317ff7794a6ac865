/* revision.h - proves the placement that a search has found, and spares each victim that it can. */
#pragma once

#include "engine/eviction_plan.h"
#include "engine/search.h"

/* The search must have just succeeded. If this does too, the plan has its seats, and the engine's
 * transaction holds the revised placement. It undoes nothing on failure. */
bool revise_plan(struct eviction_plan *plan, struct search *search);
