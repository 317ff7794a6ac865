/* Prefers nodes whose resources would be used in equal proportions. */
#include <math.h>

#include "plugins/axis.h"
#include "plugins/scan.h"

/* Pods that ask for nothing would all pile onto the best balanced node. */
static bool prepare_score(const struct query *query)
{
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

static double score(const struct query *query, int node)
{
    struct axes axes;
    double fractions[MAX_SCORED_RESOURCES];
    size_t count = 0;

    axes_find(query, false, &axes);
    for (size_t i = 0; i < axes.count; i++) {
        const struct axis *axis = &axes.items[i];

        if (axis->allocatable[node]) {
            double fraction = (double)axis_wanted(axis, node) / (double)axis->allocatable[node];

            fractions[count++] = MIN(fraction, 1);
        }
    }
    return (int)((1 - standard_deviation(fractions, count)) * MAX_SCORE);
}

static bool score_all(const struct query *query, const struct bitmap *nodes, double *scores)
{
    struct axes axes;

    axes_find(query, false, &axes);
    return axes.count == 2 && scan_balance(&axes.items[0], &axes.items[1], nodes, scores);
}

const struct plugin balanced_allocation_plugin = {
    .name = "NodeResourcesBalancedAllocation",
    .scope = SCOPE_NODE,
    .prepare_score = prepare_score,
    .score = score,
    .score_all = score_all,
};
