#include "dialect/berth/constraints.h"

static void write_requirements(struct arena *arena, struct value *term, const char *key,
                               const struct requirement *requirements, size_t count)
{
    static const char *const operators[] = {
        [SELECT_IN] = "In",           [SELECT_NOT_IN] = "NotIn",
        [SELECT_EXISTS] = "Exists",   [SELECT_DOES_NOT_EXIST] = "DoesNotExist",
        [SELECT_GREATER_THAN] = "Gt", [SELECT_LESS_THAN] = "Lt",
    };
    struct value *list = count ? value_add_array(arena, term, key) : NULL;

    for (size_t i = 0; i < count; i++) {
        struct value *item = value_add_object(arena, list, NULL);

        value_add_string(arena, item, "key", requirements[i].key);
        value_add_string(arena, item, "operator", operators[requirements[i].test]);
        if (requirements[i].values.count)
            write_atoms(arena, item, "values", &requirements[i].values);
    }
}

static void write_term(const struct node_term *term, struct arena *arena, struct value *out)
{
    write_requirements(arena, out, "matchExpressions", term->labels.requirements.items,
                       term->labels.requirements.count);
    write_requirements(arena, out, "matchFields", term->names.items, term->names.count);
}

void write_node_selector(struct arena *arena, struct value *parent, const char *key,
                         const struct node_selector *selector)
{
    if (!selector->present)
        return;

    struct value *terms =
        value_add_array(arena, value_add_object(arena, parent, key), "nodeSelectorTerms");

    VECTOR_EACH (term, &selector->terms)
        write_term(term, arena, value_add_object(arena, terms, NULL));
}

void write_node_affinity(struct arena *arena, struct value *parent, const char *key,
                         const struct node_selector *required, const struct node_terms *preferences)
{
    if (!required->present && !preferences->count)
        return;

    struct value *affinity = value_add_object(arena, parent, key);

    write_node_selector(arena, affinity, "requiredDuringSchedulingIgnoredDuringExecution",
                        required);
    if (!preferences->count)
        return;

    struct value *preferred =
        value_add_array(arena, affinity, "preferredDuringSchedulingIgnoredDuringExecution");

    VECTOR_EACH (term, preferences) {
        struct value *item = value_add_object(arena, preferred, NULL);

        value_add_integer(arena, item, "weight", term->weight);
        write_term(term, arena, value_add_object(arena, item, "preference"));
    }
}

void write_default_spread(const struct profile *profile, struct arena *arena, struct value *list)
{
    VECTOR_EACH (spread, &profile->default_spread) {
        struct value *item = value_add_object(arena, list, NULL);

        value_add_string(arena, item, "topologyKey", spread->topology_key);
        value_add_integer(arena, item, "maxSkew", spread->max_skew);
        value_add_string(arena, item, "whenUnsatisfiable",
                         spread->hard ? "DoNotSchedule" : "ScheduleAnyway");
        if (spread->min_domains != 1)
            value_add_integer(arena, item, "minDomains", spread->min_domains);
        if (!spread->honour_node_affinity)
            value_add_string(arena, item, "nodeAffinityPolicy", "Ignore");
        if (spread->honour_taints)
            value_add_string(arena, item, "nodeTaintsPolicy", "Honor");
    }
}
