/* scheduler_arguments.c - the arguments of kube-scheduler's plugins. */
#include "dialect/kubernetes/constraints.h"
#include "dialect/kubernetes/profile_parts.h"
#include "dialect/kubernetes/scheduler_config.h"

enum {
    CURVE_FULL_MARKS = 10
};

struct arguments {
    struct decoder *decoder;
    struct config *config;
    struct arena *arena;
    struct profile *profile;
    struct score_setting *score; /* the plugin's; a spare one if it doesn't score */
    const struct value *value;
};

#define ARGUMENT_NAMES(...) NAMES("apiVersion", "kind", __VA_ARGS__)

/* The member, reported as kept. */
static const struct value *keep(const struct arguments *args, const char *key)
{
    const struct value *member = value_get(args->value, key);

    config_kept(args->config, member);
    return member;
}

static void read_scored_resources(const struct arguments *args, const struct value *list,
                                  int64_t heaviest)
{
    struct decoder *decoder = args->decoder;

    if (count_of(read_list(decoder, list)))
        args->score->resources.count = 0;
    VALUE_EACH (item, list) {
        read_mapping(decoder, item, NAMES("name", "weight"));

        const char *name = read_string(decoder, read_required(decoder, item, "name"), "");
        int64_t weight = read_int64(decoder, value_get(item, "weight"), 0, heaviest, 0);
        struct resource_weight resource = {.name = arena_atom(args->arena, name),
                                           .weight = MAX(weight, 1)};

        add_scored_resource(decoder, args->arena, item, resource, args->score);
    }
}

static void read_strategy(const struct arguments *args, const struct value *strategy)
{
    /* In the order of enum allocation_strategy. */
    static const char *const types[] = {"LeastAllocated", "MostAllocated",
                                        "RequestedToCapacityRatio", NULL};
    struct decoder *decoder = args->decoder;
    const char *ratio_key = "requestedToCapacityRatio";

    if (!read_mapping(decoder, strategy, NAMES("type", "resources", ratio_key)))
        return;
    args->score->strategy =
        read_choice(decoder, read_required(decoder, strategy, "type"), types, LEAST_ALLOCATED);
    read_scored_resources(args, value_get(strategy, "resources"), 100);
    config_kept(args->config, value_get(strategy, "type"));
    config_kept(args->config, value_get(strategy, "resources"));
    if (args->score->strategy != ALLOCATION_CURVE) {
        config_unsupported(args->config, value_get(strategy, ratio_key),
                           "it counts only with the type RequestedToCapacityRatio");
        return;
    }

    const struct value *ratio =
        read_mapping(decoder, read_required(decoder, strategy, ratio_key), NAMES("shape"));

    read_curve(decoder, args->arena, read_required(decoder, ratio, "shape"), CURVE_FULL_MARKS,
               args->score);
    config_kept(args->config, ratio);
}

static void read_fit(const struct arguments *args)
{
    read_mapping(args->decoder, args->value,
                 ARGUMENT_NAMES("scoringStrategy", "ignoredResources", "ignoredResourceGroups"));
    read_strategy(args, value_get(args->value, "scoringStrategy"));
    read_ignored_resources(args->decoder, args->arena, args->value, args->profile);
    keep(args, "ignoredResources");
    keep(args, "ignoredResourceGroups");
}

static void read_balance(const struct arguments *args)
{
    read_mapping(args->decoder, args->value, ARGUMENT_NAMES("resources"));
    read_scored_resources(args, keep(args, "resources"), 1);
}

static void read_pod_affinity(const struct arguments *args)
{
    read_mapping(args->decoder, args->value,
                 ARGUMENT_NAMES("hardPodAffinityWeight", "ignorePreferredTermsOfExistingPods"));
    args->profile->hard_affinity_weight =
        read_int32(args->decoder, keep(args, "hardPodAffinityWeight"), 0, 100, 1);
    args->profile->ignore_others_preferences =
        read_bool(args->decoder, keep(args, "ignorePreferredTermsOfExistingPods"));
}

static void read_spread(const struct arguments *args)
{
    struct decoder *decoder = args->decoder;

    read_mapping(decoder, args->value, ARGUMENT_NAMES("defaultingType", "defaultConstraints"));

    bool listed = read_choice(decoder, keep(args, "defaultingType"), NAMES("System", "List"), 0);
    const struct value *list = read_list(decoder, keep(args, "defaultConstraints"));

    if (listed) {
        args->profile->default_spread = read_default_spread(decoder, args->arena, list);
        args->profile->default_spread_is_lenient = false;
    } else if (count_of(list)) {
        value_fail(list, decoder_fault(decoder), "needs \"defaultingType: List\" beside it");
    }
}

static void read_added_affinity(const struct arguments *args)
{
    read_mapping(args->decoder, args->value, ARGUMENT_NAMES("addedAffinity"));
    read_node_affinity(args->decoder, args->arena, keep(args, "addedAffinity"),
                       &args->profile->added_required, &args->profile->added_preferred);
}

static void read_volume_binding(const struct arguments *args)
{
    read_mapping(args->decoder, args->value, ARGUMENT_NAMES("bindTimeoutSeconds", "shape"));

    const struct value *seconds = value_get(args->value, "bindTimeoutSeconds");
    struct policy *policy = args->config->policy;

    if (seconds)
        policy->volume_timeout = SECONDS(read_int32(args->decoder, seconds, 0, INT32_MAX, 0));
    if (policy->profiles.count > 1)
        config_changed(args->config, seconds, "all profiles share the last time-out that is set");
    else
        config_kept(args->config, seconds);
    config_unsupported(args->config, value_get(args->value, "shape"),
                       "berth does not score storage capacity");
}

static void read_preemption(const struct arguments *args)
{
    const char *percentage = "minCandidateNodesPercentage";
    const char *absolute = "minCandidateNodesAbsolute";

    read_mapping(args->decoder, args->value, ARGUMENT_NAMES(percentage, absolute));
    read_int32(args->decoder, value_get(args->value, percentage), 0, 100, 0);
    read_int32(args->decoder, value_get(args->value, absolute), 0, INT32_MAX, 0);
    config_changed(args->config, value_get(args->value, percentage), "berth never samples nodes");
    config_changed(args->config, value_get(args->value, absolute), "berth never samples nodes");
}

static const struct {
    const char *plugin;
    void (*read)(const struct arguments *args);
} readers[] = {
    {"NodeResourcesFit", read_fit},          {"NodeResourcesBalancedAllocation", read_balance},
    {"InterPodAffinity", read_pod_affinity}, {"PodTopologySpread", read_spread},
    {"NodeAffinity", read_added_affinity},   {"VolumeBinding", read_volume_binding},
    {"DefaultPreemption", read_preemption},
};

static void read_item(struct decoder *decoder, struct config *config, const struct value *item,
                      struct profile *profile)
{
    const char *name = read_string(decoder, read_required(decoder, item, "name"), "");
    struct score_setting spare = {0};
    struct arguments args = {decoder, config, &config->policy->arena,
                             profile, &spare, value_get(item, "args")};

    VECTOR_EACH (score, &profile->scores) {
        if (string_equal(score->plugin, name))
            args.score = score;
    }
    for (size_t i = 0; i < ARRAY_LEN(readers); i++) {
        if (string_equal(name, readers[i].plugin)) {
            readers[i].read(&args);
            return;
        }
    }
    config_unsupported(config, item, "berth takes arguments for no such plugin");
}

void read_plugin_arguments(struct decoder *decoder, struct config *config, const struct value *list,
                           struct profile *profile)
{
    check_unique_items(decoder, read_list(decoder, list), "name");
    VALUE_EACH (item, list) {
        read_mapping(decoder, item, NAMES("name", "args"));
        read_item(decoder, config, item, profile);
    }
}
