#include "engine/reports.h"

#include <assert.h>

#include "base/hash.h"

/* A cause that flaps must not rewrite the status of a whole backlog each time. */
#define ANNOUNCEMENT_INTERVAL SECONDS(10)
/* Diagnosing a gang means placing much of it, and each pod that ends may call for that. */
#define GANG_DIAGNOSIS_INTERVAL SECONDS(2)

static void reconsider(struct engine *engine, struct timer *timer)
{
    lane_doubt_diagnosis(&engine->lanes, CONTAINER_OF(timer, struct lane, announce_timer));
}

/* Has every unit of the lane told of a new cause, now or when the interval is up. */
static void announce(struct engine *engine, struct lane *lane)
{
    millis allowed = lane->announced_at + ANNOUNCEMENT_INTERVAL;

    if (lane->announced_at && engine->now < allowed) {
        timer_set(&engine->timers, &lane->announce_timer, allowed, reconsider);
        return;
    }
    lane->announcement_owed = false;
    lane->announced_at = engine->now;
    WAITLIST_EACH (entry, &lane->units)
        lane_tell_again(CONTAINER_OF(entry, struct unit, in_lane));
}

static void refresh_diagnosis(struct engine *engine, struct lane *lane)
{
    uint64_t last_cause = lane->diagnosis.cause;
    millis allowed = lane->diagnosed_at + GANG_DIAGNOSIS_INTERVAL;

    lane->diagnosis_stale = false;
    if (lane_first(lane)->of_gang && last_cause && !lane->untold.count && engine->now < allowed) {
        timer_set(&engine->timers, &lane->announce_timer, allowed, reconsider);
        return;
    }
    diagnose_unit(engine, lane_first(lane), &lane->diagnosis);
    lane->diagnosed_at = engine->now;
    if (lane_first(lane)->of_gang && lane->diagnosis.cause != last_cause)
        gang_update_status(engine, unit_gang(lane_first(lane)));
    if (last_cause && lane->diagnosis.cause != last_cause)
        lane->announcement_owed = true;
    if (lane->announcement_owed)
        announce(engine, lane);
}

const struct diagnosis *reports_diagnosis(struct engine *engine, struct lane *lane)
{
    if (!lane_has_a_cause(lane))
        return NULL;
    if (lane->diagnosis_stale)
        refresh_diagnosis(engine, lane);
    return &lane->diagnosis;
}

struct telling {
    const struct diagnosis *diagnosis;
    const char *message; /* its copy among the effects, once there is one */
    size_t limit;
    struct effects *out;
};

/* False if there was no room to tell it. */
static bool tell_task(struct telling *telling, struct task *task)
{
    const struct diagnosis *diagnosis = telling->diagnosis;
    atom node = diagnosis->reason == REASON_VICTIMS ? task->nominated : NULL;
    uint64_t cause = node ? hash_string(node, diagnosis->cause) | 1 : diagnosis->cause;

    if (task->unit.told_cause == cause)
        return true;
    if (!telling->limit)
        return false;
    telling->limit--;
    task->unit.told_cause = cause;
    if (!telling->message)
        telling->message = arena_copy(&telling->out->arena, text_string(&diagnosis->message));

    struct effect effect = {EFFECT_WAITING, task->pod, node, .reason = diagnosis->reason,
                            .message = telling->message};

    vector_push(&telling->out->list, effect);
    return true;
}

static bool tell_unit(struct telling *telling, const struct unit *unit)
{
    if (!unit->of_gang)
        return tell_task(telling, unit_task(unit));
    LIST_EACH (task, &unit_gang(unit)->members, struct task, in_gang) {
        if (task_waits(task) && !task->unit.lane && !tell_task(telling, task))
            return false;
    }
    return true;
}

void reports_tell_now(struct engine *engine, const struct unit *unit, struct effects *out)
{
    struct diagnosis diagnosis = {0};

    diagnose_unit(engine, unit, &diagnosis);
    tell_unit(&(struct telling){&diagnosis, NULL, SIZE_MAX, out}, unit);
    text_free(&diagnosis.message);
}

void reports_emit(struct engine *engine, size_t limit, struct effects *out)
{
    struct list *to_report = &engine->lanes.to_report;

    while (limit && to_report->count) {
        struct lane *lane = LIST_FIRST_ITEM(to_report, struct lane, to_report);
        struct telling telling = {reports_diagnosis(engine, lane), NULL, limit, out};

        assert(telling.diagnosis); /* a lane that wakes leaves this list */
        LIST_EACH (unit, &lane->untold, struct unit, untold) {
            if (!tell_unit(&telling, unit))
                break;
            list_remove(&lane->untold, &unit->untold);
        }
        limit = telling.limit;
        list_remove(to_report, &lane->to_report);
        /* To the back, so that one long lane doesn't keep the others uninformed. */
        if (lane->untold.count)
            list_append(to_report, &lane->to_report);
    }
}
