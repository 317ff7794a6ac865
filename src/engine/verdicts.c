#include "engine/verdicts.h"

#include "plugins/scan.h"

struct hearing {
    const struct request *request;
    const struct pipeline *pipeline; /* as the pod amends it */
    struct arena *arena;
    struct node_verdict **by_node;
    struct bitmap feasible;
};

static void turn_down(struct hearing *hearing, int node, const struct objections *why)
{
    struct node_verdict *verdict = hearing->by_node[node];

    arena_slice(hearing->arena, &verdict->reasons, why->list.count);
    for (size_t i = 0; i < why->list.count; i++) {
        const struct objection *objection = &why->list.items[i];

        verdict->reasons.items[i] = arena_format(hearing->arena, "%s%s", objection->words,
                                                 objection->detail ? objection->detail : "");
    }
    bitmap_put(&hearing->feasible, node, false);
}

static void turn_down_all(struct hearing *hearing, const struct bitmap *nodes, const char *words)
{
    struct objections why = {0};

    object_to(&why, words);
    BITMAP_EACH (node, nodes)
        turn_down(hearing, node, &why);
    vector_free(&why.list);
}

/* False if the filter refused the pod outright. */
static bool hear_filter(struct hearing *hearing, const struct stage *stage)
{
    const struct pod *pod = hearing->request->pod;
    struct query query = stage_query(stage, pod->shape, pod);
    struct objections why = {0};
    struct text refusal = {0};
    enum filter_plan plan = stage_prepare_filter(stage, &query, &refusal);

    if (plan == FILTER_REFUSE)
        turn_down_all(hearing, &query.cluster->present, text_string(&refusal));
    if (plan == FILTER_RUN) {
        BITMAP_EACH (node, &hearing->feasible) {
            why.list.count = 0;
            if (!stage->plugin->filter(&query, node, &why))
                turn_down(hearing, node, &why);
        }
    }
    vector_free(&why.list);
    text_free(&refusal);
    return plan != FILTER_REFUSE;
}

static void hear_filters(struct hearing *hearing)
{
    for (size_t scope = 0; scope < SCOPE_COUNT; scope++) {
        VECTOR_EACH (stage, &hearing->pipeline->filters[scope]) {
            if (!hear_filter(hearing, stage))
                return;
        }
    }
}

static void turn_down_outsiders(struct hearing *hearing)
{
    struct bitmap outside = {0};

    bitmap_copy(&outside, &hearing->feasible);
    bitmap_and_not(&outside, hearing->request->within);
    turn_down_all(hearing, &outside, OUTSIDE_BOUNDS);
    bitmap_free(&outside);
}

static void hear_guard(struct hearing *hearing, const struct placer *placer)
{
    struct bitmap kept = {0};
    struct bitmap guarded = {0};

    bitmap_copy(&kept, &hearing->feasible);
    bitmap_copy(&guarded, &hearing->feasible);
    placer_guard(placer, hearing->request->pod, &kept);
    bitmap_and_not(&guarded, &kept);
    turn_down_all(hearing, &guarded, GUARDED);
    bitmap_free(&kept);
    bitmap_free(&guarded);
}

/* A plugin that a profile uses twice is shown once, with the sum. */
static void add_score(struct node_verdict *verdict, const char *plugin, double score)
{
    verdict->total += score;
    VECTOR_EACH (earlier, &verdict->scores) {
        if (earlier->plugin == plugin) {
            earlier->score += score;
            return;
        }
    }
    verdict->scores.items[verdict->scores.count++] = (struct plugin_score){plugin, score};
}

static void hear_score(struct hearing *hearing, const struct stage *stage)
{
    const struct pod *pod = hearing->request->pod;
    struct query query = stage_query(stage, pod->shape, pod);

    if (bitmap_next(&hearing->feasible, 0) == NO_NODE || !stage_prepare_score(stage, &query))
        return;

    struct bitmap scratch = {0};
    const struct bitmap *covered = stage_coverage(stage, &hearing->feasible, &scratch);
    double *scores = xcalloc(query.cluster->width, sizeof(double));

    stage_score_all(stage, &query,
                    stage->plugin->scope == SCOPE_RULES ? &hearing->feasible : covered, scores);

    double maximum = scores[scan_best(&hearing->feasible, scores)];

    BITMAP_EACH (node, covered)
        add_score(hearing->by_node[node], stage->plugin->name,
                  stage_scale(stage, scores[node], maximum));
    free(scores);
    bitmap_free(&scratch);
}

void verdicts_collect(struct placer *placer, const struct request *request, struct arena *arena,
                      struct explanation *out)
{
    const struct cluster *cluster = placer->rankings.cluster;
    const struct pipeline *pipeline =
        placer_pipeline(placer, request->pod->shape, request->pipeline);
    struct hearing hearing = {request, pipeline, arena,
                              .by_node = xcalloc(cluster->width, sizeof(struct node_verdict *))};
    size_t score_count = pipeline->profile->scores.count;
    size_t next = 0;

    arena_slice(arena, &out->nodes, cluster->node_count);
    BITMAP_EACH (node, &cluster->present) {
        hearing.by_node[node] = &out->nodes.items[next++];
        hearing.by_node[node]->name = arena_copy(arena, cluster->sites[node]->name);
    }
    bitmap_copy(&hearing.feasible, &cluster->present);
    hear_filters(&hearing);
    hear_guard(&hearing, placer);
    if (request->within)
        turn_down_outsiders(&hearing);
    BITMAP_EACH (node, &hearing.feasible) {
        hearing.by_node[node]->feasible = true;
        hearing.by_node[node]->scores.items =
            arena_alloc(arena, score_count, sizeof(struct plugin_score));
    }
    for (size_t scope = 0; scope < SCOPE_COUNT; scope++) {
        VECTOR_EACH (stage, &pipeline->scores[scope])
            hear_score(&hearing, stage);
    }
    bitmap_free(&hearing.feasible);
    free(hearing.by_node);
}
