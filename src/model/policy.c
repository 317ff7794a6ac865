#include "model/policy.h"

#include <stdio.h>

static const char *const default_filters[] = {
    "NodeUnschedulable", "TaintToleration",    "NodeAffinity",     "NodePorts",
    "NodeResourcesFit",  "VolumeRestrictions", "NodeVolumeLimits", "VolumeBinding",
    "VolumeZone",        "PodTopologySpread",  "InterPodAffinity",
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

struct score_setting *profile_add_score(struct profile *profile, struct arena *arena,
                                        const char *plugin, int64_t weight)
{
    struct score_setting *score = arena_append(arena, &profile->scores);

    score->plugin = arena_atom(arena, plugin);
    score->weight = weight;
    return score;
}

void score_set_default_resources(struct score_setting *score, struct arena *arena)
{
    arena_slice(arena, &score->resources, 2);
    score->resources.items[0] = (struct resource_weight){.name = RESOURCE_CPU, .weight = 1};
    score->resources.items[1] = (struct resource_weight){.name = RESOURCE_MEMORY, .weight = 1};
}

void profile_set_kubernetes_defaults(struct profile *profile, struct arena *arena)
{
    profile->hard_affinity_weight = 1;
    set_default_spread(profile, arena);
    profile->default_spread_skips_gpus = false;

    arena_slice(arena, &profile->filters, ARRAY_LEN(default_filters));
    for (size_t i = 0; i < ARRAY_LEN(default_filters); i++)
        profile->filters.items[i] = arena_atom(arena, default_filters[i]);

    profile->scores.count = 0;
    for (size_t i = 0; i < ARRAY_LEN(default_scores); i++) {
        struct score_setting *score =
            profile_add_score(profile, arena, default_scores[i].plugin, default_scores[i].weight);

        if (default_scores[i].scores_resources)
            score_set_default_resources(score, arena);
    }
}

/* Spreading strands GPUs, so on their nodes packing takes the place of the resource scores. */
void profile_set_berth_defaults(struct profile *profile, struct arena *arena)
{
    profile_set_kubernetes_defaults(profile, arena);
    VECTOR_EACH (score, &profile->scores) {
        if (score->resources.count)
            score->nodes = NODES_WITHOUT_GPUS;
    }
    profile_add_score(profile, arena, "GpuFragmentation", 1)->nodes = NODES_WITH_GPUS;
    profile->default_spread_skips_gpus = true;
}

const struct spread_constraints *profile_spread_for(const struct profile *profile,
                                                    const struct shape *shape)
{
    if (shape->spread.count || (profile->default_spread_skips_gpus && shape_wants_gpus(shape)))
        return &shape->spread;
    return &profile->default_spread;
}

/* One queue for each namespace, unless a pod names a queue that exists. */
static void set_default_queues(struct queue_policy *queues, struct arena *arena)
{
    arena_slice(arena, &queues->queues, 1);
    queues->queues.items[0] = (struct queue_spec){
        .path = arena_atom(arena, ROOT_QUEUE), .is_parent = true, .settings.access.everyone = true};
    arena_slice(arena, &queues->rules, 2);
    queues->rules.items[0] = (struct placement_rule){.source = RULE_NAMED};
    queues->rules.items[1] = (struct placement_rule){.source = RULE_NAMESPACE, .create = true};
}

struct policy *policy_create_default(void)
{
    struct policy *policy = xcalloc(1, sizeof(*policy));

    policy->preemption.by_priority = true;
    set_default_queues(&policy->queues, &policy->arena);
    policy->gangs.release_after = SECONDS(300);
    policy->reservation = (struct reservation_policy){
        .enabled = true, .delay = SECONDS(5), .max_percent = 25, .expiry = SECONDS(3600)};
    arena_slice(&policy->arena, &policy->profiles, 1);

    struct profile *profile = &policy->profiles.items[0];

    profile->name = arena_atom(&policy->arena, "default");
    profile_set_berth_defaults(profile, &policy->arena);
    policy->preemption.enabled = true;
    policy->volume_timeout = SECONDS(600);
    policy->locks_nodes = true;
    return policy;
}

void policy_set_scheduler_names(struct policy *policy, const char *const *names, size_t count)
{
    arena_slice(&policy->arena, &policy->scheduler_names, count);
    for (size_t i = 0; i < count; i++)
        policy->scheduler_names.items[i] = arena_atom(&policy->arena, names[i]);
}

const char *policy_format_amount(const struct policy *policy, atom resource, int64_t amount,
                                 char buffer[static QUANTITY_TEXT_SIZE])
{
    if (resource != policy->fractional_resource)
        return amount_format(resource, amount, buffer);
    snprintf(buffer, QUANTITY_TEXT_SIZE, "%.15g", (double)amount / 1000);
    return buffer;
}

struct profile *policy_find_profile(const struct policy *policy, const char *name)
{
    VECTOR_EACH (profile, &policy->profiles) {
        if (strcmp(profile->name, name) == 0)
            return profile;
    }
    return NULL;
}

void policy_free(struct policy *policy)
{
    if (!policy)
        return;
    arena_free(&policy->arena);
    free(policy);
}
