#include "ledger/txn.h"

void txn_place(struct txn *txn, struct allocation *allocation, int node)
{
    vector_push(&txn->log, (struct txn_entry){allocation, node, .removed = false});
    cluster_allocate(txn->cluster, allocation, node);
}

void txn_remove(struct txn *txn, struct allocation *allocation)
{
    struct txn_entry entry = {allocation, allocation_node(allocation), true,
                              .was_bound = allocation->bound};

    if (entry.node == NO_NODE)
        entry.orphaned_on = atom_retain(allocation->site->name);
    vector_push(&txn->log, entry);
    cluster_release(txn->cluster, allocation);
}

static void put_back(struct txn *txn, const struct txn_entry *entry)
{
    if (entry->orphaned_on)
        cluster_allocate_by_name(txn->cluster, entry->allocation, entry->orphaned_on);
    else
        cluster_allocate(txn->cluster, entry->allocation, entry->node);
    entry->allocation->bound = entry->was_bound;
    atom_release(entry->orphaned_on);
}

void txn_undo(struct txn *txn, size_t mark)
{
    while (txn->log.count > mark) {
        struct txn_entry entry = vector_pop(&txn->log);

        if (entry.removed) {
            put_back(txn, &entry);
        } else {
            cluster_release(txn->cluster, entry.allocation);
        }
    }
}

void txn_commit(struct txn *txn)
{
    txn->log.count = 0;
}

void txn_free(struct txn *txn)
{
    vector_free(&txn->log);
}
