/* The part of NodeAffinity that goes before every other filter: when each required term names its
 * nodes, as a DaemonSet's do, all other nodes are ruled out at once and for that reason alone. */
#include "plugins/plugin.h"

static bool names_its_nodes(const struct node_term *term)
{
    VECTOR_EACH (requirement, &term->names) {
        if (requirement->test == SELECT_IN)
            return true;
    }
    return false;
}

static bool term_names(const struct node_term *term, atom node_name)
{
    VECTOR_EACH (requirement, &term->names) {
        if (requirement->test == SELECT_IN && !atoms_contain(&requirement->values, node_name))
            return false;
    }
    return true;
}

static bool names_any_node(const struct node_term *term)
{
    VECTOR_EACH (requirement, &term->names) {
        VECTOR_EACH (name, &requirement->values) {
            if (term_names(term, *name))
                return true;
        }
    }
    return false;
}

static enum filter_plan prepare_filter(const struct query *query, struct text *refusal)
{
    const struct node_selector *required = &query->shape->rules->required;
    bool any_node = false;

    if (!required->terms.count)
        return FILTER_SKIP;
    VECTOR_EACH (term, &required->terms) {
        if (!names_its_nodes(term))
            return FILTER_SKIP;
        any_node = any_node || names_any_node(term);
    }
    if (any_node)
        return FILTER_RUN;
    text_append(refusal, "pod affinity terms conflict");
    return FILTER_REFUSE;
}

static bool filter(const struct query *query, int node, struct objections *why)
{
    VECTOR_EACH (term, &query->shape->rules->required.terms) {
        if (term_names(term, query->cluster->sites[node]->name))
            return true;
    }
    return object_to(why, "node(s) didn't satisfy plugin(s) [NodeAffinity]");
}

const struct plugin named_nodes_plugin = {
    .name = "NodeAffinity",
    .scope = SCOPE_RULES,
    .prepare_filter = prepare_filter,
    .filter = filter,
};
