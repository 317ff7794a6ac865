/* What follows from a change in queues' usage, done at a bounded rate: their objects' statuses, and
 * a second look at lanes that wait for room but have since run out of quota. */
#include "engine/quota.h"
#include "engine/reports.h"
#include "engine/shards.h"

#define REVIEW_INTERVAL SECONDS(1)

static bool some_queue_has_a_cap(const struct engine *engine)
{
    LIST_EACH (queue, &engine->queues.all, struct queue, link) {
        if (queue_has_cap(queue))
            return true;
    }
    return false;
}

/* An autoscaler must not buy nodes for pods that could not use them. Showing each lane its own
 * holds is dear, so that is done only for those that are over quota with all of them. */
static void wake_those_over_quota(struct engine *engine)
{
    VECTOR(struct lane *) suspects = {0};

    if (!some_queue_has_a_cap(engine))
        return;
    holds_show_all(&engine->holds);
    for (enum lane_state state = LANE_SHORT_OF_ROOM; state <= LANE_HINDERED; state++) {
        LIST_EACH (lane, &engine->lanes.by_state[state], struct lane, in_state) {
            const struct unit *unit = lane_first(lane);

            if (job_is_limited(unit_job(unit)) && !lane->awaited_quota &&
                quota_check_unit(engine, unit).quota)
                vector_push(&suspects, lane);
        }
    }
    VECTOR_EACH (lane, &suspects) {
        holds_show_to(engine, lane_first(*lane));
        if (quota_check_unit(engine, lane_first(*lane)).quota)
            lane_set_state(&engine->lanes, *lane, LANE_AWAKE);
    }
    vector_free(&suspects);
}

static void report_usage(struct engine *engine, struct effects *out)
{
    LIST_EACH (entry, &engine->world.catalog.entries[OBJECT_QUEUE], struct catalog_entry, link) {
        struct queue *queue = map_get_string(&engine->queues.by_object_name, entry->object->name);

        if (!queue ||
            (!queue->status_owed && tallies_equal(&queue->reported, &queue->quota.account.used)))
            continue;

        struct effect effect = {
            EFFECT_QUEUE_STATUS, .queue = (const struct queue_object *)entry->object,
            .usage = tally_to_resources(&queue->quota.account.used, &out->arena)};

        vector_push(&out->list, effect);
        queue->status_owed = false;
        tally_free(&queue->reported);
        tally_add_tally(&queue->reported, &queue->quota.account.used, 1);
    }
}

void queues_plan_review(struct engine *engine)
{
    if (engine->usage_changed && !timer_is_set(&engine->usage_review))
        timer_set(&engine->timers, &engine->usage_review,
                  MAX(engine->usage_reviewed_at + REVIEW_INTERVAL, engine->now + 1),
                  timer_only_wakes);
}

void queues_review_usage(struct engine *engine, struct effects *out)
{
    if (!engine->usage_changed || engine->now < engine->usage_reviewed_at + REVIEW_INTERVAL)
        return;
    engine->usage_changed = false;
    engine->usage_reviewed_at = engine->now;
    wake_those_over_quota(engine);
    if (engine_is_steward(engine))
        report_usage(engine, out);
}

void queues_note_shown_status(struct engine *engine, const struct object *object)
{
    struct queue *queue = map_get_string(&engine->queues.by_object_name, object->name);

    if (queue) {
        queue->status_owed = true;
        engine->usage_changed = true;
    }
}
