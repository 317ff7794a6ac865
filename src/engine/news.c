#include "engine/news.h"

#include "engine/crew.h"
#include "engine/famine.h"
#include "engine/gang_start.h"
#include "engine/territory.h"

void news_of_room(struct news *news, int node)
{
    if (node == NO_NODE || news->many_nodes)
        return;
    VECTOR_EACH (known, &news->nodes) {
        if (*known == node)
            return;
    }
    if (news->nodes.count < NEWS_MOST_NODES)
        vector_push(&news->nodes, node);
    else
        news->many_nodes = true;
}

void news_of_node(struct news *news, int node)
{
    news_of_room(news, node);
    news->anything = true;
    news->causes_changed = true;
}

void news_of_pod(struct news *news, const struct pod *pod)
{
    if (news->anything)
        return;
    for (size_t i = news->pod_count; i-- > 0;) {
        if (news->pods[i].identity == pod->identity && news->pods[i].shape == pod->shape)
            return;
    }
    if (news->pod_count == NEWS_MOST_PODS) {
        news->anything = true;
        return;
    }
    news->pods[news->pod_count].identity = identity_retain(pod->identity);
    news->pods[news->pod_count].shape = shape_retain(pod->shape);
    news->pod_count++;
}

void news_of_object(struct news *news)
{
    news->anything = true;
}

bool news_is_empty(const struct news *news)
{
    return !news->nodes.count && !news->pod_count && !news->anything;
}

void news_watch(struct engine *engine, struct lane *lane)
{
    const struct unit *unit = lane_first(lane);
    bool watched = unit->of_gang
                       ? !gang_awaits_partial_fit(unit_gang(unit)) && famines_take(engine, lane)
                       : lane->state == LANE_SHORT_OF_ROOM && lines_take(engine, lane);

    if (!watched)
        return;
    lane->room_news_seen = engine->lanes.room_news;
    list_append(&engine->lanes.passed_over, &lane->passed_over);
}

bool news_confirm_offer(struct engine *engine, struct lane *lane)
{
    bool hopeful = lane->line ? line_owes_offer(lane) && line_confirm_offer(engine, lane)
                              : lane->contends && !famines_take(engine, lane);

    if (hopeful)
        lane_set_state(&engine->lanes, lane, LANE_AWAKE);
    return hopeful;
}

static bool brings_room(const struct news *news, const struct task *task, struct placer *placer)
{
    VECTOR_EACH (node, &news->nodes) {
        if (placer->rankings.cluster->sites[*node] &&
            placer_node_takes(placer, task->pod->shape, pipeline_anywhere(task->pipeline), *node))
            return true;
    }
    return false;
}

static bool moves_hindrance(const struct news *news, const struct task *task, struct placer *placer)
{
    const struct pod *pod = task->pod;
    const struct pipeline *pipeline = placer_pipeline(placer, pod->shape, task->pipeline);

    VECTOR_EACH (stage, &pipeline->filters[SCOPE_CLUSTER]) {
        struct query query = stage_query(stage, pod->shape, pod);

        for (size_t i = 0; stage->plugin->affected_by && i < news->pod_count; i++) {
            if (stage->plugin->affected_by(&query, news->pods[i].identity, news->pods[i].shape))
                return true;
        }
    }
    return false;
}

static bool helps_task(const struct news *news, const struct lane *lane, const struct task *task,
                       struct placer *placer)
{
    if (lane->state == LANE_HINDERED && (news->anything || moves_hindrance(news, task, placer)))
        return true;
    return !lane->famine && brings_room(news, task, placer);
}

static bool helps(const struct news *news, const struct lane *lane, struct placer *placer)
{
    const struct unit *unit = lane_first(lane);

    if (!unit->of_gang)
        return helps_task(news, lane, unit_task(unit), placer);

    const struct crew *crew = unit_gang(unit)->crew;

    VECTOR_EACH (kind, &crew->kinds) {
        if (helps_task(news, lane, kind->example, placer))
            return true;
    }
    return false;
}

static void overlook_holds(struct engine *engine, bool overlook)
{
    VECTOR_EACH (node, &engine->news.nodes)
        cluster_overlook_holds(&engine->world.cluster, *node, overlook);
}

/* Each lane sees other holds, so the hope is judged with none. */
static void ask_each_lane(struct engine *engine)
{
    const struct news *news = &engine->news;
    struct lanes *lanes = &engine->lanes;

    overlook_holds(engine, true);
    if (news->nodes.count) {
        LIST_EACH (lane, &lanes->unwatched, struct lane, in_watch) {
            if (helps(news, lane, &engine->placer))
                lane_set_state(lanes, lane, LANE_AWAKE);
        }
    }
    LIST_EACH (lane, &lanes->by_state[LANE_HINDERED], struct lane, in_state) {
        if (helps(news, lane, &engine->placer))
            lane_set_state(lanes, lane, LANE_AWAKE);
    }
    overlook_holds(engine, false);
}

/* A famine can be counted afresh, however many nodes have changed. */
static void wake_all_that_await_room(struct lanes *lanes)
{
    for (enum lane_state state = LANE_SHORT_OF_ROOM; state <= LANE_HINDERED; state++) {
        LIST_EACH (lane, &lanes->by_state[state], struct lane, in_state) {
            if (!lane->famine)
                lane_set_state(lanes, lane, LANE_AWAKE);
        }
    }
}

/* A quota may grow with the cluster. */
static void note_changed_causes(struct lanes *lanes, enum lane_state state)
{
    LIST_EACH (lane, &lanes->by_state[state], struct lane, in_state) {
        if (lane->awaited_quota && lane->awaits_nodes)
            lane_set_state(lanes, lane, LANE_AWAKE);
        else if (state == LANE_SHORT_OF_ROOM)
            lane_doubt_diagnosis(lanes, lane);
    }
}

static void forget(struct news *news)
{
    for (size_t i = 0; i < news->pod_count; i++) {
        identity_release(news->pods[i].identity);
        shape_release(news->pods[i].shape);
    }
    news->nodes.count = 0;
    news->pod_count = 0;
    news->many_nodes = false;
    news->anything = false;
    news->causes_changed = false;
}

void news_deliver(struct engine *engine)
{
    struct news *news = &engine->news;
    struct lanes *lanes = &engine->lanes;

    if (news->many_nodes || lanes->lines.openings.count > NEWS_MOST_NODES)
        wake_all_that_await_room(lanes);
    ask_each_lane(engine);
    if (news->causes_changed) {
        note_changed_causes(lanes, LANE_SHORT_OF_ROOM);
        note_changed_causes(lanes, LANE_OVER_QUOTA);
    }
    if (news->nodes.count || news->many_nodes) {
        lanes->room_news++;
        famines_note_room(engine, news);
        lines_note_room(engine, news->nodes.items, news->nodes.count);
    }
    lines_advance(engine);
    forget(news);
}

void news_free(struct news *news)
{
    forget(news);
    vector_free(&news->nodes);
}
