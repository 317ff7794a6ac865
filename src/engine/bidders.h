/* bidders.h - which lanes bid, and when.
 *
 * Almost any change could let a failed bid succeed, so its lane is woken to bid again after one, at
 * a rate that backs off. A bid that counting shows to be hopeless fails without being made.
 */
#pragma once

#include "engine/lane.h"

/* For the first unit of a lane. If it should not bid now, this sees that it is looked at again. */
bool bidder_has_its_turn(struct engine *engine, const struct unit *unit);
/* It may try again at `retry_at` even if nothing changes; that may be NEVER. */
void bidder_note_failure(struct engine *engine, struct lane *lane, millis retry_at);
/* Has the bidders reviewed when the lane's next bid is due. */
void bidder_plan_review(struct engine *engine, const struct lane *lane);
/* Has them reviewed no later than this, which may be NEVER. */
void bidders_review_by(struct engine *engine, millis due);
/* Wakes the sleeping lanes whose bids are due. */
void bidders_wake(struct engine *engine);
