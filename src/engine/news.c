#include "engine/news.h"

#include "engine/crew.h"
#include "engine/gang.h"
#include "engine/territory.h"

void news_of_room(struct news *news, int node)
{
    if (node == NO_NODE)
        return;
    for (size_t i = 0; i < news->node_count; i++) {
        if (news->nodes[i] == node)
            return;
    }
    if (news->node_count < NEWS_MOST_NODES)
        news->nodes[news->node_count++] = node;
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
    return !news->node_count && !news->pod_count && !news->anything;
}

static bool brings_room(const struct news *news, const struct task *task, struct placer *placer)
{
    for (size_t i = 0; !news->many_nodes && i < news->node_count; i++) {
        int node = news->nodes[i];

        if (placer->rankings.cluster->sites[node] &&
            placer_node_takes(placer, task->pod->shape, pipeline_anywhere(task->pipeline), node))
            return true;
    }
    return news->many_nodes;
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

static bool helps_task(const struct news *news, const struct task *task, bool hindered,
                       struct placer *placer)
{
    return (hindered && (news->anything || moves_hindrance(news, task, placer))) ||
           brings_room(news, task, placer);
}

static bool helps(const struct news *news, const struct lane *lane, struct placer *placer)
{
    const struct unit *unit = lane_first(lane);
    bool hindered = lane->state == LANE_HINDERED;

    if (!unit->of_gang)
        return helps_task(news, unit_task(unit), hindered, placer);

    const struct crew *crew = unit_gang(unit)->crew;

    VECTOR_EACH (kind, &crew->kinds) {
        if (helps_task(news, kind->example, hindered, placer))
            return true;
    }
    return false;
}

static bool quota_may_have_grown(const struct news *news, const struct lane *lane)
{
    return news->causes_changed && lane->awaited_quota && lane->awaits_nodes;
}

static void overlook_holds(const struct news *news, struct cluster *cluster, bool overlook)
{
    for (size_t i = 0; i < news->node_count; i++)
        cluster_overlook_holds(cluster, news->nodes[i], overlook);
}

void news_deliver(struct news *news, struct cluster *cluster, struct lanes *lanes,
                  struct placer *placer)
{
    /* Each lane sees other holds, so the hope is judged with none. */
    overlook_holds(news, cluster, true);
    if (news->node_count || news->causes_changed) {
        LIST_EACH (lane, &lanes->by_state[LANE_SHORT_OF_ROOM], struct lane, in_state) {
            if (helps(news, lane, placer) || quota_may_have_grown(news, lane))
                lane_set_state(lanes, lane, LANE_AWAKE);
            else if (news->causes_changed)
                lane_doubt_diagnosis(lanes, lane);
        }
    }
    LIST_EACH (lane, &lanes->by_state[LANE_HINDERED], struct lane, in_state) {
        if (helps(news, lane, placer))
            lane_set_state(lanes, lane, LANE_AWAKE);
    }
    overlook_holds(news, cluster, false);
    if (news->causes_changed) {
        LIST_EACH (lane, &lanes->by_state[LANE_OVER_QUOTA], struct lane, in_state) {
            if (quota_may_have_grown(news, lane))
                lane_set_state(lanes, lane, LANE_AWAKE);
        }
    }
    news_clear(news);
}

void news_clear(struct news *news)
{
    for (size_t i = 0; i < news->pod_count; i++) {
        identity_release(news->pods[i].identity);
        shape_release(news->pods[i].shape);
    }
    news->node_count = 0;
    news->pod_count = 0;
    news->many_nodes = false;
    news->anything = false;
    news->causes_changed = false;
}
