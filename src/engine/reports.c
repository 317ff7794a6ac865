#include "engine/reports.h"

#include <assert.h>

#include "base/hash.h"

/* A cause that flaps must not rewrite the status of a whole backlog each time. */
#define ANNOUNCEMENT_INTERVAL SECONDS(10)
/* Diagnosing a gang means placing much of it, and each pod that ends may call for that. */
#define GANG_DIAGNOSIS_INTERVAL SECONDS(2)
/* Room that a lane can't use may still change its cause. Such lanes are diagnosed again in turn, at
 * a rate that doesn't grow with the backlog. */
#define RECHECK_INTERVAL SECONDS(1)
#define RECHECKS_AT_ONCE 16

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

static void note_rechecked(struct lanes *lanes, struct lane *lane)
{
    if (!list_holds(&lanes->passed_over, &lane->passed_over))
        return;
    lane->room_news_seen = lanes->room_news;
    list_remove(&lanes->passed_over, &lane->passed_over);
    list_append(&lanes->passed_over, &lane->passed_over);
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
    note_rechecked(&engine->lanes, lane);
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
    /* It may fit just now, and yet sleep on with no attempt. */
    if (lane->contends)
        return lane->diagnosis.cause ? &lane->diagnosis : NULL;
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

static void recheck_passed_over(struct engine *engine)
{
    struct lanes *lanes = &engine->lanes;
    millis *until = &lanes->rechecked_until;

    *until = MAX(*until, engine->now - RECHECKS_AT_ONCE * RECHECK_INTERVAL);
    while (lanes->passed_over.count) {
        struct lane *lane = LIST_FIRST_ITEM(&lanes->passed_over, struct lane, passed_over);

        if (lane->room_news_seen == lanes->room_news)
            break;
        if (*until + RECHECK_INTERVAL > engine->now) {
            timer_set(&engine->timers, &lanes->recheck, *until + RECHECK_INTERVAL,
                      timer_only_wakes);
            return;
        }
        *until += RECHECK_INTERVAL;
        note_rechecked(lanes, lane);
        lane_doubt_diagnosis(lanes, lane);
    }
    timer_cancel(&engine->timers, &lanes->recheck);
}

void reports_emit(struct engine *engine, size_t limit, struct effects *out)
{
    struct list *to_report = &engine->lanes.to_report;

    recheck_passed_over(engine);
    while (limit && to_report->count) {
        struct lane *lane = LIST_FIRST_ITEM(to_report, struct lane, to_report);

        /* A step that stopped at its limits may have left room that the lane could use. */
        if (news_confirm_offer(engine, lane))
            continue;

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
