#include "engine/bidders.h"

#include "engine/entitlement.h"
#include "engine/state.h"
#include "engine/supply.h"

#define FIRST_BACKOFF SECONDS(1)
#define LONGEST_BACKOFF SECONDS(16)

enum {
    /* A bid may look at every pod, so a backlog takes turns at trying again. */
    LANES_WOKEN_IN_A_REVIEW = 64,
    /* Each of these has cost a pass over the nodes. */
    MOST_SHORTAGES = 64
};

/* When */

void bidders_review_by(struct engine *engine, millis due)
{
    struct preemption *preemption = &engine->preemption;

    if (due != NEVER && (!preemption->review_due || due < preemption->review_due))
        preemption->review_due = due;
}

/* When the lane should next bid as things stand, or NEVER. */
static millis next_bid(const struct engine *engine, const struct lane *lane)
{
    const struct bid_schedule *schedule = &lane->bid;
    bool changed = !schedule->backoff || schedule->epoch != engine->preemption.epoch;
    millis allowed = preemption_allowed_at(engine, lane_first(lane));

    if (engine->policy->evicts_at_once)
        return changed ? engine->now : NEVER;
    if (!changed)
        allowed = MAX(allowed, schedule->retry_at);
    return MAX(allowed, schedule->failed_at + schedule->backoff);
}

void bidder_plan_review(struct engine *engine, const struct lane *lane)
{
    bidders_review_by(engine, next_bid(engine, lane));
}

void bidder_note_failure(struct engine *engine, struct lane *lane, millis retry_at)
{
    millis backoff = MIN(MAX(2 * lane->bid.backoff, FIRST_BACKOFF), LONGEST_BACKOFF);

    lane->bid = (struct bid_schedule){engine->preemption.epoch, engine->now, backoff, retry_at,
                                      lane_first(lane)->priority};
    bidder_plan_review(engine, lane);
}

/* Whether */

/* What earlier bidders were found to lack, since the ledger last changed. */
struct shortages {
    struct shortage *items;
    size_t count;
    size_t capacity;
};

/* Whether counting shows that the unit wouldn't fit with every pod of lower priority gone. */
static bool is_hopeless(struct engine *engine, const struct unit *unit, struct shortages *known)
{
    struct outlook outlook = outlook_for_bidding(unit);
    struct shortage found;
    struct unit_need need;

    if (engine->shards || queue_could_reclaim(engine, unit_job(unit)->queue))
        return false;
    for (size_t cursor = 0; unit_next_need(engine, unit, &cursor, &need);) {
        VECTOR_EACH (shortage, known) {
            if (shortage_stops(shortage, &need, &outlook))
                return true;
        }
    }
    spoils_refresh(engine);
    if (!shortage_find(engine, unit, &outlook, &found))
        return false;
    vector_push(known, found);
    return true;
}

bool bidder_has_its_turn(struct engine *engine, const struct unit *unit)
{
    struct shortages known = {0};

    if (next_bid(engine, unit->lane) > engine->now) {
        bidder_plan_review(engine, unit->lane);
        return false;
    }

    bool hopeless = is_hopeless(engine, unit, &known);

    if (hopeless)
        bidder_note_failure(engine, unit->lane, NEVER);
    vector_free(&known);
    return !hopeless;
}

/* Waking */

/* Most of a long backlog is at any review, so this reads nothing but the lane. */
static bool is_backing_off(const struct engine *engine, const struct bid_schedule *schedule)
{
    return !engine->policy->evicts_at_once && schedule->backoff &&
           schedule->epoch != engine->preemption.epoch &&
           engine->now < schedule->failed_at + schedule->backoff;
}

/* True if it woke the lane. */
static bool review_bidder(struct engine *engine, struct lane *lane, bool has_turn,
                          struct shortages *known)
{
    struct preemption *preemption = &engine->preemption;

    if (is_backing_off(engine, &lane->bid)) {
        preemption->highest_sleeper = MAX(preemption->highest_sleeper, lane->bid.priority);
        bidders_review_by(engine, lane->bid.failed_at + lane->bid.backoff);
        return false;
    }

    const struct unit *unit = lane_first(lane);

    preemption->highest_sleeper = MAX(preemption->highest_sleeper, unit->priority);
    if (!preemption_is_worth_a_bid(engine, unit))
        return false;

    millis due = next_bid(engine, lane);

    if (due > engine->now || !has_turn)
        bidders_review_by(engine, due);
    else if (known->count < MOST_SHORTAGES && is_hopeless(engine, unit, known))
        bidder_note_failure(engine, lane, NEVER);
    else
        lane_set_state(&engine->lanes, lane, LANE_AWAKE);
    return lane->state == LANE_AWAKE;
}

void bidders_wake(struct engine *engine)
{
    struct shortages known = {0};

    engine->preemption.highest_sleeper = INT32_MIN;
    for (enum lane_state state = LANE_SHORT_OF_ROOM; state <= LANE_OVER_QUOTA; state++) {
        size_t turns = engine->policy->evicts_at_once ? SIZE_MAX : LANES_WOKEN_IN_A_REVIEW;

        LIST_EACH (lane, &engine->lanes.by_state[state], struct lane, in_state)
            turns -= review_bidder(engine, lane, turns > 0, &known);
    }
    vector_free(&known);
}
