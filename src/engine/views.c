/* Read-only pictures of the engine's state. */
#include "engine/reports.h"
#include "engine/verdicts.h"

void engine_view_nodes(const struct engine *engine, struct arena *arena, struct node_views *out)
{
    const struct cluster *cluster = &engine->world.cluster;
    size_t next = 0;

    arena_slice(arena, out, cluster->node_count);
    BITMAP_EACH (index, &cluster->present) {
        struct node_view *view = &out->items[next++];

        view->node = cluster_node(cluster, index);
        arena_slice(arena, &view->used, view->node->allocatable.count);
        for (size_t i = 0; i < view->used.count; i++) {
            atom name = view->node->allocatable.items[i].name;

            view->used.items[i] = (struct amount){name, cluster_column(cluster, name)->used[index]};
        }
    }
}

static void explain_waiting(struct engine *engine, const struct task *task, struct arena *arena,
                            struct explanation *out)
{
    const struct cluster *cluster = &engine->world.cluster;
    struct request request = {task->pod, task->pipeline, NULL};
    struct diagnosis diagnosis = {0};

    if (task->unit.lane->state != LANE_BARRED) {
        int node = placer_choose(&engine->placer, &request);

        verdicts_collect(&engine->placer, &request, arena, out);
        if (node != NO_NODE) {
            out->node = arena_copy(arena, cluster->sites[node]->name);
            return;
        }
    }
    diagnose_unit(engine, &task->unit, &diagnosis);
    out->reason = diagnosis.reason;
    out->message = arena_copy(arena, text_string(&diagnosis.message));
    text_free(&diagnosis.message);
}

bool engine_explain(struct engine *engine, const char *pod_uid, struct arena *arena,
                    struct explanation *out)
{
    const struct task *task = task_find(engine, pod_uid);

    if (!task)
        return false;
    *out = (struct explanation){.message = ""};
    if (task->allocation.site) {
        out->node = arena_copy(arena, task->allocation.site->name);
    } else if (task_waits(task)) {
        explain_waiting(engine, task, arena, out);
    } else {
        out->reason = REASON_UNSUPPORTED;
        out->message = task->pipeline ? "the pod is being deleted"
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
