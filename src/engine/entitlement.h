/* entitlement.h - what one unit's queue may take back, and from which other queues.
 *
 * A queue's due is the most of its guarantee, its deserved amount and, if the policy says so, the
 * share that its weight gives it. Two queues are compared along their paths up to, but not
 * including, the ancestor that they share. Without reclaim, only a guarantee is due.
 *
 * An entitlement borrows the engine and an arena. What the unit may claim is fixed when it is made;
 * who has borrowed follows the ledger, through a transaction too.
 */
#pragma once

#include "engine/crew.h"
#include "engine/queue_tree.h"

struct entitlement {
    struct engine *engine;
    struct arena *arena;
    const struct queue *queue;
    struct resources asked;
    double *capacity;  /* to be shared by weight, for each of the cluster's columns */
    struct map levels; /* by parent queue: a child's due for a weight of 1, likewise */
    /* The ancestors among whose children the unit's own branch may reclaim. */
    VECTOR(const struct queue *) scopes;
};

/* Brings each queue's demand up to date. Nothing may be lifted from the ledger. */
void entitlement_prepare(struct engine *engine);
void entitlement_init(struct entitlement *entitlement, struct engine *engine, struct arena *arena,
                      const struct crew *crew);
void entitlement_free(struct entitlement *entitlement);

/* A quick test: false if no unit of this queue could ever reclaim. */
bool queue_could_reclaim(const struct engine *engine, const struct queue *queue);
/* Whether the unit, once placed, is within its due as far as the other queue is concerned. */
bool entitlement_covers(const struct entitlement *entitlement, const struct queue *other);
/* Whether the other queue, with what is held for it, is past its due in what the unit asks for, or
 * has none. */
bool entitlement_finds_borrowing(struct entitlement *entitlement, const struct queue *other);
/* Whether the other queue's pod with this request is safe from the unit. It is if the queue is
 * within its due in what the unit asks for, or in what the pod does, and so could claim back. */
bool entitlement_shields(struct entitlement *entitlement, const struct queue *other,
                         const struct resources *request);
/* Whether the unit's own queue is within its due as the ledger stands; not if it has none. */
bool entitlement_is_kept(struct entitlement *entitlement);
/* Whether some queue has anything that the unit may take back. */
bool entitlement_has_debtor(struct entitlement *entitlement);

static inline const struct queue *common_ancestor(const struct queue *a, const struct queue *b)
{
    while (!queue_is_within(b, a))
        a = a->parent;
    return a;
}
