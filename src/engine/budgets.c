#include "engine/budgets.h"

/* The allowances whose selectors match one identity. */
struct cover {
    struct allowance **items;
    size_t count;
};

void allowances_init(struct allowances *allowances, struct engine *engine, struct arena *arena)
{
    *allowances = (struct allowances){.engine = engine, .arena = arena};
    LIST_EACH (entry, &engine->world.catalog.entries[OBJECT_BUDGET], struct catalog_entry, link) {
        const struct budget *budget = (const struct budget *)entry->object;
        const int64_t *spent = map_get(&engine->preemption.spent_by_budget, budget);
        struct allowance *allowance = arena_new(arena, struct allowance);

        *allowance = (struct allowance){budget, budget->allowed - (spent ? *spent : 0),
                                        map_get(&allowances->by_namespace, entry->key.namespace)};
        map_put(&allowances->by_namespace, entry->key.namespace, allowance);
    }
}

void allowances_free(struct allowances *allowances)
{
    map_free(&allowances->by_namespace);
    map_free(&allowances->by_identity);
}

/* As a preference, a budget counts for what kube-scheduler counts it for. */
static bool covers(const struct allowances *allowances, const struct budget *budget,
                   const struct identity *identity)
{
    bool counts = allowances->engine->policy->preemption.strict_budgets ||
                  (budget->selector.requirements.count && identity->labels.count);

    return counts && selector_matches(&budget->selector, &identity->labels);
}

static struct cover cover_of(struct allowances *allowances, const struct identity *identity)
{
    struct allowance *allowance = map_get(&allowances->by_namespace, identity->namespace);

    if (!allowance)
        return (struct cover){0};

    struct cover *cover = map_get(&allowances->by_identity, identity);

    if (cover)
        return *cover;
    cover = arena_new(allowances->arena, struct cover);
    for (; allowance; allowance = allowance->next_in_namespace) {
        if (covers(allowances, allowance->budget, identity))
            *arena_append(allowances->arena, cover) = allowance;
    }
    map_put(&allowances->by_identity, identity, cover);
    return *cover;
}

static bool is_already_counted(const struct budget *budget, const struct pod *pod)
{
    return budget->disrupted.count &&
           atoms_contain(&budget->disrupted, atom_find(pod->object.name));
}

bool allowances_spend(struct allowances *allowances, const struct pod *pod, int count)
{
    struct cover cover = cover_of(allowances, pod->identity);
    bool overspent = false;

    VECTOR_EACH (allowance, &cover) {
        if (is_already_counted((*allowance)->budget, pod))
            continue;
        (*allowance)->left -= count;
        overspent |= (*allowance)->left < 0;
    }
    return overspent;
}

void allowances_commit(struct allowances *allowances, const struct pod *pod)
{
    struct map *spent_by_budget = &allowances->engine->preemption.spent_by_budget;
    struct cover cover = cover_of(allowances, pod->identity);

    VECTOR_EACH (allowance, &cover) {
        const struct budget *budget = (*allowance)->budget;
        int64_t *spent = map_get(spent_by_budget, budget);

        if (!spent) {
            spent = xcalloc(1, sizeof(*spent));
            map_put(spent_by_budget, budget, spent);
        }
        *spent += !is_already_counted(budget, pod);
    }
}

void budget_forget(struct engine *engine, const struct object *budget)
{
    free(map_remove(&engine->preemption.spent_by_budget, budget));
}
