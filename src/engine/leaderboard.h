/* leaderboard.h - finds the best of many nodes whose totals change a few at a time.
 *
 * It keeps a ceiling for each block of 64 nodes. A rising total lifts its block's ceiling at once.
 * A falling one costs nothing until that block seems to hold the best node, and is looked at.
 * A zeroed leaderboard owns nothing, and must be reset before use.
 *
 * Invariants: no member's total is above its block's ceiling, nor any ceiling above `top`; and the
 * ceilings before `first_at_top` are below it.
 */
#pragma once

#include "base/bitmap.h"
#include "base/vector.h"

struct leaderboard {
    const struct bitmap *members; /* borrowed, as are the totals */
    const double *totals;         /* by node; finite for members */
    VECTOR(double) ceilings;
    double top;
    size_t first_at_top;
};

void leaderboard_reset(struct leaderboard *board, const struct bitmap *members,
                       const double *totals);
/* The first member with the highest total. There must be a member. */
int leaderboard_best(struct leaderboard *board);
/* The same among some of the members, or NO_NODE if there are none. */
int leaderboard_best_among(struct leaderboard *board, const struct bitmap *nodes);
void leaderboard_free(struct leaderboard *board);

/* Call it when a member's total may have risen, or a node has become a member. */
static inline void leaderboard_note(struct leaderboard *board, int node, double total)
{
    size_t block = (unsigned)node / BITMAP_WORD_BITS;

    board->ceilings.items[block] = MAX(board->ceilings.items[block], total);
    if (total > board->top || (total == board->top && block < board->first_at_top)) {
        board->top = total;
        board->first_at_top = block;
    }
}
