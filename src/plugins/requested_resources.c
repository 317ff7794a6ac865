/* How full, or how empty, a node would be in just those resources that the pod requests.
 * Unlike NodeResourcesFit, these scores assume no request for a pod that makes none, and keep their
 * fractions. */
#include "plugins/axis.h"

struct measure {
    struct axes axes;
    enum allocation_strategy strategies[MAX_SCORED_RESOURCES]; /* one for each axis */
    double total_weight;
};

/* The entry with this very name, else the longest that is a prefix of it followed by "*". */
static const struct resource_weight *find_entry(const struct score_setting *setting, atom name)
{
    const struct resource_weight *best = NULL;
    size_t best_length = 0;

    VECTOR_EACH (entry, &setting->resources) {
        size_t length = strcspn(entry->name, "*");

        if (entry->name == name)
            return entry;
        if (entry->name[length] && length > best_length && !strncmp(entry->name, name, length)) {
            best = entry;
            best_length = length;
        }
    }
    return best;
}

static void measure_find(const struct query *query, bool always_pack, struct measure *out)
{
    out->axes.count = 0;
    out->total_weight = 0;
    VECTOR_EACH (amount, &query->shape->request) {
        const struct resource_weight *entry = find_entry(query->setting, amount->name);
        const struct column *column = cluster_column(query->cluster, amount->name);

        if (!entry || !entry->weight || out->axes.count == MAX_SCORED_RESOURCES)
            continue;
        out->total_weight += (double)entry->weight;
        if (!column)
            continue;
        out->strategies[out->axes.count] = always_pack ? MOST_ALLOCATED : entry->strategy;
        out->axes.items[out->axes.count++] =
            (struct axis){column->allocatable, column->used, amount->value, entry->weight};
    }
}

static double measure_node(const struct measure *measure, int node)
{
    double sum = 0;

    for (size_t i = 0; i < measure->axes.count; i++) {
        const struct axis *axis = &measure->axes.items[i];
        int64_t allocatable = axis->allocatable[node];
        int64_t wanted = axis_wanted(axis, node);

        if (!allocatable)
            continue;
        if (wanted > allocatable)
            return 0;

        int64_t part = measure->strategies[i] == MOST_ALLOCATED ? wanted : allocatable - wanted;

        sum += (double)part * (double)axis->weight / (double)allocatable;
    }
    return measure->axes.count ? sum / measure->total_weight * MAX_SCORE : 0;
}

static double score_one(const struct query *query, bool always_pack, int node)
{
    struct measure measure;

    measure_find(query, always_pack, &measure);
    return measure_node(&measure, node);
}

static bool score_each(const struct query *query, bool always_pack, const struct bitmap *nodes,
                       double *scores)
{
    struct measure measure;

    measure_find(query, always_pack, &measure);
    BITMAP_EACH (node, nodes)
        scores[node] = measure_node(&measure, node);
    return true;
}

static double packing_score(const struct query *query, int node)
{
    return score_one(query, true, node);
}

static bool packing_score_all(const struct query *query, const struct bitmap *nodes, double *scores)
{
    return score_each(query, true, nodes, scores);
}

static double strategy_score(const struct query *query, int node)
{
    return score_one(query, false, node);
}

static bool strategy_score_all(const struct query *query, const struct bitmap *nodes,
                               double *scores)
{
    return score_each(query, false, nodes, scores);
}

const struct plugin bin_packing_plugin = {
    .name = "BinPacking",
    .scope = SCOPE_NODE,
    .score = packing_score,
    .score_all = packing_score_all,
};

const struct plugin resource_strategy_plugin = {
    .name = "ResourceStrategy",
    .scope = SCOPE_NODE,
    .score = strategy_score,
    .score_all = strategy_score_all,
};
