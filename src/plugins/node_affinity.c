/* The node selector, and required and preferred node affinity: the pod's and its profile's. */
#include "plugins/plugin.h"

static enum filter_plan prepare_filter(const struct query *query, struct text *refusal)
{
    const struct node_rules *rules = query->shape->rules;

    (void)refusal;
    if (query->profile->added_required.present)
        return FILTER_RUN;
    return rules->node_selector.count || rules->required.present ? FILTER_RUN : FILTER_SKIP;
}

static bool filter(const struct query *query, int index, struct objections *why)
{
    const struct node *node = cluster_node(query->cluster, index);

    if (!node_selector_matches(&query->profile->added_required, node->object.name, &node->labels))
        return object_to(why, "node(s) didn't match scheduler-enforced node affinity");
    if (!node_rules_select(query->shape->rules, node))
        return object_to(why, "node(s) didn't match Pod's node affinity/selector");
    return true;
}

static bool prepare_score(const struct query *query)
{
    return query->shape->rules->preferred.count || query->profile->added_preferred.count;
}

static double matching_weight(const struct node_terms *terms, const struct node *node)
{
    double sum = 0;

    VECTOR_EACH (term, terms) {
        if (node_term_matches(term, node->object.name, &node->labels))
            sum += term->weight;
    }
    return sum;
}

static double score(const struct query *query, int index)
{
    const struct node *node = cluster_node(query->cluster, index);

    return matching_weight(&query->shape->rules->preferred, node) +
           matching_weight(&query->profile->added_preferred, node);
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
