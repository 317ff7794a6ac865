#include "engine/ranking.h"

#include "plugins/demand.h"
#include "plugins/scan.h"

enum {
    /* Judging a node in a batch costs about as much as this many in a scan. */
    SCAN_ADVANTAGE = 3
};

/* Every node at once */

void ranking_add_score(struct ranking_scratch *scratch, const struct stage *stage,
                       const struct query *query, const struct bitmap *nodes, double *totals)
{
    const struct bitmap *covered = stage_coverage(stage, nodes, &scratch->nodes);

    if (scratch->width < query->cluster->width) {
        scratch->width = query->cluster->width;
        free(scratch->scores);
        scratch->scores = xcalloc_aligned(scratch->width, sizeof(double));
    }
    stage_score_all(stage, query, covered, scratch->scores);
    scan_add(covered, scratch->scores, (double)stage->setting->weight, totals);
}

static void score_feasible(struct ranking *ranking, struct ranking_scratch *scratch)
{
    double *sums = ranking->node_scores;
    bool begun = false;

    VECTOR_EACH (stage, &ranking->key.pipeline->scores[SCOPE_NODE]) {
        struct query query = stage_query(stage, ranking->key.shape, NULL);

        if (!stage_prepare_score(stage, &query))
            continue;
        if (!begun && stage->setting->weight == 1 && stage_covers_all(stage)) {
            stage_score_all(stage, &query, &ranking->feasible, sums);
        } else {
            if (!begun)
                memset(sums, 0, ranking->width * sizeof(*sums));
            ranking_add_score(scratch, stage, &query, &ranking->feasible, sums);
        }
        begun = true;
    }
    if (!begun)
        memset(sums, 0, ranking->width * sizeof(*sums));
}

static void scan(struct ranking *ranking, struct ranking_scratch *scratch)
{
    const struct cluster *cluster = &ranking->key.pipeline->world->cluster;
    const struct shape *shape = ranking->key.shape;

    screen_refresh(ranking->screen, cluster, shape);
    bitmap_copy(&ranking->feasible, &ranking->screen->passing);
    VECTOR_EACH (stage, &ranking->key.pipeline->filters[SCOPE_NODE]) {
        struct query query = stage_query(stage, shape, NULL);
        enum filter_plan plan = stage_prepare_filter(stage, &query, &scratch->refusal);

        if (plan == FILTER_RUN)
            stage_filter_all(stage, &query, &ranking->feasible, NULL);
        else if (plan == FILTER_REFUSE)
            bitmap_clear_all(&ranking->feasible);
    }
    ranking->feasible_count = bitmap_count(&ranking->feasible);

    if (!ranking->node_scores || ranking->width != cluster->width) {
        ranking->width = cluster->width;
        free(ranking->node_scores);
        ranking->node_scores = xcalloc_aligned(ranking->width, sizeof(double));
    }
    if (ranking->feasible_count)
        score_feasible(ranking, scratch);
    ranking->node_epoch = cluster->node_epoch;
    ranking->has_leaderboard = false;
}

/* The best node */

static double total_at(const struct ranking *ranking, int node)
{
    double total = ranking->node_scores[node];

    for (size_t i = 0; i < ranking->scales.count; i++)
        total += rule_score_at(&ranking->screen->scores.items[i], node,
                               ranking->scales.items[i].maximum);
    return total;
}

static void add_rule_scores(struct ranking *ranking)
{
    VECTOR_EACH (score, &ranking->screen->scores) {
        struct scale scale = {rule_score_maximum(score, &ranking->feasible), 0};

        BITMAP_EACH (node, &ranking->feasible)
            scale.nodes_at_maximum += score->unscaled[node] == scale.maximum;
        vector_push(&ranking->scales, scale);
    }
    while (ranking->totals.count < ranking->width)
        vector_push(&ranking->totals, 0);
    BITMAP_EACH (node, &ranking->feasible)
        ranking->totals.items[node] = total_at(ranking, node);
}

static struct leaderboard *leaderboard_of(struct ranking *ranking)
{
    bool has_rule_scores = ranking->screen->scores.count > 0;

    if (ranking->has_leaderboard)
        return &ranking->leaderboard;
    ranking->scales.count = 0;
    if (has_rule_scores)
        add_rule_scores(ranking);
    leaderboard_reset(&ranking->leaderboard, &ranking->feasible,
                      has_rule_scores ? ranking->totals.items : ranking->node_scores);
    ranking->has_leaderboard = true;
    return &ranking->leaderboard;
}

int ranking_best(struct ranking *ranking)
{
    return ranking->feasible_count ? leaderboard_best(leaderboard_of(ranking)) : NO_NODE;
}

int ranking_best_among(struct ranking *ranking, const struct bitmap *nodes)
{
    return ranking->feasible_count ? leaderboard_best_among(leaderboard_of(ranking), nodes)
                                   : NO_NODE;
}

/* The nodes that have changed */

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

/* Leaves the feasible ones in the batch. */
static void filter_batch(struct ranking *ranking, struct node_batch *batch, struct text *refusal)
{
    uint64_t passing = stages_filter_batch(&ranking->key.pipeline->filters[SCOPE_NODE],
                                           ranking->key.shape, batch, refusal);
    size_t count = batch->count;
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        int node = batch->nodes[i];
        bool feasible = passing >> i & 1;

        if (feasible != bitmap_test(&ranking->feasible, node)) {
            bitmap_put(&ranking->feasible, node, feasible);
            ranking->feasible_count += feasible ? 1 : (size_t)-1;
            ranking->has_leaderboard =
                ranking->has_leaderboard && scales_hold(ranking, node, feasible);
        }
        batch->nodes[kept] = node;
        kept += feasible;
    }
    batch->count = kept;
}

static void judge_again(struct ranking *ranking, struct node_batch *batch, struct text *refusal)
{
    double scores[BATCH_SIZE];

    filter_batch(ranking, batch, refusal);
    if (!batch->count)
        return;
    stages_score_batch(&ranking->key.pipeline->scores[SCOPE_NODE], ranking->key.shape, batch,
                       scores);
    for (size_t i = 0; i < batch->count; i++) {
        int node = batch->nodes[i];

        ranking->node_scores[node] = scores[i];
        if (!ranking->has_leaderboard)
            continue;
        if (ranking->scales.count)
            scores[i] = ranking->totals.items[node] = total_at(ranking, node);
        leaderboard_note(&ranking->leaderboard, node, scores[i]);
    }
}

static void follow_changes(struct ranking *ranking, struct ranking_scratch *scratch)
{
    const struct cluster *cluster = &ranking->key.pipeline->world->cluster;
    struct node_batch batch;

    if (scratch->queued.word_count != ranking->feasible.word_count)
        bitmap_reset(&scratch->queued, cluster->width);
    for (uint64_t change = ranking->change_count; change < cluster->change_count;) {
        for (batch.count = 0; batch.count < BATCH_SIZE && change < cluster->change_count;
             change++) {
            int node = cluster->change_log[change % CHANGE_LOG_SIZE];

            if (bitmap_test(&scratch->queued, node) ||
                !bitmap_test(&ranking->screen->passing, node))
                continue;
            bitmap_put(&scratch->queued, node, true);
            batch.nodes[batch.count++] = node;
            __builtin_prefetch(&ranking->node_scores[node]);
        }
        for (size_t i = 0; i < batch.count; i++)
            scratch->queued.words[(unsigned)batch.nodes[i] / BITMAP_WORD_BITS] = 0;
        if (batch.count)
            judge_again(ranking, &batch, &scratch->refusal);
    }
}

void ranking_refresh(struct ranking *ranking, struct ranking_scratch *scratch)
{
    const struct world *world = ranking->key.pipeline->world;
    const struct cluster *cluster = &world->cluster;
    uint64_t behind = cluster->change_count - ranking->change_count;
    uint64_t lesson_epoch = demand_lesson(world->demand)->epoch;

    text_truncate(&scratch->refusal, 0);
    if (ranking->node_epoch != cluster->node_epoch || ranking->lesson_epoch != lesson_epoch ||
        behind > MIN(cluster->width / SCAN_ADVANTAGE, (size_t)CHANGE_LOG_SIZE))
        scan(ranking, scratch);
    else if (behind)
        follow_changes(ranking, scratch);
    ranking->change_count = cluster->change_count;
    ranking->lesson_epoch = lesson_epoch;
}

void ranking_free(struct ranking *ranking)
{
    bitmap_free(&ranking->feasible);
    free(ranking->node_scores);
    leaderboard_free(&ranking->leaderboard);
    vector_free(&ranking->scales);
    vector_free(&ranking->totals);
}

void ranking_scratch_free(struct ranking_scratch *scratch)
{
    bitmap_free(&scratch->nodes);
    bitmap_free(&scratch->queued);
    free(scratch->scores);
    text_free(&scratch->refusal);
    *scratch = (struct ranking_scratch){0};
}
