#include "ledger/txn.h"

static const struct device_grants *original_grants(const struct txn *txn,
                                                   const struct allocation *allocation, int node)
{
    if (!allocation->pod->shape->devices)
        return NULL;
    VECTOR_EACH (entry, &txn->log) {
        if (entry->allocation == allocation)
            return entry->node == node ? entry->grants : NULL;
    }
    return NULL;
}

void txn_place(struct txn *txn, struct allocation *allocation, int node)
{
    const struct device_grants *kept = original_grants(txn, allocation, node);

    vector_push(&txn->log, (struct txn_entry){allocation, node, .removed = false});
    cluster_allocate(txn->cluster, allocation, node, kept);
}

void txn_remove(struct txn *txn, struct allocation *allocation)
{
    struct txn_entry entry = {allocation, allocation_node(allocation), true,
                              .was_bound = allocation->bound,
                              .grants = device_grants_retain(allocation->grants)};

    if (entry.node == NO_NODE)
        entry.orphaned_on = atom_retain(allocation->site->name);
    vector_push(&txn->log, entry);
    cluster_release(txn->cluster, allocation);
}

static void put_back(struct txn *txn, const struct txn_entry *entry)
{
    if (entry->orphaned_on)
        cluster_allocate_by_name(txn->cluster, entry->allocation, entry->orphaned_on,
                                 entry->grants);
    else
        cluster_allocate(txn->cluster, entry->allocation, entry->node, entry->grants);
    entry->allocation->bound = entry->was_bound;
    atom_release(entry->orphaned_on);
    device_grants_release(entry->grants);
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
    VECTOR_EACH (entry, &txn->log)
        device_grants_release(entry->grants);
    txn->log.count = 0;
}

void txn_free(struct txn *txn)
{
    vector_free(&txn->log);
}
