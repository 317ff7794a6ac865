/* Keeps pods off nodes with hard taints that they don't tolerate, and prefers fewer soft ones. */
#include "plugins/plugin.h"

static bool filter(const struct query *query, int node, struct objections *why)
{
    if (!node_rules_tolerate_node(query->shape->rules, cluster_node(query->cluster, node)))
        return object_to(why, "node(s) had untolerated taint(s)");
    return true;
}

static double score(const struct query *query, int node)
{
    int untolerated = 0;

    VECTOR_EACH (taint, &cluster_node(query->cluster, node)->taints) {
        if (taint->effect == TAINT_PREFER_NO_SCHEDULE &&
            !node_rules_tolerate(query->shape->rules, taint))
            untolerated++;
    }
    return untolerated;
}

const struct plugin taint_toleration_plugin = {
    .name = "TaintToleration",
    .scope = SCOPE_RULES,
    .filter = filter,
    .score = score,
    .scaling = SCALE_REVERSED,
};
