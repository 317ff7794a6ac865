/* Read-only pictures of the engine's state. */
#include "engine/node_groups.h"
#include "engine/reports.h"
#include "engine/verdicts.h"

/* The member's node, if the unit fits and it is among those placed. Otherwise the nodes are judged
 * for it once all that do fit are placed, which shows what stopped the rest. */
static int hear_member(struct engine *engine, struct crew *crew, const struct task *task,
                       struct arena *arena, struct explanation *out)
{
    struct request request = {task->pod, task->pipeline, NULL};
    struct bitmap bounds = {0};
    struct search search;
    int node = NO_NODE;

    holds_show_to(engine, crew->unit);
    search_begin(&search, engine, crew, NULL);
    if (search_run(&search) == FIT_YES) {
        node = allocation_node(&task->allocation);
        search_undo(&search);
    } else {
        request.within = gang_find_obstacle(&search, &bounds).within;
    }
    verdicts_collect(&engine->placer, &request, arena, out);
    search_undo(&search);
    search_end(&search);
    bitmap_free(&bounds);
    return node;
}

static void explain_waiting(struct engine *engine, struct task *task, struct arena *arena,
                            struct explanation *out)
{
    struct unit *unit = task->unit.lane ? &task->unit : &task->gang->unit;
    struct diagnosis diagnosis = {0};

    if (unit->of_gang && list_holds(&engine->gangs.unsettled, &task->gang->unsettled)) {
        out->reason = REASON_MEMBERS_MISSING;
        out->message = "its gang has just changed, and has not been looked at yet";
        return;
    }
    if (unit->lane->state != LANE_BARRED) {
        struct crew *lone = unit->of_gang ? NULL : crew_of_one(task);
        int node = hear_member(engine, lone ? lone : task->gang->crew, task, arena, out);

        crew_free(lone);
        if (node != NO_NODE) {
            out->node = arena_copy(arena, engine->world.cluster.sites[node]->name);
            return;
        }
        out->preemption = preemption_explain(engine, unit, arena);
    }
    diagnose_unit(engine, unit, &diagnosis);
    out->reason = diagnosis.reason;
    out->message = arena_copy(arena, text_string(&diagnosis.message));
    text_free(&diagnosis.message);
}

bool engine_explain(struct engine *engine, const char *pod_uid, struct arena *arena,
                    struct explanation *out)
{
    struct task *task = task_find(engine, pod_uid);

    if (!task)
        return false;
    *out = (struct explanation){.message = ""};
    if (task->allocation.site) {
        out->node = arena_copy(arena, task->allocation.site->name);
    } else if (task_waits(task)) {
        explain_waiting(engine, task, arena, out);
    } else if (task->pipeline && task->elsewhere) {
        out->reason = REASON_UNSUPPORTED;
        out->message = "the pod is not with this instance";
    } else {
        out->reason = REASON_UNSUPPORTED;
        out->message = task->pipeline ? "the pod has finished, or is being deleted"
                                      : arena_format(arena, "the pod is for the scheduler %s",
                                                     task->pod->scheduler_name);
    }
    return true;
}

void engine_trace(struct engine *engine, const char *pod_uid, struct arena *arena,
                  struct explanation *out)
{
    engine->trace.pod_uid = pod_uid;
    engine->trace.arena = arena;
    engine->trace.out = out;
}
