/* order.h - whose turn it is, among the lanes that are awake.
 *
 * Each pool of nodes has a tree of heaps: queues, then jobs where a queue is fair between them,
 * then lanes. It settles who gets that pool's room. One more tree, WHOLE_CLUSTER's, has every lane
 * again, and settles which pool is served and who gets quota that is wanted from several.
 *
 * A placement re-keys its queue's path, so choosing costs a logarithm and sorts nothing. Keys are
 * copies, so changes are only noted, and are worked in when the next unit is asked for: those of
 * WHOLE_CLUSTER's tree only once several pools have a lane.
 */
#pragma once

#include "engine/pools.h"
#include "engine/queue_tree.h"

struct job;
struct lane;

/* Compared part by part; less goes first. */
struct turn_key {
    double parts[4];
    millis job_created;
    uint64_t job_sequence;
    millis created;
    uint64_t sequence;
};

struct turn {
    struct heap_entry entry;
    struct stake *parent; /* NULL while it is in no heap, and for a tree's root */
    struct link changed;
    struct lane *lane; /* NULL for a stake's */
    bool of_cluster;   /* it is for WHOLE_CLUSTER's tree */
    struct turn_key key;
    /* What its parent's key takes from it. */
    bool repair;
    int64_t priority;
    millis due;
};

/* One queue's, or one job's, part in the contest for one pool. */
struct stake {
    struct turn turn;
    struct heap children;
    struct queue *queue;
    struct job *job; /* NULL for the queue's own */
    size_t pool;
    struct tally usage; /* a queue's, on the pool's nodes; not kept for WHOLE_CLUSTER */
};

struct order {
    struct pools pools;
    struct list changed;
    struct list changed_in_cluster;
    bool usage_stale; /* a running job has changed queues */
    millis tidied_at;
    struct timer tidy;
};

void order_init(struct engine *engine);
/* Forgets every pool and stake. No lane may be in the order. */
void order_clear(struct engine *engine);

/* The lane has woken, gone to sleep, or has another first unit. */
void order_note_lane(struct order *order, struct lane *lane);
void order_drop_lane(struct order *order, struct lane *lane);
/* None of the stakes may have a lane below it. */
void order_drop_stakes(struct order *order, struct stakes *stakes);

/* NULL if no lane competes. */
struct unit *order_next(struct engine *engine);

/* The first lane of the only pool that has any; NULL if several have. */
struct lane *choose_uncontested_lane(const struct queue *root);
/* The trees must be up to date, and have a lane. */
struct lane *choose_lane(const struct queue *root);
/* How much of its due a stake has; less goes first. Below 0, a queue is short of its guarantee. */
double stake_share(const struct stake *stake, const struct pool *pool);
