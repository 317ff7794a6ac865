/* A read-only picture of one pod that is on its way to a node. */
#include "engine/state.h"

bool engine_view_progress(const struct engine *engine, const char *pod_uid,
                          struct progress_view *out)
{
    const struct task *task = task_find(engine, pod_uid);

    if (!task || !(task_waits(task) || (task->allocation.site && !task->allocation.bound)))
        return false;
    *out = (struct progress_view){
        .waiting_since = task->waits_from,
        .gang = task->gang ? task->gang->key.name.name : NULL,
        .queue = task->job && !task->job->rejected ? task->job->queue->path : NULL,
    };
    return true;
}
