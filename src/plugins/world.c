#include "plugins/world.h"

#include "plugins/census.h"
#include "plugins/demand.h"
#include "plugins/storage.h"
#include "plugins/tiers.h"

void world_init(struct world *world)
{
    *world = (struct world){0};
    world->census = census_create(&world->cluster, &world->catalog);
    world->topologies = topologies_create(&world->cluster);
    world->storage = storage_create(&world->cluster, &world->catalog);
    world->tiers = tiers_create(&world->cluster, &world->catalog);
    world->demand = demand_create(&world->cluster);
}

void world_trim(struct world *world)
{
    census_trim(world->census);
    topologies_trim(world->topologies);
}

void world_free(struct world *world)
{
    cluster_free(&world->cluster);
    census_destroy(world->census);
    topologies_destroy(world->topologies);
    tiers_destroy(world->tiers);
    demand_destroy(world->demand);
    catalog_free(&world->catalog);
    storage_destroy(world->storage);
}
