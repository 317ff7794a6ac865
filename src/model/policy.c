#include "model/policy.h"

static const char *const default_filters[] = {
    "NodeUnschedulable", "TaintToleration",   "NodeAffinity",     "NodePorts",
    "NodeResourcesFit",  "PodTopologySpread", "InterPodAffinity",
};

static const struct {
    const char *plugin;
    int64_t weight;
    bool scores_resources;
} default_scores[] = {
    {"TaintToleration", 3, false},  {"NodeAffinity", 2, false},
    {"NodeResourcesFit", 1, true},  {"NodeResourcesBalancedAllocation", 1, true},
    {"ImageLocality", 1, false},    {"PodTopologySpread", 2, false},
    {"InterPodAffinity", 2, false},
};

static void set_default_spread(struct profile *profile, struct arena *arena)
{
    static const struct {
        const char *key;
        int32_t max_skew;
    } levels[] = {{HOSTNAME_LABEL, 3}, {"topology.kubernetes.io/zone", 5}};

    arena_slice(arena, &profile->default_spread, ARRAY_LEN(levels));
    for (size_t i = 0; i < ARRAY_LEN(levels); i++) {
        profile->default_spread.items[i] = (struct spread_constraint){
            .topology_key = arena_atom(arena, levels[i].key),
            .max_skew = levels[i].max_skew,
            .min_domains = 1,
            .honour_node_affinity = true,
        };
    }
    profile->default_spread_is_lenient = true;
}

void profile_set_kubernetes_defaults(struct profile *profile, struct arena *arena)
{
    profile->hard_affinity_weight = 1;
    set_default_spread(profile, arena);

    arena_slice(arena, &profile->filters, ARRAY_LEN(default_filters));
    for (size_t i = 0; i < ARRAY_LEN(default_filters); i++)
        profile->filters.items[i] = arena_atom(arena, default_filters[i]);

    arena_slice(arena, &profile->scores, ARRAY_LEN(default_scores));
    for (size_t i = 0; i < ARRAY_LEN(default_scores); i++) {
        struct score_setting *score = &profile->scores.items[i];

        score->plugin = arena_atom(arena, default_scores[i].plugin);
        score->weight = default_scores[i].weight;
        if (default_scores[i].scores_resources) {
            arena_slice(arena, &score->resources, 2);
            score->resources.items[0] = (struct resource_weight){RESOURCE_CPU, 1};
            score->resources.items[1] = (struct resource_weight){RESOURCE_MEMORY, 1};
        }
    }
}

/* Spreading strands GPUs, so on their nodes packing takes the place of the resource scores. */
static void pack_gpu_nodes(struct profile *profile, struct arena *arena)
{
    const struct score_setting *usual = profile->scores.items;
    size_t usual_count = profile->scores.count;

    arena_slice(arena, &profile->scores, usual_count + 1);
    for (size_t i = 0; i < usual_count; i++) {
        profile->scores.items[i] = usual[i];
        if (usual[i].resources.count)
            profile->scores.items[i].nodes = NODES_WITHOUT_GPUS;
    }
    profile->scores.items[usual_count] = (struct score_setting){
        .plugin = arena_atom(arena, "GpuPacking"), .weight = 1, .nodes = NODES_WITH_GPUS};
}

struct policy *policy_create_default(void)
{
    struct policy *policy = xcalloc(1, sizeof(*policy));

    arena_slice(&policy->arena, &policy->profiles, 1);

    struct profile *profile = &policy->profiles.items[0];

    profile->name = arena_atom(&policy->arena, "default");
    profile_set_kubernetes_defaults(profile, &policy->arena);
    pack_gpu_nodes(profile, &policy->arena);
    return policy;
}

void policy_free(struct policy *policy)
{
    if (!policy)
        return;
    arena_free(&policy->arena);
    free(policy);
}
