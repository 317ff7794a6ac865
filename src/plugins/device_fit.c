/* Whether a node's shared GPUs have room for the pod. The sum of their room is not enough to go by,
 * so this belongs to NodeResourcesFit: no profile should have the one without the other. */
#include "plugins/plugin.h"

static enum filter_plan prepare_filter(const struct query *query, struct text *refusal)
{
    (void)refusal;
    return query->shape->devices ? FILTER_RUN : FILTER_SKIP;
}

static const char *objection_of(const struct query *query, int node, const struct device_view *view)
{
    const struct node *object = cluster_node(query->cluster, node);
    bool any_allowed = false;

    if (!object->devices.count)
        return "node(s) had no shared GPUs";
    VECTOR_EACH (device, &object->devices)
        any_allowed |= device_filter_allows(&query->shape->devices->filter, device);
    if (!any_allowed)
        return "node(s) had no GPU of the model or UUID that the pod asks for";
    if (!view->count)
        return "node(s) kept their GPUs for a pod that waits for one";
    return "node(s) had too few GPUs with enough left on them";
}

static bool filter(const struct query *query, int node, struct objections *why)
{
    struct device_view view;

    cluster_view_devices(query->cluster, node, &view);
    if (device_view_fits(&view, query->shape->devices))
        return true;
    return why && object_to(why, objection_of(query, node, &view));
}

static size_t capacity(const struct query *query, int node)
{
    struct device_view view;

    if (!query->shape->devices)
        return SIZE_MAX;
    cluster_view_devices(query->cluster, node, &view);
    return device_view_capacity(&view, query->shape->devices);
}

const struct plugin device_fit_plugin = {
    .name = "NodeResourcesFit",
    .scope = SCOPE_NODE,
    .prepare_filter = prepare_filter,
    .filter = filter,
    .capacity = capacity,
};
