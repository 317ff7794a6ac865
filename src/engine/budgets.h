/* budgets.h - how many more disruptions each PodDisruptionBudget allows, during one bid.
 *
 * A budget's status lags behind an eviction, so the engine remembers what it has spent of each
 * until the object next changes.
 */
#pragma once

#include "engine/state.h"
#include "model/budget.h"

struct allowance {
    const struct budget *budget;
    int64_t left;
    int64_t in_flight;
    struct allowance *next_in_namespace;
};

/* It borrows the engine's objects, and an arena. */
struct allowances {
    struct engine *engine;
    struct arena *arena;
    struct map by_namespace;
    struct map by_identity;
};

void allowances_init(struct allowances *allowances, struct engine *engine, struct arena *arena);
void allowances_free(struct allowances *allowances);
/* Spends one disruption for the pod, or with -1 gives it back. True if a budget is now overspent.
 */
bool allowances_spend(struct allowances *allowances, const struct pod *pod, int count);
/* Makes the pod's disruption, or with -1 its return, last beyond this bid. */
void allowances_commit(struct allowances *allowances, const struct pod *pod, int count);

/* For a pod whose eviction has failed, which will never change a budget's status. */
void budgets_refund(struct engine *engine, const struct pod *pod);
/* For a budget that is about to be replaced or removed. */
void budget_forget(struct engine *engine, const struct object *budget);
