#include "offline/statuses.h"

#include "dialect/kubernetes/budget.h"

static void work_out_budget(const struct roster *roster, struct budget *budget)
{
    int64_t expected = 0;
    int64_t healthy = 0;

    VECTOR_EACH (record, &roster->records) {
        const struct pod *pod = (*record)->pod;

        if (pod->object.namespace != budget->object.namespace || pod_finished(pod) ||
            !selector_matches(&budget->selector, &pod->identity->labels))
            continue;
        expected++;
        healthy += pod->node_name && !pod->terminating;
    }
    budget_settle(budget, expected, healthy);
}

/* Only bound pods count: the others may be the very ones that await admission. */
static void work_out_quota(const struct roster *roster, struct resource_quota *quota)
{
    arena_slice(&quota->object.arena, &quota->used, quota->hard.count);
    for (size_t i = 0; i < quota->hard.count; i++)
        quota->used.items[i].name = quota->hard.items[i].name;
    VECTOR_EACH (record, &roster->records) {
        const struct pod *pod = (*record)->pod;

        if (pod->object.namespace != quota->object.namespace || !pod->node_name ||
            pod_finished(pod))
            continue;
        VECTOR_EACH (used, &quota->used)
            used->value =
                saturating_add(used->value, resources_get(&pod->shape->request, used->name));
    }
}

void statuses_work_out(struct manifests *manifests)
{
    VECTOR_EACH (manifest, &manifests->others) {
        struct object *object = (*manifest)->object;

        if (!object)
            continue;
        if (object->kind == OBJECT_BUDGET && budget_lacks_status((struct budget *)object))
            work_out_budget(&manifests->roster, (struct budget *)object);
        if (object->kind == OBJECT_RESOURCE_QUOTA && !((struct resource_quota *)object)->used.count)
            work_out_quota(&manifests->roster, (struct resource_quota *)object);
    }
}
