#include "engine/news.h"

#include "engine/task.h"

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

static bool brings_room(const struct news *news, const struct lane *lane, struct placer *placer)
{
    if (news->many_nodes)
        return true;
    for (size_t i = 0; i < news->node_count; i++) {
        int node = news->nodes[i];

        if (placer->rankings.cluster->sites[node] &&
            placer_node_takes(placer, lane->key.shape, lane->key.pipeline, node))
            return true;
    }
    return false;
}

static bool moves_hindrance(const struct news *news, const struct lane *lane, struct placer *placer)
{
    const struct pod *pod = unit_task(lane_first(lane))->pod;

    if (news->anything)
        return true;

    const struct pipeline *pipeline = placer_pipeline(placer, pod->shape, lane->key.pipeline);

    VECTOR_EACH (stage, &pipeline->filters[SCOPE_CLUSTER]) {
        struct query query = stage_query(stage, pod->shape, pod);

        for (size_t i = 0; stage->plugin->affected_by && i < news->pod_count; i++) {
            if (stage->plugin->affected_by(&query, news->pods[i].identity, news->pods[i].shape))
                return true;
        }
    }
    return false;
}

void news_deliver(struct news *news, struct lanes *lanes, struct placer *placer)
{
    if (news->node_count || news->causes_changed) {
        LIST_EACH (lane, &lanes->by_state[LANE_SHORT_OF_ROOM], struct lane, in_state) {
            if (brings_room(news, lane, placer))
                lane_set_state(lanes, lane, LANE_AWAKE);
            else if (news->causes_changed)
                lane_doubt_diagnosis(lanes, lane);
        }
    }
    LIST_EACH (lane, &lanes->by_state[LANE_HINDERED], struct lane, in_state) {
        if (moves_hindrance(news, lane, placer) || brings_room(news, lane, placer))
            lane_set_state(lanes, lane, LANE_AWAKE);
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
