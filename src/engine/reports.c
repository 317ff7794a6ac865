#include "engine/reports.h"

#include "base/hash.h"
#include "engine/profiles.h"

/* A cause that flaps must not rewrite the status of a whole backlog each time. */
#define ANNOUNCEMENT_INTERVAL SECONDS(10)

void diagnose_unit(struct engine *engine, const struct unit *unit, struct diagnosis *out)
{
    const struct task *task = unit_task(unit);
    const struct pod *pod = task->pod;
    struct text *message = &out->message;

    text_truncate(message, 0);
    if (pod->gates) {
        out->reason = REASON_GATED;
        text_format(message, "waiting for scheduling gates: %s", pod->gates);
    } else if (pod->unsupported) {
        out->reason = REASON_UNSUPPORTED;
        text_append(message, pod->unsupported);
    } else if (profiles_lack(engine, pod)) {
        out->reason = REASON_UNKNOWN_PROFILE;
        profiles_describe_lack(engine, pod, message);
    } else if (task->bind_error) {
        out->reason = REASON_BIND_FAILED;
        text_format(message, "the bind failed, and will be tried again: %s", task->bind_error);
    } else {
        struct request request = {pod, task->pipeline, NULL};

        out->reason = REASON_UNSCHEDULABLE;
        out->cause = placer_diagnose(&engine->placer, &request, message) | 1;
        return;
    }
    out->cause = hash_string(text_string(message), out->reason) | 1;
}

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
    VECTOR_EACH (entry, &lane->units.entries) {
        struct unit *unit = CONTAINER_OF(*entry, struct unit, in_lane);

        if (!list_holds(&lane->untold, &unit->untold))
            list_append(&lane->untold, &unit->untold);
    }
}

static void refresh_diagnosis(struct engine *engine, struct lane *lane)
{
    uint64_t last_cause = lane->diagnosis.cause;

    diagnose_unit(engine, lane_first(lane), &lane->diagnosis);
    lane->diagnosis_stale = false;
    if (last_cause && lane->diagnosis.cause != last_cause)
        lane->announcement_owed = true;
    if (lane->announcement_owed)
        announce(engine, lane);
}

static size_t tell_units(struct lane *lane, size_t limit, struct effects *out)
{
    struct effect effect = {.type = EFFECT_WAITING, .reason = lane->diagnosis.reason};
    size_t told = 0;

    LIST_EACH (unit, &lane->untold, struct unit, untold) {
        if (told == limit)
            break;
        list_remove(&lane->untold, &unit->untold);
        if (unit->told_cause == lane->diagnosis.cause)
            continue;
        unit->told_cause = lane->diagnosis.cause;
        if (!effect.message)
            effect.message = arena_copy(&out->arena, text_string(&lane->diagnosis.message));
        effect.pod = unit_task(unit)->pod;
        vector_push(&out->list, effect);
        told++;
    }
    return told;
}

void reports_emit(struct engine *engine, size_t limit, struct effects *out)
{
    struct list *to_report = &engine->lanes.to_report;

    while (limit && to_report->count) {
        struct lane *lane = LIST_FIRST_ITEM(to_report, struct lane, to_report);

        if (lane->diagnosis_stale)
            refresh_diagnosis(engine, lane);
        limit -= tell_units(lane, limit, out);
        list_remove(to_report, &lane->to_report);
        /* To the back, so that one long lane doesn't keep the others uninformed. */
        if (lane->untold.count)
            list_append(to_report, &lane->to_report);
    }
}
