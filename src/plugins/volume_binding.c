/* Keeps a pod to the nodes on which each of its claims has a volume, or can get one. */
#include "plugins/plugin.h"
#include "plugins/storage.h"

static const struct {
    enum storage_obstacle obstacle;
    const char *words;
} obstacle_words[] = {
    {STORAGE_OUT_OF_REACH, "node(s) didn't match PersistentVolume's node affinity"},
    {STORAGE_NO_VOLUME, "node(s) didn't find available persistent volumes to bind"},
    {STORAGE_NO_CAPACITY, "node(s) did not have enough free storage"},
    {STORAGE_VOLUME_MISSING,
     "node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)"},
};

static enum filter_plan prepare_filter(const struct query *query, struct text *refusal)
{
    struct volume_demand *demand = query->state;

    if (!query->pod->volumes)
        return FILTER_SKIP;
    if (!claims_allow_placing(&query->world->catalog, query->pod, refusal))
        return FILTER_REFUSE;
    volume_demand_gather(demand, query->world->storage, query->pod);
    VECTOR_EACH (volume, &demand->bound) {
        if (!*volume || (*volume)->affinity.present)
            return FILTER_RUN;
    }
    return demand->needs.count ? FILTER_RUN : FILTER_SKIP;
}

static bool filter(const struct query *query, int node, struct objections *why)
{
    unsigned found =
        volume_demand_try(query->state, query->world->storage, query->cluster->sites[node]);

    for (size_t i = 0; why && i < ARRAY_LEN(obstacle_words); i++) {
        if (found & obstacle_words[i].obstacle)
            object_to(why, obstacle_words[i].words);
    }
    return !found;
}

static void *create(struct world *world)
{
    (void)world;
    return xcalloc(1, sizeof(struct volume_demand));
}

static void destroy(void *demand)
{
    volume_demand_free(demand);
    free(demand);
}

const struct plugin volume_binding_plugin = {
    .name = VOLUME_BINDING_PLUGIN,
    .scope = SCOPE_CLUSTER,
    .create = create,
    .destroy = destroy,
    .prepare_filter = prepare_filter,
    .filter = filter,
    .ignores_pods = true,
};
