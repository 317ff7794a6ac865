/* The nodeorder plugin: kube-scheduler's scores, each with a weight. */
#include "dialect/volcano/plugins.h"

#define DEFAULTS_KEY "nodeorder.defaults"

enum era {
    ERA_CURRENT,
    ERA_CLASSIC,
    ERA_COUNT,
};

enum part {
    PART_PLAIN,
    PART_LEAST,
    PART_MOST,
    PART_BALANCE,
    PART_NODE_AFFINITY,
};

static const struct weight_row {
    const char *key;
    const char *plugin;
    enum part part;
    int64_t defaults[ERA_COUNT];
} rows[] = {
    {"leastrequested.weight", "NodeResourcesFit", PART_LEAST, {1, 1}},
    {"mostrequested.weight", "NodeResourcesFit", PART_MOST, {0, 0}},
    {"balancedresource.weight", "NodeResourcesBalancedAllocation", PART_BALANCE, {1, 1}},
    {"nodeaffinity.weight", "NodeAffinity", PART_NODE_AFFINITY, {2, 1}},
    {"podaffinity.weight", "InterPodAffinity", PART_PLAIN, {2, 1}},
    {"tainttoleration.weight", "TaintToleration", PART_PLAIN, {3, 1}},
    {"imagelocality.weight", "ImageLocality", PART_PLAIN, {1, 1}},
    {"podtopologyspread.weight", "PodTopologySpread", PART_PLAIN, {2, 0}},
};

static struct score_setting default_setting(const struct weight_row *row, enum era era,
                                            struct arena *arena)
{
    struct score_setting score = {.weight = row->defaults[era]};

    switch (row->part) {
    case PART_LEAST:
    case PART_MOST:
        score.strategy = row->part == PART_MOST ? MOST_ALLOCATED : LEAST_ALLOCATED;
        score_set_default_resources(&score, arena);
        break;
    case PART_BALANCE:
        score.balance = era == ERA_CLASSIC ? BALANCE_DEVIATION : BALANCE_CHANGE;
        score_set_default_resources(&score, arena);
        *arena_append(arena, &score.resources) =
            (struct resource_weight){.name = arena_atom(arena, "nvidia.com/gpu"), .weight = 1};
        break;
    case PART_NODE_AFFINITY:
        score.unscaled = era == ERA_CLASSIC;
        break;
    case PART_PLAIN:
        break;
    }
    return score;
}

bool volcano_read_nodeorder(const struct tier_entry *entry)
{
    static const char *const eras[] = {"current", "classic", NULL};
    const char *known[ARRAY_LEN(rows) + 2] = {DEFAULTS_KEY};
    const struct value *defaults = value_get(entry->arguments, DEFAULTS_KEY);
    int era = ERA_CURRENT;

    if (!value_as_choice(defaults, eras, &era, entry->error))
        return false;
    config_kept(entry->config, defaults);
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        struct score_setting score = default_setting(&rows[i], (enum era)era, entry->arena);

        if (!volcano_read_weight(entry, value_get(entry->arguments, rows[i].key), &score.weight))
            return false;
        volcano_add_score(entry, rows[i].plugin, score);
        known[i + 1] = rows[i].key;
    }
    return volcano_check_keys(entry, entry->arguments, known);
}
