/* Checks that the engine's records agree with each other and with the pods as observed. */
#include "engine/state.h"

static bool audit_task(const struct engine *engine, const struct task *task, struct error *error)
{
    const struct pod *pod = task->pod;
    const struct site *site = task->allocation.site;

    if (task_find(engine, pod->object.uid) != task || task->allocation.pod != pod)
        return error_set(error, "its record is inconsistent");
    if (pod->node_name && (!site || site->name != pod->node_name || !task->allocation.bound))
        return error_set(error, "it is bound to %s, but holds no room there", pod->node_name);
    if (site && (cluster_find_site(&engine->world.cluster, site->name) != site ||
                 !list_holds(&site->allocations, &task->allocation.on_site)))
        return error_set(error, "its node doesn't list it");
    if (site && !task->allocation.bound && !task->pipeline)
        return error_set(error, "it is another scheduler's, but is assumed on %s", site->name);
    if (task_waits(task) != (task->unit.lane != NULL))
        return error_set(error, task->unit.lane ? "it waits needlessly" : "it will never be tried");
    return true;
}

bool engine_audit(const struct engine *engine, struct error *error)
{
    size_t holding = 0;

    LIST_EACH (task, &engine->tasks, struct task, link) {
        const struct object *object = &task->pod->object;

        if (!audit_task(engine, task, error))
            return error_wrap(error, "pod %s/%s", object->namespace, object->name);
        holding += task->allocation.site != NULL;
    }
    if (holding != engine->world.cluster.allocation_count)
        return error_set(error, "%zu pods hold room, but %zu are booked", holding,
                         engine->world.cluster.allocation_count);
    return cluster_audit(&engine->world.cluster, error);
}
