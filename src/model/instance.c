#include "model/instance.h"

#include "base/text.h"

/* The requirements that two selectors have for one label. */
struct demands {
    VECTOR(const struct requirement *) list;
};

static void gather(struct demands *demands, const struct selector *selector, atom key)
{
    VECTOR_EACH (requirement, &selector->requirements) {
        if (requirement->key == key)
            vector_push(&demands->list, requirement);
    }
}

static bool all_accept(const struct demands *demands, atom value)
{
    VECTOR_EACH (requirement, &demands->list) {
        if (!requirement_matches(*requirement, value))
            return false;
    }
    return true;
}

static bool accept_one_of(const struct demands *demands, const struct atoms *values)
{
    VECTOR_EACH (value, values) {
        if (all_accept(demands, *value))
            return true;
    }
    return false;
}

/* A list of forbidden values never closes a range, since "7" can also be spelt "07". */
static bool leave_a_number(const struct demands *demands)
{
    int64_t above = INT64_MIN;
    int64_t below = INT64_MAX;

    VECTOR_EACH (item, &demands->list) {
        const struct requirement *requirement = *item;
        int64_t bound;

        if (requirement->values.count != 1 ||
            !parse_whole_number(requirement->values.items[0], &bound))
            continue;
        if (requirement->test == SELECT_GREATER_THAN)
            above = MAX(above, bound);
        else if (requirement->test == SELECT_LESS_THAN)
            below = MIN(below, bound);
    }
    return above == INT64_MIN || below == INT64_MAX || above + 1 < below;
}

static bool can_be_met(const struct demands *demands)
{
    VECTOR_EACH (requirement, &demands->list) {
        if ((*requirement)->test == SELECT_IN)
            return accept_one_of(demands, &(*requirement)->values);
        if ((*requirement)->test == SELECT_DOES_NOT_EXIST)
            return all_accept(demands, NULL);
    }
    return leave_a_number(demands);
}

bool selectors_are_disjoint(const struct selector *a, const struct selector *b)
{
    struct demands demands = {0};
    bool disjoint = false;

    for (size_t i = 0; i < a->requirements.count + b->requirements.count && !disjoint; i++) {
        atom key = i < a->requirements.count ? a->requirements.items[i].key
                                             : b->requirements.items[i - a->requirements.count].key;

        demands.list.count = 0;
        gather(&demands, a, key);
        gather(&demands, b, key);
        disjoint = !can_be_met(&demands);
    }
    vector_free(&demands.list);
    return disjoint;
}

bool selector_rules_out(const struct selector *selector, const struct labels *labels)
{
    VECTOR_EACH (requirement, &selector->requirements) {
        atom value = labels_get(labels, requirement->key);

        if (value && !requirement_matches(requirement, value))
            return true;
    }
    return false;
}

struct territory territory_copy(struct arena *arena, const struct territory *territory)
{
    return (struct territory){arena_retain(arena, territory->text),
                              selector_copy(arena, &territory->selector)};
}

void lineup_free(struct lineup *lineup)
{
    if (lineup)
        arena_free(&lineup->arena);
    free(lineup);
}
