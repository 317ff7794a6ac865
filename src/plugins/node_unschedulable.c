/* Keeps pods off cordoned nodes, unless they tolerate the taint that stands for a cordon. */
#include "plugins/plugin.h"

static enum filter_plan prepare_filter(const struct query *query, struct text *refusal)
{
    struct taint cordon = {
        .key = atom_intern("node.kubernetes.io/unschedulable"),
        .value = atom_intern(""),
        .effect = TAINT_NO_SCHEDULE,
    };
    bool tolerated = node_rules_tolerate(query->shape->rules, &cordon);

    (void)refusal;
    atom_release(cordon.key);
    atom_release(cordon.value);
    return tolerated ? FILTER_SKIP : FILTER_RUN;
}

static bool filter(const struct query *query, int node, struct objections *why)
{
    if (cluster_node(query->cluster, node)->unschedulable)
        return object_to(why, "node(s) were unschedulable");
    return true;
}

const struct plugin node_unschedulable_plugin = {
    .name = "NodeUnschedulable",
    .scope = SCOPE_RULES,
    .prepare_filter = prepare_filter,
    .filter = filter,
};
