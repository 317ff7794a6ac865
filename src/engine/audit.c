/* Checks that the engine's records agree with each other and with the pods as observed. */
#include "engine/famine.h"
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

static bool audit_lanes(const struct engine *engine, struct error *error)
{
    const struct lanes *lanes = &engine->lanes;
    size_t awaiting_share = 0;

    for (enum lane_state state = LANE_SHORT_OF_ROOM; state <= LANE_HINDERED; state++) {
        LIST_EACH (lane, &lanes->by_state[state], struct lane, in_state) {
            awaiting_share += lane->awaits_share;
            if (state == LANE_SHORT_OF_ROOM && !lane->line && !lane->famine && !lane->contends &&
                !list_holds(&lanes->unwatched, &lane->in_watch))
                return error_set(error, "a sleeping lane will never hear of room");
        }
    }
    if (awaiting_share != lanes->awaiting_share.entries.count)
        return error_set(error, "the lanes in line to reserve are not those that wait to");
    return lines_audit(engine, error) && famines_audit(engine, error);
}

static bool audit_job(const struct job *job, struct error *error)
{
    struct tally used = {0};
    size_t allocations = 0;

    LIST_EACH (task, &job->tasks, struct task, in_job) {
        if (task->allocation.site) {
            tally_add(&used, &task->pod->shape->request, 1);
            allocations++;
        }
    }

    bool sound =
        tallies_equal(&used, &job->payer.own.used) && allocations == job->payer.allocations;

    tally_free(&used);
    return sound ||
           error_set(error, "a job in %s is not charged the sum of its pods", job->queue->path);
}

/* What one account's figures should be. */
struct recount {
    const struct account *actual;
    struct account expected;
};

struct recounts {
    struct map by_account;
    VECTOR(struct recount *) list;
};

static struct account *expected_of(struct recounts *recounts, const struct account *actual)
{
    struct recount *recount = map_get(&recounts->by_account, actual);

    if (!recount) {
        recount = xcalloc(1, sizeof(*recount));
        recount->actual = actual;
        map_put(&recounts->by_account, actual, recount);
        vector_push(&recounts->list, recount);
    }
    return &recount->expected;
}

static void recount_accounts(const struct engine *engine, struct recounts *recounts)
{
    LIST_EACH (queue, &engine->queues.all, struct queue, link)
        expected_of(recounts, &queue->quota.account);
    LIST_EACH (job, &engine->jobs.all, struct job, link) {
        VECTOR_EACH (account, &job->payer.shared) {
            struct account *expected = expected_of(recounts, *account);

            tally_add_tally(&expected->used, &job->payer.own.used, 1);
            expected->running_jobs += job->payer.allocations > 0;
        }
    }
    VECTOR_EACH (item, &engine->holds.ranked) {
        const struct hold *hold = *item;

        for (size_t i = 0; hold->applied && hold->payer && i < hold->seats.count; i++) {
            VECTOR_EACH (account, &hold->payer->shared)
                tally_add(&expected_of(recounts, *account)->held,
                          &hold->seats.items[i].shape->request, 1);
        }
    }
}

static bool audit_queues(const struct engine *engine, struct error *error)
{
    struct recounts recounts = {0};
    bool sound = true;

    LIST_EACH (job, &engine->jobs.all, struct job, link) {
        if (!audit_job(job, error))
            return false;
    }
    recount_accounts(engine, &recounts);
    VECTOR_EACH (item, &recounts.list) {
        const struct account *actual = (*item)->actual;
        struct account *expected = &(*item)->expected;

        if (!tallies_equal(&actual->used, &expected->used) ||
            !tallies_equal(&actual->held, &expected->held) ||
            actual->running_jobs != expected->running_jobs)
            sound = error_set(error, "queue %s is not charged the sum of its jobs",
                              account_quota(actual)->queue->path);
        account_free(expected);
        free(*item);
    }
    vector_free(&recounts.list);
    map_free(&recounts.by_account);
    return sound;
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
    if ((task->pipeline != NULL) != (task->job != NULL))
        return error_set(error, "it is berth's without a job, or the reverse");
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
    return audit_holds(engine, error) && audit_lanes(engine, error) &&
           spoils_audit(engine, error) && audit_queues(engine, error) &&
           backlog_audit(engine, error) && cluster_audit(&engine->world.cluster, error);
}
