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

void write_added_affinity(const struct profile *profile, struct arena *arena,
                          struct value *affinity)
{
    if (profile->added_required.present) {
        struct value *required =
            value_add_object(arena, affinity, "requiredDuringSchedulingIgnoredDuringExecution");
        struct value *terms = value_add_array(arena, required, "nodeSelectorTerms");

        VECTOR_EACH (term, &profile->added_required.terms)
            write_term(term, arena, value_add_object(arena, terms, NULL));
    }
    if (!profile->added_preferred.count)
        return;

    struct value *preferred =
        value_add_array(arena, affinity, "preferredDuringSchedulingIgnoredDuringExecution");

    VECTOR_EACH (term, &profile->added_preferred) {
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
