/* crew.h - the pods of a unit, sorted into kinds, and how many of them must be placed.
 *
 * A member counts as placed while its task holds room, so a crew follows a transaction if members
 * are placed and unplaced through it. A crew borrows the tasks of real pods, and must go before any
 * of them does. It owns the stand-ins for members that are declared but don't exist.
 */
#pragma once

#include "engine/task.h"
#include "model/gang.h"

/* Members that the node filters can't tell apart. */
struct member_kind {
    struct task *example;
    size_t role;
    size_t count;
    size_t mandatory; /* so many of them are in any placement */

    /* For the search in progress. */
    size_t capacity;
    size_t rank;
    const struct task *failed; /* the last that found no node */
    bool out_of_room;          /* and none of the kind would */
};

struct member {
    struct task *task;
    size_t kind;
    size_t seniority; /* by priority, then age */
    bool absent;      /* a stand-in */
    bool spare;       /* tried only in place of one that doesn't fit */
    size_t rank;      /* its kind's */
};

struct role_progress {
    size_t needed;
    size_t placed;
};

struct crew {
    struct unit *unit;
    struct gang *gang;               /* of its members; may be NULL */
    const struct locality *locality; /* NULL if it has none */
    VECTOR(struct member) members;
    VECTOR(struct member_kind) kinds;
    VECTOR(struct role_progress) roles; /* the gang's, then one for members with no role */
    size_t needed;
    size_t placed;
    bool may_refuse;  /* to preempt; if not, no member's pod or profile does */
    millis run_limit; /* the longest of its members'; 0 if any has none */
};

/* A crew with no members, which needs none. */
struct crew *crew_create(struct unit *unit, struct gang *gang, size_t role_count);
/* A crew that needs its one member. */
struct crew *crew_of_one(struct task *task);
/* Accepts NULL. */
void crew_free(struct crew *crew);
/* A gang's own crew, which may be NULL, or a crew of one for a lone pod. Release it when done. */
struct crew *crew_acquire(struct unit *unit);
void crew_release(const struct unit *unit, struct crew *crew);

/* Add members in order of seniority, set what is needed, then finish. */
void crew_add(struct crew *crew, struct task *task, size_t role);
/* The stand-in is like the model but for its role's shape and labels. */
void crew_add_absent(struct crew *crew, const struct task *model, const struct role *role,
                     size_t role_index);
void crew_finish(struct crew *crew);

/* The sum of the requests of the members that are not spare. */
struct resources crew_least_request(const struct crew *crew, struct arena *arena);
/* How many more members must be placed. */
size_t crew_shortfall(const struct crew *crew);
/* Whether placing this member would lessen the shortfall. */
bool crew_wants(const struct crew *crew, const struct member *member);
void crew_count(struct crew *crew, const struct member *member, bool placed);
/* Counts afresh, after a transaction was undone. */
void crew_recount(struct crew *crew);
/* Sorts the members so that the hardest to place go first, by the kinds' capacities. */
void crew_sort(struct crew *crew);

static inline bool member_is_placed(const struct member *member)
{
    return member->task->allocation.site != NULL;
}
