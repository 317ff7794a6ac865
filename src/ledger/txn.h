/* txn.h - tentative placements and removals, kept or undone together.
 *
 * A txn owns its undo log, and borrows the cluster and the allocations. A zeroed one, with its
 * cluster set, is empty. Nodes must not change while it has entries. Undoing goes through the
 * cluster, so observers' counts roll back too.
 */
#pragma once

#include "ledger/cluster.h"

struct txn_entry {
    struct allocation *allocation;
    int node;
    bool removed; /* else placed */
    bool was_bound;
    atom orphaned_on;                   /* a reference, if it was removed from an unknown node */
    const struct device_grants *grants; /* a reference to those that it was removed from */
};

struct txn {
    struct cluster *cluster;
    VECTOR(struct txn_entry) log;
};

/* A pod that had its room before the txn, and is put back on that node, gets its own devices. */
void txn_place(struct txn *txn, struct allocation *allocation, int node);
/* The allocation must have room. The removal of an orphan must be undone. */
void txn_remove(struct txn *txn, struct allocation *allocation);
/* Undoes, newest first, all but the first `mark` entries. */
void txn_undo(struct txn *txn, size_t mark);
/* Keeps everything, and empties the log. */
void txn_commit(struct txn *txn);
void txn_free(struct txn *txn);

static inline size_t txn_mark(const struct txn *txn)
{
    return txn->log.count;
}
