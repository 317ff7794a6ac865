#include "engine/obstacle.h"

#include "engine/near_miss.h"
#include "engine/search.h"

static const enum obstacle OBSTACLE_OF_REASON[REASON_COUNT] = {
    [REASON_UNSCHEDULABLE] = OBSTACLE_NO_ROOM,
    [REASON_GATED] = OBSTACLE_GATES,
    [REASON_UNSUPPORTED] = OBSTACLE_DEFINITION,
    [REASON_BIND_FAILED] = OBSTACLE_BIND,
    [REASON_QUEUE_QUOTA] = OBSTACLE_QUOTA,
    [REASON_QUEUE_MISSING] = OBSTACLE_QUEUE,
    [REASON_QUEUE_NOT_LEAF] = OBSTACLE_QUEUE,
    [REASON_QUEUE_CLOSED] = OBSTACLE_QUEUE,
    [REASON_QUEUE_DENIED] = OBSTACLE_QUEUE,
    [REASON_GANG_UNDEFINED] = OBSTACLE_DEFINITION,
    [REASON_MEMBERS_MISSING] = OBSTACLE_MEMBERS,
    [REASON_GANG_TIMED_OUT] = OBSTACLE_DEFINITION,
    [REASON_UNKNOWN_PROFILE] = OBSTACLE_DEFINITION,
    [REASON_VOLUMES] = OBSTACLE_VOLUME,
    [REASON_VICTIMS] = OBSTACLE_VICTIMS,
};

static void describe_overdraft(const struct overdraft *overdraft, struct text *miss)
{
    if (overdraft->resource) {
        wide_amount wanted = (wide_amount)overdraft->used + overdraft->held + overdraft->asked;

        append_shortage(miss, overdraft->resource, narrow_amount(wanted - overdraft->maximum));
    } else {
        text_append(miss, "room for one more application");
    }
    text_format(miss, " in queue %s", overdraft->quota->queue->path);
}

static void describe_missing_members(const struct gang *gang, struct text *miss)
{
    size_t present = gang->total.ready + gang->total.delayed;

    if (gang->shortfall > present)
        text_format(miss, "%zu more member%s", gang->shortfall - present,
                    gang->shortfall - present == 1 ? "" : "s");
}

/* Whether some member has nodes that would take it, but for its volumes. */
static bool volumes_rule_out_all(struct engine *engine, const struct crew *crew)
{
    struct bitmap hopeful = {0};
    bool ruled_out = false;

    VECTOR_EACH (member, &crew->members) {
        const struct task *task = member->task;

        if (ruled_out || member->spare || !task->pod->volumes ||
            bitmap_next(placer_screened(&engine->placer, task->pod->shape, task->pipeline), 0) < 0)
            continue;
        placer_find_hopeful(&engine->placer, &(struct request){task->pod, task->pipeline, NULL},
                            &hopeful);
        ruled_out = bitmap_next(&hopeful, 0) < 0;
    }
    bitmap_free(&hopeful);
    return ruled_out;
}

static bool fits_without_holds(struct engine *engine, struct crew *crew)
{
    struct search search;

    if (!engine->holds.ranked.count)
        return false;
    holds_hide(&engine->holds);
    search_begin(&search, engine, crew, NULL);

    bool fits = search_run(&search) == FIT_YES;

    search_undo(&search);
    search_end(&search);
    holds_show_to(engine, crew->unit);
    return fits;
}

static enum obstacle examine_room(struct engine *engine, struct crew *crew, struct text *miss)
{
    if (volumes_rule_out_all(engine, crew))
        return OBSTACLE_VOLUME;

    enum obstacle obstacle = near_miss_find(engine, crew, miss);

    return obstacle != OBSTACLE_NEVER_FITS && fits_without_holds(engine, crew) ? OBSTACLE_HELD
                                                                               : obstacle;
}

void obstacle_find(struct engine *engine, const struct unit *unit, struct crew *crew,
                   struct arena *arena, struct explanation *out)
{
    struct overdraft overdraft = {0};
    struct text miss = {0};

    out->obstacle = OBSTACLE_OF_REASON[out->reason];
    if (crew && out->reason != REASON_VICTIMS) {
        holds_show_to(engine, unit);
        overdraft = quota_check_unit(engine, unit);
    }
    if (overdraft.quota) {
        out->obstacle = OBSTACLE_QUOTA;
        describe_overdraft(&overdraft, &miss);
    } else if (crew && out->reason == REASON_UNSCHEDULABLE) {
        out->obstacle = examine_room(engine, crew, &miss);
    } else if (unit->of_gang && out->reason == REASON_MEMBERS_MISSING) {
        describe_missing_members(unit_gang(unit), &miss);
    }
    out->nearest_miss = miss.length ? arena_copy(arena, text_string(&miss)) : NULL;
    text_free(&miss);
}
