/* search.h - places a crew's minimum in the engine's transaction, or nothing.
 *
 * One planner serves free room, reservation and eviction: with a clearer, a member that fits
 * nowhere has room made for it. A search borrows all that it points to. On FIT_YES the transaction
 * holds the placement, for the caller to commit or undo; otherwise it is as it was.
 */
#pragma once

#include "engine/clearing.h"
#include "engine/crew.h"
#include "engine/quota.h"

enum fit {
    FIT_NO,
    FIT_GAVE_UP, /* no placement was found, but there may be one */
    FIT_YES,
};

struct search {
    struct engine *engine;
    struct crew *crew;
    struct clearing clearing;   /* its clearer is NULL for free room alone */
    size_t mark;                /* where the transaction stood at the start */
    size_t effort;              /* placements tried */
    bool hindered;              /* something other than room may have stood in the way */
    struct overdraft overdraft; /* those that stopped members, joined */
    struct bitmap bounds;       /* on FIT_YES for a crew with a locality: the nodes chosen among */
};

void search_begin(struct search *search, struct engine *engine, struct crew *crew,
                  struct clearer *clearer);
/* Undoes what has been placed or removed since the search began. */
void search_undo(struct search *search);
void search_end(struct search *search);

/* Honours the crew's locality, trying the tightest groups of nodes first. */
enum fit search_run(struct search *search);
/* Among these nodes, or all if NULL, whatever the crew's locality. */
enum fit search_within(struct search *search, const struct bitmap *within);

/* The rest is for the files of the search. */

/* How a greedy pass chooses, and for whom. A zeroed one places everybody by score. */
struct manner {
    bool first_fit;  /* packs, where scores might spread */
    bool to_the_end; /* goes on when the minimum is out of reach, to count who fits */
    const struct member_kind *only;
    /* Members that have this affinity term, or that it matches, stay on the anchor's nodes. */
    const struct pod_term *term;
    const struct bitmap *anchor;
};

/* One pass in the crew's order. True if the minimum is placed. It undoes nothing. */
bool search_greedily(struct search *search, const struct bitmap *within, struct manner manner);
/* Tries every assignment, within a bound on the work. */
enum fit search_exhaustively(struct search *search, const struct bitmap *within);
/* How many of the kind the nodes have room for, counting no further than `enough`. */
size_t search_capacity(struct search *search, const struct member_kind *kind,
                       const struct bitmap *within, size_t enough);
/* False if counting room is enough to show that the minimum can't fit. */
bool search_may_fit(struct search *search, const struct bitmap *within);
/* Whether the order in which the kind's members are placed can decide if they fit. */
bool kind_depends_on_order(const struct member_kind *kind);
void search_place(struct search *search, const struct member *member, int node);
/* Whether the member is within quota, on top of those that are placed. */
bool search_can_afford(struct search *search, const struct task *member);
