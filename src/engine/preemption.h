/* preemption.h - when a unit that doesn't fit bids for others' room, and what comes of it.
 *
 * A unit bids when it first fails. The parts are bidders.h (when it bids again), bid.h (who may be
 * evicted), eviction_plan.h (who is) and nomination.h (the room, meanwhile).
 */
#pragma once

#include "engine/lane.h"
#include "engine/quotes.h"
#include "engine/spoils.h"
#include "model/effect.h"

struct task;

/* Zeroed, it is ready. */
struct preemption {
    uint64_t epoch; /* moves with each change that could alter a bid's outcome */
    uint64_t reviewed_epoch;
    millis reviewed_at;
    millis review_due; /* even if nothing changes; 0 for never */
    struct timer review;
    size_t searches; /* for victims, ever */

    /* No possible victim has a lower priority than the first, while it is known. It may be too low
     * once pods have gone. No sleeping unit has a higher priority than the second. */
    int32_t lowest_priority;
    bool lowest_known;
    bool lowest_is_exact;
    int32_t highest_sleeper;

    bool demand_known;          /* see entitlement.h */
    struct map spent_by_budget; /* see budgets.h */
    struct quotes quotes;
    struct spoils spoils;
    struct list leavers;
    struct list nominees; /* tasks that have a nominated node, and may lack its hold */
    size_t nominations;   /* holds */
};

void preemption_init(struct engine *engine);

/* For the first unit of a lane, which has just failed to fit. If it returns true the unit has been
 * nominated and is awake, the evictions are appended, and *evicted is their number. Or else it has
 * been dealt with as baton.h or hand_on.h describes. */
bool preemption_consider(struct engine *engine, struct unit *unit, size_t *evicted,
                         struct effects *out);
/* Restores and verifies nominations, and wakes lanes to bid again. Gangs must be settled. */
void preemption_review(struct engine *engine);
/* Call it when the policy is replaced. */
void preemption_note_policy(struct engine *engine);
void preemption_free(struct engine *engine);

void preemption_note_change(struct engine *engine);
/* Call it when the task has got or lost room. */
void preemption_note_room(struct engine *engine, struct task *task);

/* Why the unit may not evict at all, as a sentence; NULL if it may. */
const char *preemption_refusal(const struct engine *engine, const struct unit *unit);
/* When it has waited long enough to. */
millis preemption_allowed_at(const struct engine *engine, const struct unit *unit);
/* False if no pod that has room yields to the unit's priority. */
bool preemption_outranks_some(const struct engine *engine, const struct unit *unit);
/* A quick test: false if the unit has no need, right or ground to bid. */
bool preemption_is_worth_a_bid(const struct engine *engine, const struct unit *unit);
/* Says whether evicting would help a unit that doesn't fit, and why. It changes nothing. */
const char *preemption_explain(struct engine *engine, struct unit *unit, struct arena *arena);
