/* Whether a node has room for the pod's requests, and how full it would then be. */
#include <math.h>

#include "plugins/axis.h"
#include "plugins/scan.h"

static void object_to_shortage(struct objections *why, atom resource, size_t nodes)
{
    if (resource == RESOURCE_PODS)
        objections_add(why, "Too many pods", NULL, nodes);
    else
        objections_add(why, "Insufficient ", resource, nodes);
}

static bool is_ignored(const struct profile *profile, atom resource)
{
    bool listed = atoms_contain(&profile->ignored_resources, resource);

    VECTOR_EACH (group, &profile->ignored_resource_groups)
        listed =
            listed || (string_starts_with(resource, *group) && resource[strlen(*group)] == '/');
    return listed && resource_is_extended(resource);
}

static bool filter(const struct query *query, int node, struct objections *why)
{
    bool fits = true;

    VECTOR_EACH (amount, &query->shape->request) {
        const struct column *column = cluster_column(query->cluster, amount->name);

        if ((!column || column->room[node] < amount->value) &&
            !is_ignored(query->profile, amount->name)) {
            object_to_shortage(why, amount->name, 1);
            fits = false;
        }
    }
    return fits;
}

static void keep_those_with(const struct query *query, const struct amount *amount,
                            struct bitmap *nodes)
{
    const struct column *column = cluster_column(query->cluster, amount->name);

    if (is_ignored(query->profile, amount->name))
        return;
    if (column)
        scan_room(column->room, amount->value, nodes);
    else
        bitmap_clear_all(nodes);
}

/* A node is counted under every resource that it lacks, not only the first. */
static void count_shortages(const struct query *query, const struct bitmap *nodes,
                            struct objections *why)
{
    struct bitmap *fitting = query->state;
    size_t asked = bitmap_count(nodes);

    VECTOR_EACH (amount, &query->shape->request) {
        bitmap_copy(fitting, nodes);
        keep_those_with(query, amount, fitting);
        object_to_shortage(why, amount->name, asked - bitmap_count(fitting));
    }
}

static void filter_all(const struct query *query, struct bitmap *nodes, struct objections *why)
{
    if (why)
        count_shortages(query, nodes, why);
    VECTOR_EACH (amount, &query->shape->request)
        keep_those_with(query, amount, nodes);
}

static uint64_t filter_batch(const struct query *query, const struct node_batch *batch)
{
    uint64_t passing = UINT64_MAX;

    VECTOR_EACH (amount, &query->shape->request) {
        const struct column *column = cluster_column(query->cluster, amount->name);

        if (is_ignored(query->profile, amount->name))
            continue;
        if (!column)
            return 0;
        for (size_t i = 0; i < batch->count; i++) {
            if (column->room[batch->nodes[i]] < amount->value)
                passing &= ~(UINT64_C(1) << i);
        }
    }
    return passing;
}

static size_t capacity(const struct query *query, int node)
{
    int64_t copies = INT32_MAX;

    VECTOR_EACH (amount, &query->shape->request) {
        const struct column *column = cluster_column(query->cluster, amount->name);

        if (column && !is_ignored(query->profile, amount->name))
            copies = MIN(copies, column->room[node] / amount->value);
    }
    return (size_t)MAX(copies, 0);
}

static int64_t percent_of(int64_t part, int64_t whole)
{
    if (part <= INT64_MAX / MAX_SCORE)
        return part * MAX_SCORE / whole;
    return (int64_t)((__int128)part * MAX_SCORE / whole);
}

static int64_t curve_at(const struct score_setting *setting, int64_t utilisation)
{
    const struct curve_point *before = NULL;

    VECTOR_EACH (point, &setting->curve) {
        if (utilisation <= point->utilisation && !before)
            return point->score;
        if (utilisation <= point->utilisation)
            return before->score + (point->score - before->score) *
                                       (utilisation - before->utilisation) /
                                       (point->utilisation - before->utilisation);
        before = point;
    }
    return before ? before->score : 0;
}

/* As in kube-scheduler, a resource that scores 0 is left out of the mean, which is rounded. */
static double score_by_curve(const struct score_setting *setting, const struct axes *axes, int node)
{
    int64_t sum = 0;
    int64_t weights = 0;

    for (size_t i = 0; i < axes->count; i++) {
        const struct axis *axis = &axes->items[i];
        int64_t allocatable = axis->allocatable[node];
        int64_t taken = MIN(axis_wanted(axis, node), allocatable);
        int64_t points = allocatable ? curve_at(setting, percent_of(taken, allocatable)) : 0;

        sum += points * axis->weight;
        weights += points ? axis->weight : 0;
    }
    return weights ? round((double)sum / (double)weights) : 0;
}

static double score(const struct query *query, int node)
{
    struct axes axes;
    int64_t sum = 0;
    int64_t weights = 0;

    axes_find(query, true, &axes);
    if (query->setting->strategy == ALLOCATION_CURVE)
        return score_by_curve(query->setting, &axes, node);
    for (size_t i = 0; i < axes.count; i++) {
        const struct axis *axis = &axes.items[i];
        int64_t allocatable = axis->allocatable[node];
        int64_t taken = MIN(axis_wanted(axis, node), allocatable);
        int64_t part = query->setting->strategy == LEAST_ALLOCATED ? allocatable - taken : taken;

        if (allocatable) {
            sum += percent_of(part, allocatable) * axis->weight;
            weights += axis->weight;
        }
    }

    int64_t mean = weights ? sum / weights : 0;

    return (double)mean;
}

static bool score_all(const struct query *query, const struct bitmap *nodes, double *scores)
{
    struct axes axes;

    axes_find(query, true, &axes);
    return scan_allocation(&axes, query->setting->strategy, nodes, scores);
}

static bool score_batch(const struct query *query, const struct node_batch *batch, double *scores)
{
    struct axes axes;
    struct gathered gathered;

    axes_find(query, true, &axes);
    axes_gather(&axes, batch, &gathered);
    return scan_allocation(&axes, query->setting->strategy, &gathered.positions, scores);
}

static void *create(struct world *world)
{
    (void)world;
    return xcalloc(1, sizeof(struct bitmap));
}

static void destroy(void *scratch)
{
    bitmap_free(scratch);
    free(scratch);
}

const struct plugin resources_fit_plugin = {
    .name = "NodeResourcesFit",
    .scope = SCOPE_NODE,
    .create = create,
    .destroy = destroy,
    .filter = filter,
    .filter_all = filter_all,
    .filter_batch = filter_batch,
    .capacity = capacity,
    .score = score,
    .score_all = score_all,
    .score_batch = score_batch,
};
