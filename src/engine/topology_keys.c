/* Finds the node labels that divide the cluster into groups, from a sample of the nodes. */
#include "engine/state.h"

/* Neighbours show that a value is shared, and distant nodes that there are several. */
enum {
    SAMPLED_RUNS = 32,
    NODES_PER_RUN = 16,
};

struct label_survey {
    atom key;
    struct map values;
    size_t nodes;
};

struct survey {
    struct map by_key;
    VECTOR(struct label_survey *) labels;
};

static void survey_node(struct survey *survey, const struct node *node)
{
    VECTOR_EACH (label, &node->labels) {
        struct label_survey *seen = map_get(&survey->by_key, label->key);

        if (!seen) {
            seen = xcalloc(1, sizeof(*seen));
            seen->key = label->key;
            map_put(&survey->by_key, label->key, seen);
            vector_push(&survey->labels, seen);
        }
        map_put(&seen->values, label->value, seen);
        seen->nodes++;
    }
}

static bool forms_groups(const struct label_survey *label)
{
    return string_starts_with(label->key, "topology.kubernetes.io/") ||
           (label->values.count > 1 && label->values.count < label->nodes);
}

struct atoms engine_topology_keys(const struct engine *engine, struct arena *arena)
{
    const struct cluster *cluster = &engine->world.cluster;
    size_t stride = MAX(cluster->node_count / SAMPLED_RUNS, (size_t)NODES_PER_RUN);
    struct survey survey = {0};
    struct atoms keys;
    size_t place = 0;

    BITMAP_EACH (node, &cluster->present) {
        if (place++ % stride < NODES_PER_RUN)
            survey_node(&survey, cluster_node(cluster, node));
    }
    arena_slice(arena, &keys, survey.labels.count);
    keys.count = 0;
    VECTOR_EACH (label, &survey.labels) {
        if (forms_groups(*label))
            keys.items[keys.count++] = arena_retain(arena, (*label)->key);
        map_free(&(*label)->values);
        free(*label);
    }
    vector_sort(&keys, compare_strings);
    vector_free(&survey.labels);
    map_free(&survey.by_key);
    return keys;
}
