/* eviction_plan.h - whom to evict for a unit, and where it then goes.
 *
 * A plan is proved: with its victims gone, the whole unit was placed under every filter and quota.
 * No bundle of its victims can stay, even if the members in its way move. A plan borrows the tasks,
 * and lasts until the engine next changes.
 */
#pragma once

#include "engine/toll.h"

struct eviction_plan {
    struct bid bid;
    struct toll toll;   /* if the plan was found, its victims; there may be none */
    int *seats;         /* see crew_take_seats */
    bool wins_by_share; /* it takes room from a higher priority, or from a pod that did */
};

/* Leaves every pod where it was. The quotes may be NULL. Whatever the answer, the caller ends the
 * plan. */
bool eviction_plan_make(struct eviction_plan *plan, struct engine *engine, struct unit *unit,
                        struct quotes *quotes);
void eviction_plan_end(struct eviction_plan *plan);
