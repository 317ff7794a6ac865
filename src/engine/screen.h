/* screen.h - what one pipeline's SCOPE_RULES plugins say of every node, for one set of node rules.
 *
 * Shapes of different sizes share a screen. It is counted by its users, lives in their table, holds
 * a reference to its rules, and is worked out again only when a node object has changed.
 */
#pragma once

#include "engine/pipeline.h"

/* A score that is not 0 on every node that passes; the others cannot sway a choice. */
struct rule_score {
    const struct stage *stage;
    double *unscaled; /* by node */
};

struct screen {
    struct screen_key {
        const struct node_rules *rules;
        const struct pipeline *pipeline;
    } key;
    size_t users;
    uint64_t node_epoch;

    struct bitmap passing;
    struct objections why;
    struct text refusal; /* not empty if a filter refused the rules outright */
    VECTOR(struct rule_score) scores;
};

struct screen *screen_acquire(struct map *table, const struct node_rules *rules,
                              const struct pipeline *pipeline);
/* Accepts NULL. */
void screen_release(struct map *table, struct screen *screen);
/* Brings it up to date. The shape is any one with the screen's rules. */
void screen_refresh(struct screen *screen, const struct cluster *cluster,
                    const struct shape *shape);
/* What the score adds to a node's total, given its maximum over the feasible nodes. */
double rule_score_at(const struct rule_score *score, int node, double maximum);
double rule_score_maximum(const struct rule_score *score, const struct bitmap *nodes);
