#include "engine/screen.h"

#include "plugins/scan.h"

struct screen *screen_acquire(struct map *table, const struct node_rules *rules,
                              const struct pipeline *pipeline)
{
    struct screen_key key = {rules, pipeline};
    struct screen *screen = map_get_bytes(table, &key, sizeof(key));

    if (!screen) {
        screen = xcalloc(1, sizeof(*screen));
        screen->key = (struct screen_key){node_rules_retain(rules), pipeline};
        screen->node_epoch = UINT64_MAX;
        map_put_bytes(table, &screen->key, sizeof(key), screen);
    }
    screen->users++;
    return screen;
}

static void drop_scores(struct screen *screen)
{
    VECTOR_EACH (score, &screen->scores)
        free(score->unscaled);
    vector_free(&screen->scores);
}

void screen_release(struct map *table, struct screen *screen)
{
    if (!screen || --screen->users)
        return;
    map_remove_bytes(table, &screen->key, sizeof(screen->key));
    node_rules_release(screen->key.rules);
    bitmap_free(&screen->passing);
    vector_free(&screen->why.list);
    text_free(&screen->refusal);
    drop_scores(screen);
    free(screen);
}

static void run_filters(struct screen *screen, const struct shape *shape)
{
    VECTOR_EACH (stage, &screen->key.pipeline->filters[SCOPE_RULES]) {
        struct query query = stage_query(stage, shape, NULL);
        enum filter_plan plan = stage_prepare_filter(stage, &query, &screen->refusal);

        if (plan == FILTER_REFUSE) {
            bitmap_clear_all(&screen->passing);
            return;
        }
        if (plan == FILTER_RUN)
            stage_filter_all(stage, &query, &screen->passing, &screen->why);
    }
}

static void run_scores(struct screen *screen, const struct shape *shape)
{
    VECTOR_EACH (stage, &screen->key.pipeline->scores[SCOPE_RULES]) {
        struct query query = stage_query(stage, shape, NULL);

        if (!stage_prepare_score(stage, &query))
            continue;

        struct rule_score score = {stage, xcalloc(query.cluster->width, sizeof(double))};

        stage_score_all(stage, &query, &screen->passing, score.unscaled);
        if (stage->setting->nodes != ALL_NODES || rule_score_maximum(&score, &screen->passing) > 0)
            vector_push(&screen->scores, score);
        else
            free(score.unscaled);
    }
}

void screen_refresh(struct screen *screen, const struct cluster *cluster, const struct shape *shape)
{
    if (screen->node_epoch == cluster->node_epoch)
        return;
    screen->node_epoch = cluster->node_epoch;
    bitmap_copy(&screen->passing, &cluster->present);
    screen->why.list.count = 0;
    text_truncate(&screen->refusal, 0);
    drop_scores(screen);
    run_filters(screen, shape);
    run_scores(screen, shape);
}

double rule_score_at(const struct rule_score *score, int node, double maximum)
{
    if (!stage_covers(score->stage, node))
        return 0;
    return stage_scale(score->stage, score->unscaled[node], maximum);
}

double rule_score_maximum(const struct rule_score *score, const struct bitmap *nodes)
{
    int highest = scan_best(nodes, score->unscaled);

    return highest == NO_NODE ? 0 : score->unscaled[highest];
}
