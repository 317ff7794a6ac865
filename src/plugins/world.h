/* world.h - all that plugins may look at. The engine owns it; it must not move once initialised. */
#pragma once

#include "ledger/catalog.h"
#include "ledger/cluster.h"

struct world {
    struct cluster cluster;
    struct catalog catalog;
    /* Indexes of the two above. Asking fills them in, so they are writable in a constant world. */
    struct census *census;
    struct topologies *topologies;
    struct tiers *tiers;
    struct storage *storage;
    struct demand *demand;
};

void world_init(struct world *world);
/* Drops index entries that may no longer be wanted. No plugin may be in the middle of its work. */
void world_trim(struct world *world);
/* All allocations must have been released. */
void world_free(struct world *world);
