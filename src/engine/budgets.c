#include "engine/budgets.h"

/* The allowances whose selectors match one identity. */
struct cover {
    struct allowance **items;
    size_t count;
};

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

/* A budget that has changed since may still know nothing of a deletion that has yet to land. */
static void count_evictions_in_flight(struct allowances *allowances)
{
    LIST_EACH (task, &allowances->engine->preemption.leavers, struct task, as_leaver) {
        struct cover cover =
            task->pod->terminating ? (struct cover){0} : cover_of(allowances, task->pod->identity);

        VECTOR_EACH (item, &cover) {
            struct allowance *allowance = *item;

            allowance->in_flight += !is_already_counted(allowance->budget, task->pod);
            allowance->left =
                MIN(allowance->left, allowance->budget->allowed - allowance->in_flight);
        }
    }
}

void allowances_init(struct allowances *allowances, struct engine *engine, struct arena *arena)
{
    *allowances = (struct allowances){.engine = engine, .arena = arena};
    LIST_EACH (entry, &engine->world.catalog.entries[OBJECT_BUDGET], struct catalog_entry, link) {
        const struct budget *budget = (const struct budget *)entry->object;
        const int64_t *spent = map_get(&engine->preemption.spent_by_budget, budget);
        struct allowance *allowance = arena_new(arena, struct allowance);

        allowance->budget = budget;
        allowance->left = budget->allowed - (spent ? *spent : 0);
        allowance->next_in_namespace = map_get(&allowances->by_namespace, entry->key.namespace);
        map_put(&allowances->by_namespace, entry->key.namespace, allowance);
    }
    if (engine->world.catalog.entries[OBJECT_BUDGET].count)
        count_evictions_in_flight(allowances);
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

void allowances_commit(struct allowances *allowances, const struct pod *pod, int count)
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
        if (!is_already_counted(budget, pod))
            *spent = MAX(*spent + count, 0);
    }
}

void budgets_refund(struct engine *engine, const struct pod *pod)
{
    struct arena arena = {0};
    struct allowances allowances;

    allowances_init(&allowances, engine, &arena);
    allowances_commit(&allowances, pod, -1);
    allowances_free(&allowances);
    arena_free(&arena);
}

void budget_forget(struct engine *engine, const struct object *budget)
{
    free(map_remove(&engine->preemption.spent_by_budget, budget));
}
