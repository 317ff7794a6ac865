/* Keeps CPU and memory free for each idle device, against pods that ask for no such device.
 * It reads only the node being judged, but has SCOPE_CLUSTER because another pod's arrival can
 * make a node pass, and only that scope wakes a waiting pod for an arrival. */
#include "plugins/plugin.h"

static bool asks_for_device(const struct profile *profile, const struct shape *shape)
{
    VECTOR_EACH (headroom, &profile->headroom) {
        if (resources_get(&shape->request, headroom->device))
            return true;
    }
    return false;
}

static enum filter_plan prepare_filter(const struct query *query, struct text *refusal)
{
    (void)refusal;
    if (!query->profile->headroom.count || asks_for_device(query->profile, query->shape))
        return FILTER_SKIP;
    return FILTER_RUN;
}

static int64_t room_of(const struct query *query, atom resource, int node)
{
    const struct column *column = cluster_column(query->cluster, resource);

    return column ? column->room[node] : 0;
}

static bool leaves(const struct query *query, atom resource, int64_t wanted, int node)
{
    int64_t request = resources_get(&query->shape->request, resource);

    return room_of(query, resource, node) >= saturating_add(request, wanted);
}

static bool filter(const struct query *query, int node, struct objections *why)
{
    VECTOR_EACH (headroom, &query->profile->headroom) {
        int64_t idle = room_of(query, headroom->device, node);

        if (idle <= 0)
            continue;
        if (!leaves(query, RESOURCE_CPU, saturating_multiply(idle, headroom->cpu), node) ||
            !leaves(query, RESOURCE_MEMORY, saturating_multiply(idle, headroom->memory), node)) {
            objections_add(why, "node(s) kept their CPU and memory for idle ", headroom->device, 1);
            return false;
        }
    }
    return true;
}

static bool affected_by(const struct query *query, const struct identity *identity,
                        const struct shape *shape)
{
    (void)identity;
    return asks_for_device(query->profile, shape);
}

const struct plugin device_headroom_plugin = {
    .name = "DeviceHeadroom",
    .scope = SCOPE_CLUSTER,
    .prepare_filter = prepare_filter,
    .filter = filter,
    .affected_by = affected_by,
};
