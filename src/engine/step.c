/* The scheduling loop: whose turn it is, and what becomes of it. */
#include "engine/reports.h"
#include "engine/verdicts.h"

/* Looking at a hindered lane costs about this fraction of placing a pod. */
enum {
    LANES_REVIEWED_PER_ATTEMPT = 8
};

static void trace_placement(struct engine *engine, const struct request *request, int node)
{
    const struct cluster *cluster = &engine->world.cluster;
    struct explanation *out = engine->trace.out;

    if (!out || strcmp(engine->trace.pod_uid, request->pod->object.uid) != 0)
        return;
    *out = (struct explanation){.node = arena_copy(engine->trace.arena, cluster->sites[node]->name),
                                .message = ""};
    verdicts_collect(&engine->placer, request, engine->trace.arena, out);
    engine->trace.out = NULL;
}

static void assume(struct engine *engine, struct task *task, int node, struct effects *out)
{
    lanes_leave(&engine->lanes, &task->unit);
    cluster_allocate(&engine->world.cluster, &task->allocation, node);
    news_of_pod(&engine->news, task->pod);

    struct effect bind = {EFFECT_BIND, task->pod, .node = task->allocation.site->name};

    vector_push(&out->list, bind);
}

/* Puts to sleep the units for which this one's failure speaks. */
static void park(struct engine *engine, struct task *task)
{
    if (!placer_has_room(&engine->placer, task->pod->shape, task->pipeline)) {
        lane_set_state(&engine->lanes, task->unit.lane, LANE_SHORT_OF_ROOM);
        return;
    }

    struct lane_key key = task_lane_key(task);

    key.identity = task->pod->identity;
    key.owner = task->pod->owner.uid;
    lane_set_state(&engine->lanes, lanes_join(&engine->lanes, &task->unit, &key), LANE_HINDERED);
}

static bool attempt(struct engine *engine, struct task *task, struct effects *out)
{
    struct request request = {task->pod, task->pipeline, NULL};
    int node = placer_choose(&engine->placer, &request);

    if (node == NO_NODE) {
        park(engine, task);
        return false;
    }
    trace_placement(engine, &request, node);
    assume(engine, task, node, out);
    return true;
}

static void deliver_news(struct engine *engine)
{
    if (!news_is_empty(&engine->news))
        news_deliver(&engine->news, &engine->lanes, &engine->placer);
}

/* True if it stopped at the limit on attempts. */
static bool place_units(struct engine *engine, struct step_limits limits, struct effects *out)
{
    const struct list *hindered = &engine->lanes.by_state[LANE_HINDERED];
    size_t since_news = 0;

    deliver_news(engine);
    while (limits.binds && lanes_next(&engine->lanes)) {
        if (!limits.attempts--)
            return true;
        limits.binds -= attempt(engine, unit_task(lanes_next(&engine->lanes)), out);
        /* A placement can let in a pod that needs it as a neighbour. */
        since_news += LANES_REVIEWED_PER_ATTEMPT;
        if (since_news >= hindered->count || !lanes_next(&engine->lanes)) {
            deliver_news(engine);
            since_news = 0;
        }
    }
    return false;
}

bool engine_step(struct engine *engine, millis now, struct step_limits limits, struct effects *out)
{
    engine->now = now;
    timers_fire_due(&engine->timers, engine, now);
    if (engine->open_lists)
        return false;

    bool unfinished = place_units(engine, limits, out);

    deliver_news(engine);
    reports_emit(engine, MIN(limits.reports, limits.attempts), out);
    if (engine->tasks_removed) {
        rankings_trim(&engine->placer.rankings);
        world_trim(&engine->world);
        engine->tasks_removed = false;
    }
    return unfinished || (limits.reports > limits.attempts && engine->lanes.to_report.count);
}

millis engine_next_wake(const struct engine *engine)
{
    return timers_next_due(&engine->timers);
}
