/* Recomputes the cluster's figures from its nodes and allocations, sharing no code with the
 * updates that it checks. */
#include "ledger/cluster.h"

static bool audit_column(const struct column *column, const struct site *site, struct error *error)
{
    int64_t allocatable = resources_get(&site->node->allocatable, column->name);
    int64_t used = 0;
    int node = site->index;

    LIST_EACH (allocation, &site->allocations, struct allocation, on_site)
        used = saturating_add(used, resources_get(&allocation->pod->shape->request, column->name));
    if (column->used[node] != used)
        return error_set(error, "node %s books %lld of %s, but its pods hold %lld", site->name,
                         (long long)column->used[node], column->name, (long long)used);
    if (column->allocatable[node] != allocatable ||
        column->room[node] != saturating_add(allocatable - used, -column->held[node]))
        return error_set(error, "node %s has the wrong room for %s", site->name, column->name);
    return true;
}

static bool audit_device(const struct site *site, size_t index, struct error *error)
{
    const struct device_use *booked = &site->devices.used.items[index];
    atom id = site->node->devices.items[index].id;
    struct device_use use = {0};

    LIST_EACH (allocation, &site->allocations, struct allocation, on_site) {
        if (allocation->pod->shape->devices && !allocation->grants)
            return error_set(error, "a pod on node %s has none of its devices", site->name);
        for (size_t i = 0; allocation->grants && i < allocation->grants->list.count; i++) {
            const struct device_grant *grant = &allocation->grants->list.items[i];

            if (grant->device != id)
                continue;
            use.memory += grant->memory;
            use.compute += grant->compute;
            use.users++;
        }
    }
    if (booked->memory != use.memory || booked->compute != use.compute ||
        booked->users != use.users)
        return error_set(error, "node %s has the wrong sums for device %s", site->name, id);
    return true;
}

static bool audit_site(const struct cluster *cluster, const struct site *site, struct error *error)
{
    struct scored_request scored = {0};

    LIST_EACH (allocation, &site->allocations, struct allocation, on_site) {
        const struct shape *shape = allocation->pod->shape;

        if (allocation->site != site)
            return error_set(error, "node %s lists a pod that is elsewhere", site->name);
        scored.cpu = saturating_add(scored.cpu, shape->scored_placed.cpu);
        scored.memory = saturating_add(scored.memory, shape->scored_placed.memory);
    }
    if (scored.cpu != cluster->scored_cpu[site->index] ||
        scored.memory != cluster->scored_memory[site->index])
        return error_set(error, "node %s has the wrong sums for scoring", site->name);
    VECTOR_EACH (amount, &site->node->allocatable) {
        if (!cluster_column(cluster, amount->name))
            return error_set(error, "node %s's %s has no column", site->name, amount->name);
    }
    VECTOR_EACH (column, &cluster->columns) {
        if (!audit_column(column, site, error))
            return false;
    }
    for (size_t index = 0; index < site->node->devices.count; index++) {
        if (!audit_device(site, index, error))
            return false;
    }
    return true;
}

static bool audit_vacancy(const struct cluster *cluster, int node, struct error *error)
{
    VECTOR_EACH (column, &cluster->columns) {
        if (column->allocatable[node] || column->used[node] || column->room[node])
            return error_set(error, "a deleted node still books %s", column->name);
    }
    return true;
}

bool cluster_audit(const struct cluster *cluster, struct error *error)
{
    for (int node = 0; node < (int)cluster->width; node++) {
        const struct site *site = cluster->sites[node];

        if (bitmap_test(&cluster->present, node) != (site != NULL) || (site && site->index != node))
            return error_set(error, "node index %d is inconsistent", node);
        if (!(site ? audit_site(cluster, site, error) : audit_vacancy(cluster, node, error)))
            return false;
    }
    if (bitmap_count(&cluster->present) != cluster->node_count ||
        bitmap_count(&cluster->with_gpus) != cluster->gpu_node_count)
        return error_set(error, "the count of nodes is wrong");
    return true;
}
