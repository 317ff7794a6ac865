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

void statuses_work_out(struct manifests *manifests)
{
    VECTOR_EACH (manifest, &manifests->others) {
        struct object *object = (*manifest)->object;

        if (object && object->kind == OBJECT_BUDGET && budget_lacks_status((struct budget *)object))
            work_out_budget(&manifests->roster, (struct budget *)object);
    }
}
