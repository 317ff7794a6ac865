/* The node selector, and required and preferred node affinity. */
#include "plugins/plugin.h"

static enum filter_plan prepare_filter(const struct query *query, struct text *refusal)
{
    const struct node_rules *rules = query->shape->rules;

    (void)refusal;
    return rules->node_selector.count || rules->required.present ? FILTER_RUN : FILTER_SKIP;
}

static bool filter(const struct query *query, int node, struct objections *why)
{
    if (!node_rules_select(query->shape->rules, cluster_node(query->cluster, node)))
        return object_to(why, "node(s) didn't match Pod's node affinity/selector");
    return true;
}

static bool prepare_score(const struct query *query)
{
    return query->shape->rules->preferred.count > 0;
}

static double score(const struct query *query, int index)
{
    const struct node *node = cluster_node(query->cluster, index);
    double sum = 0;

    VECTOR_EACH (term, &query->shape->rules->preferred) {
        if (node_term_matches(term, node->object.name, &node->labels))
            sum += term->weight;
    }
    return sum;
}

const struct plugin node_affinity_plugin = {
    .name = "NodeAffinity",
    .scope = SCOPE_RULES,
    .prepare_filter = prepare_filter,
    .filter = filter,
    .prepare_score = prepare_score,
    .score = score,
    .scaling = SCALE_TO_MAXIMUM,
};
