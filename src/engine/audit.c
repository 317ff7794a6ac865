/* Checks that the engine's records agree with each other and with the pods as observed. */
#include "engine/state.h"

static bool waits_with_gang(const struct engine *engine, const struct task *task)
{
    const struct gang *gang = task->gang;

    return gang && (list_holds(&engine->gangs.unsettled, &gang->unsettled) ||
                    (gang->stage != GANG_LOOSE && gang->unit.lane));
}

static bool audit_holds(const struct engine *engine, struct error *error)
{
    VECTOR_EACH (item, &engine->holds.ranked) {
        const struct unit_hold *hold = unit_hold_of(*item);

        if (!timer_is_set(&hold->expiry))
            return error_set(error, "a hold will never expire");
        if (hold->unit && hold->unit->hold != hold)
            return error_set(error, "a hold is unknown to its unit");
    }
    if (txn_mark(&engine->txn))
        return error_set(error, "a transaction was left open");
    return holds_audit(&engine->holds, error);
}

static bool audit_task(const struct engine *engine, const struct task *task, struct error *error)
{
    const struct pod *pod = task->pod;
    const struct site *site = task->allocation.site;

    if (task_find(engine, pod->object.uid) != task || task->allocation.pod != pod)
        return error_set(error, "its record is inconsistent");
    if (pod->node_name && !pod_finished(pod) &&
        (!site || site->name != pod->node_name || !task->allocation.bound))
        return error_set(error, "it is bound to %s, but holds no room there", pod->node_name);
    if (site && (cluster_find_site(&engine->world.cluster, site->name) != site ||
                 !list_holds(&site->allocations, &task->allocation.on_site)))
        return error_set(error, "its node doesn't list it");
    if (site && !task->allocation.bound && !task->pipeline)
        return error_set(error, "it is another scheduler's, but is assumed on %s", site->name);
    if (!task_waits(task) && (task->unit.lane || task->unit.hold))
        return error_set(error, "it waits needlessly");
    if (task_waits(task) && !task->unit.lane && !waits_with_gang(engine, task))
        return error_set(error, "it will never be tried");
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
    return audit_holds(engine, error) && cluster_audit(&engine->world.cluster, error);
}
