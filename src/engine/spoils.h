/* spoils.h - for each node, the pods whose room a bid could ever count on.
 *
 * Those are the fair game and the leavers. No other immunity is looked at, so the spoils can show
 * that a bid is hopeless, but never that it will succeed. A node whose pods change for good is only
 * marked, and is listed again at the next refresh. They don't follow a transaction.
 */
#pragma once

#include "ledger/cluster.h"

struct engine;

struct spoil {
    int32_t priority; /* INT32_MIN for a leaver */
    bool is_leaving;
    millis started;
    const struct shape *shape;
};

struct node_spoils {
    VECTOR(struct spoil) pods; /* the lowest priority first, then the youngest */
    int32_t lowest_fair_game;  /* leaving or not; INT32_MAX if there is none */
};

/* Zeroed, it is ready to be told of every node. */
struct spoils {
    VECTOR(struct node_spoils) by_node;
    VECTOR(int32_t) first_priority; /* by node, to be scanned; INT32_MAX where there are none */
    struct bitmap stale;
};

/* Makes room for the node if it is new. Accepts NO_NODE. */
void spoils_note_node(struct spoils *spoils, int node);
/* Call it before reading them, with no transaction open. */
void spoils_refresh(struct engine *engine);
/* How much of the resource the node's pods below this priority have. */
wide_amount spoils_below(const struct node_spoils *spoils, int32_t priority, atom resource);
bool spoils_audit(const struct engine *engine, struct error *error);
void spoils_free(struct spoils *spoils);
