/* holds.h - room that is kept for pods which are not there yet.
 *
 * Holds are summed apart from usage, in each column's `held`. What they take away depends on who is
 * looking: a viewer sees the room less the holds that outrank it, and never its own. The ranking is
 * a total order, so the first holder sees through all the others and two can never deadlock.
 *
 * The set borrows its holds; a hold owns its seats, and a seat a reference to its shape. A seat
 * must be removed before its node is, and holds must be hidden while a node is put. A zeroed set,
 * with its cluster set, is empty.
 */
#pragma once

#include "ledger/cluster.h"

/* Higher priority goes first, then firm before not, then the older. */
struct standing {
    int32_t priority;
    bool firm; /* promised to work that has started, or been cleared for; no mere reservation */
    millis created;
    uint64_t sequence;
};

struct seat {
    int node;
    const struct shape *shape;
    atom role;                         /* a reference; may be NULL */
    const struct allocation *claimant; /* NULL if the pod doesn't exist yet */
};

struct hold {
    struct standing standing;
    struct payer *payer; /* whose quota it takes as well; may be NULL */
    VECTOR(struct seat) seats;
    /* When its room is sure to be free; pods that will be gone by then may use it. 0 if unknown. */
    millis sure_start;
    bool is_reservation; /* set before any seat is added */
    bool may_give_way;   /* even to a viewer that it outranks */
    bool applied;        /* whether it is in the columns for the present viewer */
};

struct viewer {
    struct standing standing;
    const struct hold *own; /* may be NULL */
    millis gone_by;         /* NEVER unless it is sure to end */
    /* For a viewer whose claim doesn't rest on its rank. */
    bool heeds_all_firm;
    bool heeds_no_reservation;
};

/* The alike seats of one hold, as their node lists them. */
struct node_seat {
    const struct hold *hold;
    const struct shape *shape;
    int count;
};

struct node_seats {
    struct node_seat *items;
    size_t count;
    size_t capacity;
};

struct holds {
    struct cluster *cluster;
    VECTOR(struct node_seats) by_node; /* as far as the last node that ever had a seat */
    VECTOR(struct hold *) ranked;
    /* Unless it is ragged, exactly this many of the first are applied. */
    size_t applied_count;
    bool ragged;
};

/* The hold must be zeroed but for its standing and payer. */
void holds_add(struct holds *holds, struct hold *hold);
/* Frees its seats. */
void holds_remove(struct holds *holds, struct hold *hold);
void holds_add_seat(struct holds *holds, struct hold *hold, struct seat seat);
void holds_remove_seat(struct holds *holds, struct hold *hold, size_t index);

/* Sets the columns to what this viewer should see. */
void holds_show(struct holds *holds, const struct viewer *viewer);
/* Takes one more hold out of the present view. */
void holds_excuse(struct holds *holds, struct hold *hold);
/* Sets them to what is left by every hold. */
void holds_show_all(struct holds *holds);
/* Sets them to what is there with no hold at all. */
void holds_hide(struct holds *holds);
/* How much of the resource is held on the node ahead of this standing, whatever is shown. It leaves
 * out the holds that may give way. */
int64_t holds_sure_to_bind(const struct holds *holds, int node, atom resource,
                           const struct standing *standing);
bool holds_audit(const struct holds *holds, struct error *error);
/* All holds must have been removed. */
void holds_free(struct holds *holds);

bool standing_before(const struct standing *a, const struct standing *b);
