#include "engine/leavers.h"

#define STUCK_AFTER SECONDS(60)
/* A unit waits longer than this only for a pod that it could have evicted. */
#define LONGEST_WAIT_FOR_A_PEER SECONDS(300)

void leavers_note(struct engine *engine, struct task *task)
{
    struct list *leavers = &engine->preemption.leavers;

    spoils_note_node(&engine->preemption.spoils, allocation_node(&task->allocation));
    if (!task->allocation.site || task_is_staying(task))
        list_discard(leavers, &task->as_leaver);
    else if (!list_holds(leavers, &task->as_leaver))
        list_append(leavers, &task->as_leaver);
}

millis leavers_lift(struct engine *engine, int32_t priority)
{
    millis first_stuck = NEVER;

    LIST_EACH (task, &engine->preemption.leavers, struct task, as_leaver) {
        millis due = task->pod->deletion_due;
        millis stuck = due ? saturating_add(due, STUCK_AFTER) : NEVER;
        bool slow_peer = !task->evicting && task->pod->priority >= priority &&
                         due > engine->now + LONGEST_WAIT_FOR_A_PEER;

        if (stuck <= engine->now || slow_peer || !task->allocation.site)
            continue;
        first_stuck = MIN(first_stuck, stuck);
        txn_remove(&engine->txn, &task->allocation);
    }
    return first_stuck;
}

bool leavers_remain(const struct engine *engine)
{
    LIST_EACH (task, &engine->preemption.leavers, struct task, as_leaver) {
        if (task->allocation.site)
            return true;
    }
    return false;
}
