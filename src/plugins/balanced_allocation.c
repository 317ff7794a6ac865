/* Prefers nodes whose resources would be used in equal proportions. */
#include <math.h>

#include "plugins/axis.h"
#include "plugins/scan.h"

/* Pods that ask for nothing would all pile onto the best balanced node. */
static bool prepare_score(const struct query *query)
{
    if (query->setting->balance == BALANCE_GAP)
        return true; /* it assumes a little CPU and memory for them */
    VECTOR_EACH (resource, &query->setting->resources) {
        if (resource->name != RESOURCE_PODS &&
            resources_get(&query->shape->request, resource->name))
            return true;
    }
    return false;
}

static double standard_deviation(const double *fractions, size_t count)
{
    double total = 0;
    double squares = 0;

    if (count < 2)
        return 0;
    /* The general formula can round differently, and kube-scheduler uses this one for two. */
    if (count == 2)
        return fabs((fractions[0] - fractions[1]) / 2);
    for (size_t i = 0; i < count; i++)
        total += fractions[i];

    double mean = total / (double)count;

    for (size_t i = 0; i < count; i++)
        squares += (fractions[i] - mean) * (fractions[i] - mean);
    return sqrt(squares / (double)count);
}

/* Fills in the used fraction of each axis that the node has, and returns their number. */
static size_t find_fractions(const struct axes *axes, int node, bool with_pod, double *fractions)
{
    size_t count = 0;

    for (size_t i = 0; i < axes->count; i++) {
        const struct axis *axis = &axes->items[i];

        if (axis->allocatable[node]) {
            int64_t used = with_pod ? axis_wanted(axis, node) : axis->used[node];
            double fraction = (double)used / (double)axis->allocatable[node];

            fractions[count++] = MIN(fraction, 1);
        }
    }
    return count;
}

static int by_deviation(const struct axes *axes, int node, bool with_pod)
{
    double fractions[MAX_SCORED_RESOURCES];
    size_t count = find_fractions(axes, node, with_pod, fractions);

    return (int)((1 - standard_deviation(fractions, count)) * MAX_SCORE);
}

/* A deviation's score is never below a half, so the change lies within a half either way. */
static int by_change(const struct axes *axes, int node)
{
    int half = MAX_SCORE / 2;

    return half + (half + by_deviation(axes, node, true) - by_deviation(axes, node, false)) / 2;
}

static int by_gap(const struct axes *axes, int node)
{
    double fractions[MAX_SCORED_RESOURCES];
    size_t count = find_fractions(axes, node, true, fractions);
    double smallest = 1;
    double largest = 0;

    for (size_t i = 0; i < count; i++) {
        smallest = MIN(smallest, fractions[i]);
        largest = MAX(largest, fractions[i]);
    }
    return count && largest < 1 ? (int)((1 - (largest - smallest)) * MAX_SCORE) : 0;
}

static int score_axes(enum balance_formula formula, const struct axes *axes, int node)
{
    if (formula == BALANCE_CHANGE)
        return by_change(axes, node);
    return formula == BALANCE_GAP ? by_gap(axes, node) : by_deviation(axes, node, true);
}

static double score(const struct query *query, int node)
{
    struct axes axes;

    axes_find(query, query->setting->balance == BALANCE_GAP, &axes);
    return score_axes(query->setting->balance, &axes, node);
}

static void score_nodes(enum balance_formula formula, const struct axes *axes,
                        const struct bitmap *nodes, double *scores)
{
    if (formula == BALANCE_DEVIATION && axes->count == 2 &&
        scan_balance(&axes->items[0], &axes->items[1], nodes, scores))
        return;
    BITMAP_EACH (node, nodes)
        scores[node] = score_axes(formula, axes, node);
}

static bool score_all(const struct query *query, const struct bitmap *nodes, double *scores)
{
    struct axes axes;

    axes_find(query, query->setting->balance == BALANCE_GAP, &axes);
    score_nodes(query->setting->balance, &axes, nodes, scores);
    return true;
}

static bool score_batch(const struct query *query, const struct node_batch *batch, double *scores)
{
    struct axes axes;
    struct gathered gathered;

    axes_find(query, query->setting->balance == BALANCE_GAP, &axes);
    axes_gather(&axes, batch, &gathered);
    score_nodes(query->setting->balance, &axes, &gathered.positions, scores);
    return true;
}

const struct plugin balanced_allocation_plugin = {
    .name = "NodeResourcesBalancedAllocation",
    .scope = SCOPE_NODE,
    .prepare_score = prepare_score,
    .score = score,
    .score_all = score_all,
    .score_batch = score_batch,
};
