#include "dialect/berth/scores.h"

#include "dialect/kubernetes/profile_parts.h"

static const char *const node_classes[] = {
    [ALL_NODES] = "All",
    [NODES_WITH_GPUS] = "WithGpus",
    [NODES_WITHOUT_GPUS] = "WithoutGpus",
    NULL,
};

static const char *const strategies[] = {
    [LEAST_ALLOCATED] = "LeastAllocated",
    [MOST_ALLOCATED] = "MostAllocated",
    [ALLOCATION_CURVE] = "Curve",
    NULL,
};

static const char *const resource_strategies[] = {
    [LEAST_ALLOCATED] = "LeastAllocated",
    [MOST_ALLOCATED] = "MostAllocated",
    NULL,
};

static const char *const formulas[] = {
    [BALANCE_DEVIATION] = "Deviation",
    [BALANCE_CHANGE] = "Change",
    [BALANCE_GAP] = "Gap",
    NULL,
};

enum argument {
    TAKES_STRATEGY = 1 << 0,
    TAKES_RESOURCES = 1 << 1,
    TAKES_RESOURCE_WEIGHTS = 1 << 2,
    TAKES_RESOURCE_STRATEGIES = 1 << 3,
    TAKES_FORMULA = 1 << 4,
    TAKES_NORMALIZE = 1 << 5,
    NEEDS_RESOURCES = 1 << 6,
};

/* The scores that take arguments. Others need no row. */
static const struct {
    const char *plugin;
    unsigned takes;
} plugins[] = {
    {"NodeResourcesFit", TAKES_STRATEGY | TAKES_RESOURCES | TAKES_RESOURCE_WEIGHTS},
    {"NodeResourcesBalancedAllocation", TAKES_RESOURCES | TAKES_FORMULA},
    {"NodeAffinity", TAKES_NORMALIZE},
    {"BinPacking", TAKES_RESOURCES | TAKES_RESOURCE_WEIGHTS},
    {"ResourceStrategy", TAKES_RESOURCES | TAKES_RESOURCE_WEIGHTS | TAKES_RESOURCE_STRATEGIES},
    {"ScarceResourceAvoidance", TAKES_RESOURCES | TAKES_RESOURCE_WEIGHTS | NEEDS_RESOURCES},
};

static const struct {
    const char *key;
    unsigned needs;
} argument_keys[] = {
    {"strategy", TAKES_STRATEGY}, {"curve", TAKES_STRATEGY},      {"resources", TAKES_RESOURCES},
    {"formula", TAKES_FORMULA},   {"normalize", TAKES_NORMALIZE},
};

static unsigned arguments_of(const char *plugin)
{
    for (size_t i = 0; i < ARRAY_LEN(plugins); i++) {
        if (string_equal(plugin, plugins[i].plugin))
            return plugins[i].takes;
    }
    return 0;
}

/* Reading */

static void check_arguments(struct decoder *decoder, const struct value *item, const char *plugin)
{
    for (size_t i = 0; i < ARRAY_LEN(argument_keys); i++) {
        const struct value *argument = value_get(item, argument_keys[i].key);

        if (argument && !(arguments_of(plugin) & argument_keys[i].needs))
            value_fail(argument, decoder_fault(decoder), "%s does not take this", plugin);
    }
}

/* A list of names, or a mapping from names to weights or, where each resource has a strategy of its
 * own, to {weight, strategy}. */
static void read_scored_resources(struct decoder *decoder, struct arena *arena,
                                  const struct value *resources, struct score_setting *score)
{
    int64_t heaviest = arguments_of(score->plugin) & TAKES_RESOURCE_WEIGHTS ? INT32_MAX : 1;

    if (!resources->count)
        value_fail(resources, decoder_fault(decoder),
                   "must list resources, as [cpu, memory] or {cpu: 2, memory: 1}");
    VALUE_EACH (child, resources) {
        struct resource_weight resource = {
            .name = arena_atom(arena, child->key ? child->key : read_string(decoder, child, "")),
        };
        const struct value *weight = child->key ? child : NULL;

        if (child->type == VALUE_OBJECT &&
            arguments_of(score->plugin) & TAKES_RESOURCE_STRATEGIES) {
            read_mapping(decoder, child, NAMES("weight", "strategy"));
            weight = value_get(child, "weight");
            resource.strategy = read_choice(decoder, value_get(child, "strategy"),
                                            resource_strategies, LEAST_ALLOCATED);
        }
        resource.weight = read_int64(decoder, weight, 1, heaviest, 1);
        add_scored_resource(decoder, arena, child, resource, score);
    }
}

static void read_arguments(struct decoder *decoder, struct arena *arena, const struct value *item,
                           struct score_setting *score)
{
    const struct value *resources = arguments_of(score->plugin) & NEEDS_RESOURCES
                                        ? read_required(decoder, item, "resources")
                                        : value_get(item, "resources");
    const struct value *normalize = value_get(item, "normalize");
    const struct value *curve = value_get(item, "curve");

    check_arguments(decoder, item, score->plugin);
    score->unscaled = normalize && !read_bool(decoder, normalize);
    score->balance = read_choice(decoder, value_get(item, "formula"), formulas, BALANCE_DEVIATION);
    score->strategy =
        read_choice(decoder, value_get(item, "strategy"), strategies, LEAST_ALLOCATED);
    if (score->strategy == ALLOCATION_CURVE)
        read_curve(decoder, arena, read_required(decoder, item, "curve"), 100, score);
    else if (curve)
        value_fail(curve, decoder_fault(decoder), "needs \"strategy: Curve\" beside it");
    if (resources)
        read_scored_resources(decoder, arena, resources, score);
    else if (arguments_of(score->plugin) & TAKES_RESOURCES)
        score_set_default_resources(score, arena);
}

void read_scores(struct decoder *decoder, struct config *config, const struct value *list,
                 struct profile *profile)
{
    struct arena *arena = &config->policy->arena;

    profile->scores.count = 0;
    VALUE_EACH (item, read_list(decoder, list)) {
        read_mapping(decoder, item,
                     NAMES("name", "weight", "nodes", "strategy", "curve", "resources", "formula",
                           "normalize"));

        const char *name = read_string(decoder, read_required(decoder, item, "name"), "");
        int64_t weight = read_int32(decoder, value_get(item, "weight"), 0, INT32_MAX, 1);
        struct score_setting *score = profile_add_score(profile, arena, name, weight);

        if (!config->has_plugin(name, true))
            value_fail(item, decoder_fault(decoder), "there is no score \"%.80s\"", name);
        score->nodes = read_choice(decoder, value_get(item, "nodes"), node_classes, ALL_NODES);
        read_arguments(decoder, arena, item, score);
    }
}

/* Writing */

static void write_scored_resources(const struct score_setting *score, struct arena *arena,
                                   struct value *item)
{
    bool weighted = false;

    VECTOR_EACH (resource, &score->resources)
        weighted = weighted || resource->weight != 1;

    struct value *resources = weighted ? value_add_object(arena, item, "resources")
                                       : value_add_array(arena, item, "resources");

    VECTOR_EACH (resource, &score->resources) {
        if (weighted)
            value_add_integer(arena, resources, resource->name, resource->weight);
        else
            value_add_string(arena, resources, NULL, resource->name);
    }
}

static void write_resource_strategies(const struct score_setting *score, struct arena *arena,
                                      struct value *resources)
{
    VECTOR_EACH (resource, &score->resources) {
        struct value *fields = value_add_object(arena, resources, resource->name);

        value_add_integer(arena, fields, "weight", resource->weight);
        value_add_string(arena, fields, "strategy", resource_strategies[resource->strategy]);
    }
}

static void write_curve(const struct score_setting *score, struct arena *arena, struct value *list)
{
    VECTOR_EACH (point, &score->curve) {
        struct value *item = value_add_object(arena, list, NULL);

        value_add_integer(arena, item, "utilization", point->utilisation);
        value_add_integer(arena, item, "score", point->score);
    }
}

void write_scores(const struct profile *profile, struct arena *arena, struct value *list)
{
    VECTOR_EACH (score, &profile->scores) {
        struct value *item = value_add_object(arena, list, NULL);

        value_add_string(arena, item, "name", score->plugin);
        value_add_integer(arena, item, "weight", score->weight);
        if (score->nodes != ALL_NODES)
            value_add_string(arena, item, "nodes", node_classes[score->nodes]);
        if (score->strategy != LEAST_ALLOCATED || arguments_of(score->plugin) & TAKES_STRATEGY)
            value_add_string(arena, item, "strategy", strategies[score->strategy]);
        if (score->curve.count)
            write_curve(score, arena, value_add_array(arena, item, "curve"));
        if (score->unscaled)
            value_add_bool(arena, item, "normalize", false);
        if (score->balance != BALANCE_DEVIATION)
            value_add_string(arena, item, "formula", formulas[score->balance]);
        if (arguments_of(score->plugin) & TAKES_RESOURCE_STRATEGIES)
            write_resource_strategies(score, arena, value_add_object(arena, item, "resources"));
        else if (score->resources.count)
            write_scored_resources(score, arena, item);
    }
}
