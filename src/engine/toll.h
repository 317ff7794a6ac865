/* toll.h - the victims of a plan in the making, and what they cost.
 *
 * Victims go in bundles: a pod by itself, a gang that would fall below its minimum, or a driver
 * with its application. The toll follows the engine's transaction, so whoever undoes a removal
 * takes the victim off the toll too. It borrows its bid.
 */
#pragma once

#include "engine/bid.h"
#include "engine/budgets.h"
#include "engine/clearing.h"

struct victim {
    struct task *task;
    const struct task *head; /* the one whose room was wanted; the first of its bundle */
    int node;
    enum ground ground;
    bool breaks_budget;
    size_t entry; /* in the transaction's log */
};

struct toll {
    struct bid *bid;
    struct allowances allowances;
    VECTOR(struct victim) victims; /* up to date after toll_count */
    struct map strengths;          /* by gang */
    bool met_budget;               /* a bundle was refused for each of these causes */
    bool met_guarantee;
    bool met_immune_member;
};

void toll_init(struct toll *toll, struct bid *bid);
void toll_free(struct toll *toll);

size_t toll_count(struct toll *toll);
/* Whether evicting the task now would take others along. */
bool toll_takes_others(struct toll *toll, const struct task *task);
/* Removes the task and its bundle in the engine's transaction, or else nobody. */
bool toll_take(struct toll *toll, struct task *task);
/* No victims cost less if one of them has this priority or a higher one. */
struct cost toll_least_cost(int32_t priority);
/* The same for so many victims, with at least this sum of priorities, of whom one of the top
 * priority started no later than this. */
struct cost toll_least_cost_of(size_t count, int32_t top, int64_t sum, millis started);
/* Of the victims at these positions. */
struct cost toll_cost(const struct toll *toll, size_t from, size_t to);
