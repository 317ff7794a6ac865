/* plugin.h - the interface of a filter or score. A plugin is one file and one row in table.c.
 *
 * A plugin reads the ledger and changes only its own state. It says how far its answers reach (its
 * scope), and the engine caches them that far, so a plugin must read nothing beyond its scope.
 */
#pragma once

#include "model/policy.h"
#include "plugins/objections.h"
#include "plugins/world.h"

enum {
    MAX_SCORE = 100,
    BATCH_SIZE = BITMAP_WORD_BITS,
};

enum scope {
    SCOPE_RULES,   /* reads the shape's node rules, and node objects */
    SCOPE_NODE,    /* also the rest of the shape, what is on the node, and demand.h's lesson */
    SCOPE_CLUSTER, /* anything, the pod included; never cached */
    SCOPE_COUNT,
};

/* One question to one plugin. Everything is borrowed. */
struct query {
    const struct world *world;
    const struct cluster *cluster; /* the world's */
    const struct profile *profile;
    const struct shape *shape;
    const struct pod *pod;               /* SCOPE_CLUSTER only */
    const struct score_setting *setting; /* scores only */
    void *state;                         /* the plugin's own, from create */
};

/* Different nodes, in any order; at least one. */
struct node_batch {
    int nodes[BATCH_SIZE];
    size_t count;
};

/* A bit for each of its positions. */
static inline uint64_t batch_bits(const struct node_batch *batch)
{
    return UINT64_MAX >> (BATCH_SIZE - batch->count);
}

enum filter_plan {
    FILTER_SKIP,   /* it would pass every node */
    FILTER_RUN,    /* ask about each node */
    FILTER_REFUSE, /* no node will do, for the reason written to `refusal` */
};

/* How the engine scales a SCOPE_RULES score, by its maximum over the feasible nodes. */
enum scaling {
    SCALE_NONE,
    SCALE_TO_MAXIMUM, /* 100 * score / maximum; 0 if the maximum is 0 */
    SCALE_REVERSED,   /* 100 less that */
};

/* A plugin is a filter if it has `filter`, and a score if it has `score` or `score_all`. All else
 * is optional. Between a prepare and the calls that follow it, the ledger does not change. */
struct plugin {
    const char *name;
    enum scope scope;

    /* State that lasts as long as the engine. It may add an observer to the cluster, which is empty
     * at both ends. */
    void *(*create)(struct world *world);
    void (*destroy)(void *state);

    /* Below SCOPE_CLUSTER, the answer of a prepare may depend on node objects but not on usage. */
    enum filter_plan (*prepare_filter)(const struct query *query, struct text *refusal);
    /* True if the node passes. Adds its objections to why, which may be NULL. */
    bool (*filter)(const struct query *query, int node, struct objections *why);
    /* A faster way to the result of calling filter on each of the nodes, clearing those that fail.
     */
    void (*filter_all)(const struct query *query, struct bitmap *nodes, struct objections *why);
    /* SCOPE_NODE: likewise. It sets the bits of the positions that pass. */
    uint64_t (*filter_batch)(const struct query *query, const struct node_batch *batch);
    /* SCOPE_CLUSTER: whether another pod's coming or going can change this filter's answers on
     * nodes other than its own. Without it, only changes to other kinds of object can. */
    bool (*affected_by)(const struct query *query, const struct identity *identity,
                        const struct shape *shape);
    /* SCOPE_NODE: how many more pods of the shape a passing node could take, at most. */
    size_t (*capacity)(const struct query *query, int node);
    /* SCOPE_CLUSTER: clears the nodes that would fail however many pods left them. A filter that
     * pods never sway sets the flag instead. */
    void (*rule_out)(const struct query *query, struct bitmap *nodes, struct objections *why);
    bool ignores_pods;

    /* False if the plugin has nothing to say about this pod. */
    bool (*prepare_score)(const struct query *query);
    /* From 0 to MAX_SCORE, unless it is scaled. SCOPE_CLUSTER has only score_all. */
    double (*score)(const struct query *query, int node);
    /* Sets scores[node] for each of the nodes, and may write finite numbers to the other entries.
     * Below SCOPE_CLUSTER it is a faster way to what score gives, and may decline with false. */
    bool (*score_all)(const struct query *query, const struct bitmap *nodes, double *scores);
    /* SCOPE_NODE: likewise, by position, into BATCH_SIZE scores. */
    bool (*score_batch)(const struct query *query, const struct node_batch *batch, double *scores);
    enum scaling scaling;
};

/* In the order in which filters run, which is by scope. Rows may share a name; a profile that names
 * it gets them all. */
extern const struct plugin *const plugin_table[];
extern const size_t plugin_count;
