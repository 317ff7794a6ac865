/* price_floor.h - the least that clearing a node can cost, from its spoils alone.
 *
 * It judges no pod, and is often exact. So a claimant appraises the few nodes with the lowest
 * floors, and not every one that has victims of the lowest priority.
 */
#pragma once

#include "engine/toll.h"

/* False if it can't tell: unless the bid is a lone pod's, by priority, for want of resources. */
bool price_floor_find(const struct toll *toll, const struct task *member, int node,
                      struct quote *out);
