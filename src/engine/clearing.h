/* clearing.h - finds the node that is cheapest to make room on, for a member that fits nowhere.
 *
 * A clearer says what making room costs, and does it in the engine's transaction. Costs are kept in
 * a heap while members of one kind are placed, so each further member costs a logarithm.
 */
#pragma once

#include "engine/placer.h"
#include "engine/task.h"

enum {
    COST_PARTS = 7
};

/* Compared part by part; less is better. */
struct cost {
    double parts[COST_PARTS];
};

struct clearer {
    /* False if the node can't be cleared for the member. Leaves the ledger as it was. */
    bool (*appraise)(struct clearer *clearer, const struct task *member, int node,
                     struct cost *out);
    /* Removes pods so that the member fits the node. If it returns false it has removed none. */
    bool (*clear)(struct clearer *clearer, const struct task *member, int node);
    /* What the removals now in the transaction cost in all. */
    struct cost (*total)(struct clearer *clearer);
    /* Removes pods until the member is within quota; may be NULL. If it returns false, the caller
     * undoes what it has removed. */
    bool (*afford)(struct clearer *clearer, const struct task *member);
    /* Like appraise, but it may give too low a cost if that is quicker; may be NULL. */
    bool (*estimate)(struct clearer *clearer, const struct task *member, int node,
                     struct cost *out);
};

/* A zeroed clearing, with its first two fields set, is ready. */
struct clearing {
    struct clearer *clearer;
    struct placer *placer;
    const struct task *example; /* whose kind the options are for; NULL if there are none */
    VECTOR(struct option) options;
    struct heap cheapest;
    bool in_heap; /* the options are put there only if more than the first is needed */
    struct bitmap nodes;
};

/* The node that has been cleared, or NO_NODE. The bounds may be NULL, and must be the same until
 * the clearing is reset. */
int clearing_make_room(struct clearing *clearing, const struct task *member,
                       const struct bitmap *within);
void clearing_reset(struct clearing *clearing);
void clearing_free(struct clearing *clearing);

int cost_compare(const struct cost *a, const struct cost *b);
