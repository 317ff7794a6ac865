/* scan.h - passes over all nodes, in AVX2 where the processor has it.
 *
 * Arrays are indexed by node and as wide as the bitmap. Every pass gives exactly the result of its
 * plain counterpart, so the choice of path never changes a decision.
 */
#pragma once

#include "base/bitmap.h"
#include "plugins/axis.h"

enum {
    /* A pass may read and write up to the next multiple of this after a word's last node. */
    SCAN_LANES = 4
};

/* Vectors are used by default if the processor has them. This is for tests and comparisons. */
void scan_allow_vectors(bool allowed);
bool scan_uses_vectors(void);

/* Clears the nodes that have less than `request`. */
void scan_room(const int64_t *room, int64_t request, struct bitmap *nodes);
/* Adds weight * scores[node] to totals[node] for each of the nodes. */
void scan_add(const struct bitmap *nodes, const double *scores, double weight, double *totals);
/* The highest of the 64 from totals[0] whose bits are set, or -INFINITY. */
double scan_highest(uint64_t word, const double *totals);
/* The first of the nodes in that word with this total, which one must have. */
int scan_first_with(const struct bitmap *nodes, size_t word, const double *totals, double total);
/* The first of the nodes with the highest total, or NO_NODE if there are none. */
int scan_best(const struct bitmap *nodes, const double *totals);

/* These two have no plain path, since the plugins' own `score` is that. They return false without
 * vectors, for a curve, and for amounts too large to be exact in a double. */
bool scan_allocation(const struct axes *axes, enum allocation_strategy strategy,
                     const struct bitmap *nodes, double *scores);
bool scan_balance(const struct axis *first, const struct axis *second, const struct bitmap *nodes,
                  double *scores);
