/* tiers.h - the catalog's network domains, as one topology for each tier.
 *
 * A node that is in no domain of a tier keeps there the domain that it has in the tier below, so
 * each domain of a tier lies within one of the next. All is borrowed from the cache, and is valid
 * until a node or a network domain changes.
 */
#pragma once

#include "ledger/catalog.h"
#include "plugins/topology.h"

struct tier {
    int32_t number;
    atom name; /* may be NULL */
    struct topology topology;
};

struct tier_list {
    const struct tier *items; /* the lowest first */
    size_t count;
};

struct tiers *tiers_create(const struct cluster *cluster, const struct catalog *catalog);
void tiers_destroy(struct tiers *tiers);
struct tier_list tiers_get(struct tiers *tiers);
