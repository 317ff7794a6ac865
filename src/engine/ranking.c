#include "engine/ranking.h"

#include <math.h>

#include "plugins/demand.h"
#include "plugins/scan.h"

enum {
    /* The cache holds about this many nodes' scores in all, within the bounds below. */
    CACHED_SCORES = 300000,
    FEWEST_RANKINGS = 32,
    MOST_RANKINGS = 256,
    /* Judging one node alone costs about as much as this many in a scan. */
    SCAN_ADVANTAGE = 16,
};

/* Every node at once */

void rankings_add_score(struct rankings *rankings, const struct stage *stage,
                        const struct query *query, const struct bitmap *nodes, double *totals)
{
    const struct bitmap *covered = stage_coverage(stage, nodes, &rankings->scratch_nodes);

    while (rankings->scratch_scores.count < rankings->cluster->width)
        vector_push(&rankings->scratch_scores, 0);
    stage_score_all(stage, query, covered, rankings->scratch_scores.items);
    scan_add(covered, rankings->scratch_scores.items, (double)stage->setting->weight, totals);
}

static void scan(struct rankings *rankings, struct ranking *ranking)
{
    const struct cluster *cluster = rankings->cluster;
    const struct shape *shape = ranking->key.shape;

    screen_refresh(ranking->screen, cluster, shape);
    bitmap_copy(&ranking->feasible, &ranking->screen->passing);
    VECTOR_EACH (stage, &ranking->key.pipeline->filters[SCOPE_NODE]) {
        struct query query = stage_query(stage, shape, NULL);
        enum filter_plan plan = stage_prepare_filter(stage, &query, &rankings->scratch_refusal);

        if (plan == FILTER_RUN)
            stage_filter_all(stage, &query, &ranking->feasible, NULL);
        else if (plan == FILTER_REFUSE)
            bitmap_clear_all(&ranking->feasible);
    }
    ranking->feasible_count = bitmap_count(&ranking->feasible);

    if (!ranking->node_scores || ranking->width != cluster->width) {
        ranking->width = cluster->width;
        ranking->node_scores = xrealloc(ranking->node_scores, ranking->width, sizeof(double));
    }
    memset(ranking->node_scores, 0, ranking->width * sizeof(double));
    VECTOR_EACH (stage, &ranking->key.pipeline->scores[SCOPE_NODE]) {
        struct query query = stage_query(stage, shape, NULL);

        if (ranking->feasible_count && stage_prepare_score(stage, &query))
            rankings_add_score(rankings, stage, &query, &ranking->feasible, ranking->node_scores);
    }
    ranking->node_epoch = cluster->node_epoch;
    ranking->has_tournament = false;
}

/* The tournament */

static double total_at(const struct ranking *ranking, int node)
{
    double total = ranking->node_scores[node];

    for (size_t i = 0; i < ranking->scales.count; i++)
        total += rule_score_at(&ranking->screen->scores.items[i], node,
                               ranking->scales.items[i].maximum);
    return total;
}

static void build_tournament(struct ranking *ranking)
{
    ranking->scales.count = 0;
    VECTOR_EACH (score, &ranking->screen->scores) {
        struct scale scale = {rule_score_maximum(score, &ranking->feasible), 0};

        BITMAP_EACH (node, &ranking->feasible)
            scale.nodes_at_maximum += score->unscaled[node] == scale.maximum;
        vector_push(&ranking->scales, scale);
    }
    tournament_reset(&ranking->tournament, ranking->width);
    BITMAP_EACH (node, &ranking->feasible)
        ranking->tournament.scores[node] = total_at(ranking, node);
    tournament_build(&ranking->tournament);
    ranking->has_tournament = true;
}

/* Notes that a node became feasible, or ceased to be. False if that moves a maximum. */
static bool scales_hold(struct ranking *ranking, int node, bool feasible)
{
    for (size_t i = 0; i < ranking->scales.count; i++) {
        struct scale *scale = &ranking->scales.items[i];
        double score = ranking->screen->scores.items[i].unscaled[node];

        if (score > scale->maximum)
            return false;
        if (score < scale->maximum)
            continue;
        if (feasible)
            scale->nodes_at_maximum++;
        else if (--scale->nodes_at_maximum == 0)
            return false;
    }
    return true;
}

int ranking_best(struct ranking *ranking)
{
    if (!ranking->feasible_count)
        return NO_NODE;
    if (ranking->just_scanned && !ranking->screen->scores.count)
        return scan_best(&ranking->feasible, ranking->node_scores);
    if (!ranking->has_tournament)
        build_tournament(ranking);
    return tournament_winner(&ranking->tournament);
}

/* One node at a time */

static double node_score(const struct ranking *ranking, int node)
{
    double total = 0;

    VECTOR_EACH (stage, &ranking->key.pipeline->scores[SCOPE_NODE]) {
        struct query query = stage_query(stage, ranking->key.shape, NULL);

        if (stage_covers(stage, node) && stage_prepare_score(stage, &query))
            total += (double)stage->setting->weight * stage->plugin->score(&query, node);
    }
    return total;
}

static void judge_again(struct rankings *rankings, struct ranking *ranking, int node)
{
    if (!bitmap_test(&ranking->screen->passing, node))
        return;

    bool feasible = stages_pass_node(&ranking->key.pipeline->filters[SCOPE_NODE],
                                     ranking->key.shape, NULL, node, &rankings->scratch_refusal);

    if (feasible != bitmap_test(&ranking->feasible, node)) {
        bitmap_put(&ranking->feasible, node, feasible);
        ranking->feasible_count += feasible ? 1 : (size_t)-1;
        ranking->has_tournament = ranking->has_tournament && scales_hold(ranking, node, feasible);
    }
    if (feasible)
        ranking->node_scores[node] = node_score(ranking, node);
    if (ranking->has_tournament)
        tournament_set(&ranking->tournament, node, feasible ? total_at(ranking, node) : -INFINITY);
}

static void refresh(struct rankings *rankings, struct ranking *ranking)
{
    const struct cluster *cluster = rankings->cluster;
    uint64_t behind = cluster->change_count - ranking->change_count;
    uint64_t lesson_epoch = demand_lesson(ranking->key.pipeline->world->demand)->epoch;

    text_truncate(&rankings->scratch_refusal, 0);
    ranking->just_scanned = ranking->node_epoch != cluster->node_epoch ||
                            ranking->lesson_epoch != lesson_epoch ||
                            behind > MIN(cluster->width / SCAN_ADVANTAGE, (size_t)CHANGE_LOG_SIZE);
    if (ranking->just_scanned) {
        scan(rankings, ranking);
    } else {
        for (uint64_t change = ranking->change_count; change < cluster->change_count; change++)
            judge_again(rankings, ranking, cluster->change_log[change % CHANGE_LOG_SIZE]);
    }
    ranking->change_count = cluster->change_count;
    ranking->lesson_epoch = lesson_epoch;
}

/* The cache */

/* Keeps its arrays, for the next shape. */
static void vacate(struct rankings *rankings, struct ranking *ranking)
{
    map_remove_bytes(&rankings->by_key, &ranking->key, sizeof(ranking->key));
    list_remove(&rankings->by_use, &ranking->by_use);
    screen_release(&rankings->screens, ranking->screen);
    shape_release(ranking->key.shape);
}

static void destroy(struct rankings *rankings, struct ranking *ranking)
{
    vacate(rankings, ranking);
    bitmap_free(&ranking->feasible);
    free(ranking->node_scores);
    tournament_free(&ranking->tournament);
    vector_free(&ranking->scales);
    free(ranking);
}

static bool is_full(const struct rankings *rankings)
{
    size_t count = rankings->by_use.count;

    return count >= MOST_RANKINGS ||
           (count >= FEWEST_RANKINGS && count * rankings->cluster->width >= CACHED_SCORES);
}

static struct ranking *admit(struct rankings *rankings, struct ranking_key key)
{
    struct screen *screen = screen_acquire(&rankings->screens, key.shape->rules, key.pipeline);
    struct ranking *ranking = LIST_FIRST_ITEM(&rankings->by_use, struct ranking, by_use);

    if (ranking && is_full(rankings))
        vacate(rankings, ranking);
    else
        ranking = xcalloc(1, sizeof(*ranking));
    ranking->key = (struct ranking_key){shape_retain(key.shape), key.pipeline};
    ranking->screen = screen;
    ranking->node_epoch = UINT64_MAX;
    map_put_bytes(&rankings->by_key, &ranking->key, sizeof(key), ranking);
    return ranking;
}

struct ranking *rankings_get(struct rankings *rankings, const struct shape *shape,
                             const struct pipeline *pipeline)
{
    struct ranking_key key = {shape, pipeline};
    struct ranking *ranking = map_get_bytes(&rankings->by_key, &key, sizeof(key));

    if (ranking)
        list_remove(&rankings->by_use, &ranking->by_use);
    else
        ranking = admit(rankings, key);
    list_append(&rankings->by_use, &ranking->by_use);
    refresh(rankings, ranking);
    return ranking;
}

void rankings_trim(struct rankings *rankings)
{
    LIST_EACH (ranking, &rankings->by_use, struct ranking, by_use) {
        if (ranking->key.shape->shared.references == 1)
            destroy(rankings, ranking);
    }
}

void rankings_forget(struct rankings *rankings, const struct pipeline *pipeline)
{
    LIST_EACH (ranking, &rankings->by_use, struct ranking, by_use) {
        if (ranking->key.pipeline == pipeline)
            destroy(rankings, ranking);
    }
}

void rankings_clear(struct rankings *rankings)
{
    LIST_EACH (ranking, &rankings->by_use, struct ranking, by_use)
        destroy(rankings, ranking);
    bitmap_free(&rankings->scratch_nodes);
    vector_free(&rankings->scratch_scores);
    text_free(&rankings->scratch_refusal);
}
