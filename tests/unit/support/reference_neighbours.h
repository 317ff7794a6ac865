/* reference_neighbours.h - the plain placer's inter-pod affinity and topology spread, which look
 * at every pod for every answer. For reference.c alone. */
#pragma once

#include "support/reference.h"

/* One node, and the pods on it. */
struct seat {
    const struct node *node;
    VECTOR(const struct pod *) pods;
    bool feasible;
};

struct trial {
    const struct snapshot *snapshot;
    const struct pod *pod;
    SLICE(struct seat) seats;
};

/* Clears `feasible` where other pods stand in the way. */
void reference_filter_by_neighbours(const struct trial *trial);
/* Each adds its weighted score to the totals of the feasible seats. */
void reference_add_spread_scores(const struct trial *trial, int64_t weight, int64_t *totals);
void reference_add_affinity_scores(const struct trial *trial, int64_t weight, int64_t *totals);
