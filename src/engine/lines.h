/* lines.h - offers freed room to the lanes of lone pods that are short of it, one at a time.
 *
 * Hundreds of lanes may fit the room that one pod leaves, and only the first gets it. A line has
 * the sleeping lanes whose turns always come in the order of their first units: those of one queue,
 * or fair job, that reach the same nodes. Only the first of a line that could use an opening
 * contends in the order, and it does so asleep. If the room is still there at its turn, it wakes.
 * Either way the next that could use an opening takes its place. So units are placed in the same
 * order as if all had woken.
 *
 * A line exists while it has lanes, which it borrows. A lane leaves when it wakes or its first unit
 * changes.
 * Invariant: once the lines have advanced, each lane that could use an opening is behind its line's
 * contender, or is that contender.
 */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "base/map.h"
#include "base/vector.h"

struct engine;
struct lane;
struct lanes;

/* Zeroed, it has no line. */
struct lines {
    struct map by_key;
    struct list all;
    struct list to_advance; /* those that have an offer, and no contender */
    VECTOR(int) openings;   /* nodes that have gained room since no line had an offer */
};

/* For an unwatched lane of lone pods. Does nothing unless they need all that they ask for. */
bool lines_take(struct engine *engine, struct lane *lane);
/* Whether the lane is in a line, and has yet to have its turn at the openings. */
bool line_owes_offer(const struct lane *lane);
void line_leave(struct lanes *lanes, struct lane *lane);

/* These nodes have gained room. */
void lines_note_room(struct engine *engine, const int *nodes, size_t count);
/* Call it before asking the order whose turn it is. */
void lines_advance(struct engine *engine);
/* For a lane that is owed the offer. False if it can use no opening; it then ceases to contend. */
bool line_confirm_offer(struct engine *engine, struct lane *lane);
bool lines_audit(const struct engine *engine, struct error *error);
/* They must have no lane. */
void lines_free(struct lines *lines);
