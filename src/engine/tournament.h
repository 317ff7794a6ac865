/* tournament.h - the highest of many scores, kept up to date in logarithmic time.
 * Of equal scores the first wins. A zeroed tournament is empty; it owns its arrays. */
#pragma once

#include <stddef.h>

struct tournament {
    size_t leaves;  /* a power of two */
    double *scores; /* -INFINITY for one that doesn't take part */
    int *winners;   /* a binary tree from index 1, whose lowest level compares pairs of scores */
};

/* Makes room for `count` scores, none taking part. Set them, then call tournament_build. */
void tournament_reset(struct tournament *tournament, size_t count);
void tournament_build(struct tournament *tournament);
void tournament_set(struct tournament *tournament, int leaf, double score);
/* -1 if none takes part. */
int tournament_winner(const struct tournament *tournament);
void tournament_free(struct tournament *tournament);
