/* ranking.h - for each recent shape, the nodes that take it and what they score.
 *
 * A ranking covers the plugins below SCOPE_CLUSTER. It follows the cluster's change log one node at
 * a time, and scans every node when it is new or far behind. The cache owns its rankings and keeps
 * the most recently used. A ranking holds a reference to its shape, and borrows its pipeline.
 */
#pragma once

#include "engine/screen.h"
#include "engine/tournament.h"

/* The maximum by which the tournament's scores were scaled, and the feasible nodes that reach it.
 */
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

    /* Built only for a shape that is asked about again, and dropped when a scale moves. */
    bool has_tournament;
    bool just_scanned;
    struct tournament tournament;
    VECTOR(struct scale) scales; /* one for each of the screen's scores */
};

/* A zeroed cache, with its cluster set, is empty. */
struct rankings {
    const struct cluster *cluster;
    struct map by_key;
    struct list by_use; /* least recent first */
    struct map screens;
    struct bitmap scratch_nodes;
    VECTOR(double) scratch_scores;
    struct text scratch_refusal;
};

/* Up to date, and valid until the next call on the cache. */
struct ranking *rankings_get(struct rankings *rankings, const struct shape *shape,
                             const struct pipeline *pipeline);
/* The first feasible node with the highest total of all its scores, or NO_NODE. */
int ranking_best(struct ranking *ranking);
/* Drops the rankings of shapes that no pod has any more. */
void rankings_trim(struct rankings *rankings);
/* Drops the rankings of a pipeline that is about to go. */
void rankings_forget(struct rankings *rankings, const struct pipeline *pipeline);
/* Empties the cache, which stays usable. */
void rankings_clear(struct rankings *rankings);

/* Runs a score on the nodes and adds it, weighted, to their totals. */
void rankings_add_score(struct rankings *rankings, const struct stage *stage,
                        const struct query *query, const struct bitmap *nodes, double *totals);
