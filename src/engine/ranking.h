/* ranking.h - for one shape, the nodes that take it and what they score.
 *
 * A ranking covers the plugins below SCOPE_CLUSTER. It follows the cluster's change log in batches
 * of nodes, and scans every node when it is new or far behind. It holds a reference to its shape,
 * borrows its pipeline, and belongs to a cache (rankings.h).
 */
#pragma once

#include "engine/leaderboard.h"
#include "engine/screen.h"

/* The maximum by which a rule score is scaled, and the feasible nodes that reach it. */
struct scale {
    double maximum;
    size_t nodes_at_maximum;
};

struct ranking {
    struct ranking_key {
        const struct shape *shape;
        const struct pipeline *pipeline;
    } key;
    struct link by_use;
    struct screen *screen;
    uint64_t node_epoch;
    uint64_t lesson_epoch;
    uint64_t change_count;

    struct bitmap feasible;
    size_t feasible_count;
    double *node_scores; /* the weighted sum of the SCOPE_NODE scores, where feasible */
    size_t width;

    /* Built when the best node is asked for, and dropped by a scan or when a scale moves. */
    bool has_leaderboard;
    struct leaderboard leaderboard;
    VECTOR(struct scale) scales; /* one for each of the screen's scores */
    VECTOR(double) totals;       /* with those added; unused if there are none */
};

/* Working space that rankings share. Zeroed, it is ready. */
struct ranking_scratch {
    struct bitmap nodes;
    struct bitmap queued; /* empty between calls */
    double *scores;
    size_t width;
    struct text refusal;
};

void ranking_refresh(struct ranking *ranking, struct ranking_scratch *scratch);
/* The first feasible node with the highest total of all its scores, or NO_NODE. */
int ranking_best(struct ranking *ranking);
/* The same among some of the feasible nodes, if the screen has no scores to scale. */
int ranking_best_among(struct ranking *ranking, const struct bitmap *nodes);
/* Frees its arrays. */
void ranking_free(struct ranking *ranking);

/* Runs a score on the nodes and adds it, weighted, to their totals. */
void ranking_add_score(struct ranking_scratch *scratch, const struct stage *stage,
                       const struct query *query, const struct bitmap *nodes, double *totals);
void ranking_scratch_free(struct ranking_scratch *scratch);
