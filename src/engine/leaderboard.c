#include "engine/leaderboard.h"

#include <math.h>

#include "plugins/scan.h"

static double highest_in(const struct leaderboard *board, const struct bitmap *nodes, size_t block)
{
    return scan_highest(nodes->words[block], board->totals + block * BITMAP_WORD_BITS);
}

static void find_top(struct leaderboard *board)
{
    board->top = -INFINITY;
    board->first_at_top = 0;
    VECTOR_EACH (ceiling, &board->ceilings)
        board->top = MAX(board->top, *ceiling);
}

void leaderboard_reset(struct leaderboard *board, const struct bitmap *members,
                       const double *totals)
{
    board->members = members;
    board->totals = totals;
    vector_reserve(&board->ceilings, members->word_count);
    board->ceilings.count = members->word_count;
    for (size_t block = 0; block < members->word_count; block++)
        board->ceilings.items[block] = highest_in(board, members, block);
    find_top(board);
}

int leaderboard_best(struct leaderboard *board)
{
    double *ceilings = board->ceilings.items;

    for (;; find_top(board)) {
        for (size_t block = board->first_at_top; block < board->ceilings.count; block++) {
            if (ceilings[block] < board->top)
                continue;
            ceilings[block] = highest_in(board, board->members, block);
            if (ceilings[block] < board->top)
                continue;
            board->first_at_top = block;
            return scan_first_with(board->members, block, board->totals, board->top);
        }
    }
}

int leaderboard_best_among(struct leaderboard *board, const struct bitmap *nodes)
{
    int best = leaderboard_best(board);
    double highest = -INFINITY;
    size_t best_block = 0;

    if (bitmap_test(nodes, best))
        return best;
    for (size_t block = 0; block < nodes->word_count && highest < board->top; block++) {
        if (board->ceilings.items[block] <= highest)
            continue;

        double here = highest_in(board, nodes, block);

        if (here > highest) {
            highest = here;
            best_block = block;
        }
    }
    return highest == -INFINITY ? NO_NODE
                                : scan_first_with(nodes, best_block, board->totals, highest);
}

void leaderboard_free(struct leaderboard *board)
{
    vector_free(&board->ceilings);
}
