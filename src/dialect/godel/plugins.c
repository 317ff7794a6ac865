#include "dialect/godel/plugins.h"

static const struct godel_filter filters[] = {
    {"NodeUnschedulable", "NodeUnschedulable"},
    {"TaintToleration", "TaintToleration"},
    {"NodeAffinity", "NodeAffinity"},
    {"NodePorts", "NodePorts"},
    {"NodeResourcesFit", "NodeResourcesFit"},
    {"VolumeBinding", "VolumeBinding"},
    {"NodeVolumeLimits", "NodeVolumeLimits"},
    {"PodLauncher", NULL},  /* pod.c refuses any launcher but the kubelet */
    {"Coscheduling", NULL}, /* as a filter, it passes every node */
};

const struct godel_score godel_scores[] = {
    {.name = "TaintToleration", .plugin = "TaintToleration"},
    {.name = "NodeAffinity", .plugin = "NodeAffinity"},
    {.name = "ImageLocality", .plugin = "ImageLocality"},
    {.name = "NodeResourcesLeastAllocated", .plugin = "NodeResourcesFit", .weighs_resources = true},
    {.name = "NodeResourcesMostAllocated",
     .plugin = "NodeResourcesFit",
     .weighs_resources = true,
     .strategy = MOST_ALLOCATED},
    {.name = "NodeResourcesBalancedAllocation",
     .plugin = "NodeResourcesBalancedAllocation",
     .balance = BALANCE_GAP},
};
const size_t godel_score_count = ARRAY_LEN(godel_scores);

const struct godel_filter *godel_find_filter(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(filters); i++) {
        if (string_equal(filters[i].name, name))
            return &filters[i];
    }
    return NULL;
}

const struct godel_score *godel_find_score(const char *name)
{
    for (size_t i = 0; i < godel_score_count; i++) {
        if (string_equal(godel_scores[i].name, name))
            return &godel_scores[i];
    }
    return NULL;
}

struct score_setting godel_score_setting(const struct godel_score *score, int64_t weight,
                                         struct arena *arena)
{
    struct score_setting setting = {
        .plugin = arena_atom(arena, score->plugin),
        .weight = weight,
        .strategy = score->strategy,
        .balance = score->balance,
    };

    if (score->weighs_resources || score->balance == BALANCE_GAP)
        score_set_default_resources(&setting, arena);
    return setting;
}
