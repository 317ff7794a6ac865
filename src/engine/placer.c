#include "engine/placer.h"

#include "base/hash.h"
#include "plugins/scan.h"

const struct pipeline *placer_pipeline(struct placer *placer, const struct shape *shape,
                                       const struct pipeline *pipeline)
{
    if (!shape->amendment)
        return pipeline;
    return amended_pipelines_get(&placer->amended, &placer->rankings, pipeline, shape->amendment);
}

static struct ranking *find_ranking(struct placer *placer, const struct shape *shape,
                                    const struct pipeline *pipeline)
{
    return rankings_get(&placer->rankings, shape, placer_pipeline(placer, shape, pipeline));
}

bool placer_guard(const struct placer *placer, const struct pod *pod, struct bitmap *nodes)
{
    return placer->guard && placer->guard(placer->guard_context, pod, nodes);
}

/* The ranking's feasible nodes that also pass the SCOPE_CLUSTER filters and lie within the
 * request's bounds: the ranking's own bitmap if nothing narrows it. */
static const struct bitmap *find_candidates(struct placer *placer, const struct request *request,
                                            const struct ranking *ranking)
{
    struct bitmap *candidates = &placer->candidates;
    bool narrowed = request->within != NULL;

    if (narrowed) {
        bitmap_copy(candidates, &ranking->feasible);
        bitmap_and(candidates, request->within);
    }
    text_truncate(&placer->refusal, 0);
    VECTOR_EACH (stage, &ranking->key.pipeline->filters[SCOPE_CLUSTER]) {
        struct query query = stage_query(stage, request->pod->shape, request->pod);
        enum filter_plan plan = stage_prepare_filter(stage, &query, &placer->refusal);

        if (plan == FILTER_SKIP)
            continue;
        if (!narrowed)
            bitmap_copy(candidates, &ranking->feasible);
        narrowed = true;
        placer->hindered = true;
        if (plan == FILTER_REFUSE) {
            bitmap_clear_all(candidates);
            break;
        }
        stage_filter_all(stage, &query, candidates, NULL);
    }
    if (!narrowed && placer->guard)
        bitmap_copy(candidates, &ranking->feasible);
    if (placer_guard(placer, request->pod, candidates))
        narrowed = placer->hindered = true;
    return narrowed ? candidates : &ranking->feasible;
}

/* The candidates' totals below SCOPE_CLUSTER, in an array that may be added to. */
static double *start_totals(struct placer *placer, const struct ranking *ranking,
                            const struct bitmap *candidates)
{
    while (placer->totals.count < ranking->width)
        vector_push(&placer->totals, 0);

    double *totals = placer->totals.items;

    for (size_t word = 0; word < candidates->word_count; word++) {
        size_t first = word * BITMAP_WORD_BITS;

        if (candidates->words[word])
            memcpy(totals + first, ranking->node_scores + first, BITMAP_WORD_BITS * sizeof(double));
    }
    VECTOR_EACH (score, &ranking->screen->scores) {
        double maximum = rule_score_maximum(score, candidates);

        BITMAP_EACH (node, candidates)
            totals[node] += rule_score_at(score, node, maximum);
    }
    return totals;
}

int placer_choose(struct placer *placer, const struct request *request)
{
    const struct pod *pod = request->pod;
    struct ranking *ranking = find_ranking(placer, pod->shape, request->pipeline);

    placer->hindered = false;
    if (!ranking->feasible_count)
        return NO_NODE;

    const struct bitmap *candidates = find_candidates(placer, request, ranking);
    double *totals = NULL;

    if (candidates != &ranking->feasible && bitmap_next(candidates, 0) == NO_NODE)
        return NO_NODE;
    VECTOR_EACH (stage, &ranking->key.pipeline->scores[SCOPE_CLUSTER]) {
        struct query query = stage_query(stage, pod->shape, pod);

        if (!stage_prepare_score(stage, &query))
            continue;
        if (!totals)
            totals = start_totals(placer, ranking, candidates);
        ranking_add_score(&placer->rankings.scratch, stage, &query, candidates, totals);
    }
    if (!totals && candidates == &ranking->feasible)
        return ranking_best(ranking);
    if (!totals && !ranking->screen->scores.count)
        return ranking_best_among(ranking, candidates);
    return scan_best(candidates, totals ? totals : start_totals(placer, ranking, candidates));
}

const struct bitmap *placer_candidates(struct placer *placer, const struct request *request)
{
    const struct ranking *ranking = find_ranking(placer, request->pod->shape, request->pipeline);

    placer->hindered = false;
    return ranking->feasible_count ? find_candidates(placer, request, ranking) : &ranking->feasible;
}

const struct ranking *placer_ranking(struct placer *placer, const struct shape *shape,
                                     const struct pipeline *pipeline)
{
    return find_ranking(placer, shape, pipeline);
}

const struct bitmap *placer_screened(struct placer *placer, const struct shape *shape,
                                     const struct pipeline *pipeline)
{
    return &find_ranking(placer, shape, pipeline)->screen->passing;
}

void placer_find_hopeful(struct placer *placer, const struct request *request, struct bitmap *out)
{
    const struct ranking *ranking = find_ranking(placer, request->pod->shape, request->pipeline);

    bitmap_copy(out, &ranking->screen->passing);
    if (request->within)
        bitmap_and(out, request->within);
    text_truncate(&placer->refusal, 0);
    VECTOR_EACH (stage, &ranking->key.pipeline->filters[SCOPE_CLUSTER]) {
        struct query query = stage_query(stage, request->pod->shape, request->pod);
        enum filter_plan plan = stage_prepare_filter(stage, &query, &placer->refusal);

        if (plan == FILTER_REFUSE)
            bitmap_clear_all(out);
        else if (plan == FILTER_RUN && stage->plugin->ignores_pods)
            stage_filter_all(stage, &query, out, NULL);
        else if (plan == FILTER_RUN && stage->plugin->rule_out)
            stage->plugin->rule_out(&query, out, NULL);
    }
    placer_guard(placer, request->pod, out);
}

bool placer_fits(struct placer *placer, const struct request *request, int node)
{
    const struct pod *pod = request->pod;
    const struct pipeline *pipeline = placer_pipeline(placer, pod->shape, request->pipeline);

    text_truncate(&placer->refusal, 0);
    return stages_pass_node(&pipeline->filters[SCOPE_NODE], pod->shape, pod, node,
                            &placer->refusal) &&
           stages_pass_node(&pipeline->filters[SCOPE_CLUSTER], pod->shape, pod, node,
                            &placer->refusal);
}

bool placer_has_room(struct placer *placer, const struct shape *shape,
                     const struct pipeline *pipeline)
{
    return find_ranking(placer, shape, pipeline)->feasible_count > 0;
}

bool placer_node_takes(struct placer *placer, const struct shape *shape,
                       const struct pipeline *pipeline, int node)
{
    /* Room is the likeliest obstacle, and the cheapest to check. */
    static const enum scope order[] = {SCOPE_NODE, SCOPE_RULES};

    pipeline = placer_pipeline(placer, shape, pipeline);
    text_truncate(&placer->refusal, 0);
    for (size_t i = 0; i < ARRAY_LEN(order); i++) {
        if (!stages_pass_node(&pipeline->filters[order[i]], shape, NULL, node, &placer->refusal))
            return false;
    }
    return true;
}

/* Counts the objections of the filters above SCOPE_RULES, stopping at an outright refusal. */
static void count_objections(struct placer *placer, const struct request *request,
                             struct objections *why)
{
    const struct pipeline *pipeline =
        placer_pipeline(placer, request->pod->shape, request->pipeline);

    for (size_t scope = SCOPE_NODE; scope < SCOPE_COUNT; scope++) {
        VECTOR_EACH (stage, &pipeline->filters[scope]) {
            struct query query = stage_query(stage, request->pod->shape, request->pod);
            enum filter_plan plan = stage_prepare_filter(stage, &query, &placer->refusal);

            if (plan == FILTER_REFUSE)
                return;
            if (plan == FILTER_RUN)
                stage_filter_all(stage, &query, &placer->candidates, why);
        }
    }

    size_t unguarded = bitmap_count(&placer->candidates);

    if (placer_guard(placer, request->pod, &placer->candidates))
        objections_add(why, GUARDED, NULL, unguarded - bitmap_count(&placer->candidates));
}

uint64_t placer_diagnose(struct placer *placer, const struct request *request, struct text *message)
{
    size_t node_count = placer->rankings.cluster->node_count;

    if (!node_count) {
        text_append(message, "no nodes available to schedule pods");
        return 0;
    }

    const struct screen *screen =
        find_ranking(placer, request->pod->shape, request->pipeline)->screen;
    struct objections why = {0};
    uint64_t cause;

    VECTOR_EACH (objection, &screen->why.list)
        vector_push(&why.list, *objection);
    bitmap_copy(&placer->candidates, &screen->passing);
    text_truncate(&placer->refusal, 0);
    text_append(&placer->refusal, text_string(&screen->refusal));
    if (!placer->refusal.length)
        count_objections(placer, request, &why);
    if (request->within) {
        bitmap_and_not(&placer->candidates, request->within);
        objections_add(&why, OUTSIDE_BOUNDS, NULL, bitmap_count(&placer->candidates));
    }

    text_format(message, "0/%zu nodes are available: ", node_count);
    if (placer->refusal.length) {
        text_append(message, text_string(&placer->refusal));
        cause = hash_string(text_string(&placer->refusal), 0);
    } else {
        objections_format(&why, message);
        cause = objections_cause(&why);
    }
    text_append(message, ".");
    vector_free(&why.list);
    return cause;
}

void placer_clear(struct placer *placer)
{
    amended_pipelines_clear(&placer->amended, &placer->rankings);
    rankings_clear(&placer->rankings);
    bitmap_free(&placer->candidates);
    vector_free(&placer->totals);
    text_free(&placer->refusal);
}
