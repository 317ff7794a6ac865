/* bid.h - one unit's claim on room that others have, and whom it may evict for that.
 *
 * While a bid is open, the ledger shows the holds that it must respect, and the pods that are
 * already leaving are lifted off their nodes in the engine's transaction. Closing undoes that. One
 * bid is open at a time.
 */
#pragma once

#include "engine/entitlement.h"
#include "engine/state.h"

enum immunity {
    NOT_IMMUNE,
    IMMUNE_AS_KIN, /* it is of the bidder's own gang or application */
    IMMUNE_AS_LEAVING,
    IMMUNE_AS_SYSTEM,
    IMMUNE_AS_FOREIGN,
    IMMUNE_BY_PRIORITY,
    IMMUNE_BY_SHARE,
    IMMUNE_AS_RECLAIMER,
    IMMUNE_BY_QUEUE, /* a fence, or a switch of its queue or the policy */
    IMMUNE_BY_CHOICE,
    /* These pass with time. */
    IMMUNE_AS_UNBOUND,
    IMMUNE_AS_YOUNG,
    IMMUNE_AS_UNDELETABLE,
    IMMUNITY_COUNT,
};

enum ground {
    GROUND_PRIORITY,
    GROUND_RECLAIM,
};

struct bid {
    struct engine *engine;
    struct unit *unit;
    struct crew *crew; /* the gang's, or for a lone pod the bid's own */
    const struct job *job;
    size_t mark;
    struct arena arena;
    struct entitlement entitlement;
    bool reclaims;          /* some queue has what this one may take back */
    bool spares_reclaimers; /* see eviction_plan.c */
    struct bitmap reserved; /* nodes that are left to the units which have reserved them */
    size_t own_obstacles; /* met by its labels or its kin, which others of its lane may not have */
    millis retry_at;      /* when the first immunity that it met passes, or NEVER */
};

/* A gang's unit must have its crew. */
void bid_open(struct bid *bid, struct engine *engine, struct unit *unit);
void bid_close(struct bid *bid);

/* Why the task, which must have room, can't be evicted as the ledger stands; else by which rule.
 * The head is the task itself, or the one that would take it along. */
enum immunity bid_judge(struct bid *bid, const struct task *task, const struct task *head,
                        enum ground *ground);

/* Whether the policy lets any bid evict this pod, whatever its priority and queue. */
bool task_is_fair_game(const struct engine *engine, const struct task *task);
/* A member of a gang is as important as its gang. */
int32_t victim_priority(const struct task *task);
enum consent victim_consent(const struct engine *engine, const struct task *task);

static inline millis task_started(const struct task *task)
{
    return task->pod->started ? task->pod->started : task->placed_at;
}
