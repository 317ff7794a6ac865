#include "dialect/godel/profile.h"

#include "dialect/kubernetes/profile_parts.h"

#define NO_COUNTERPART "berth has no counterpart, and goes without it"

/* The name of an item in a list of plugins or resources; NULL after a fault. */
static const char *read_name(const struct value *item, const char *const *keys, struct error *error)
{
    const char *name = NULL;

    if (value_check_keys(item, keys, error))
        value_as_string(value_require(item, "name", error), &name, error);
    return name;
}

/* As in Gödel, a weight of 0 is an absent one. */
static bool read_weight(const struct value *item, int64_t *weight, struct error *error)
{
    *weight = 0;
    if (!value_as_integer(value_get(item, "weight"), 0, MAX_WEIGHT, weight, error))
        return false;
    *weight = MAX(*weight, 1);
    return true;
}

/* The list of plugins */

static bool read_plugin(struct config *config, const struct value *item, bool as_score,
                        struct godel_plugins *plugins, struct error *error)
{
    static const char *const keys[] = {"name", "weight", NULL};
    const char *name = read_name(item, keys, error);
    int64_t weight;

    if (!name || !read_weight(item, &weight, error))
        return false;

    const struct godel_score *score = as_score ? godel_find_score(name) : NULL;

    if (score)
        plugins->weights[score - godel_scores] = weight;
    /* Every profile has all the filters that berth can give it. */
    if (score || (!as_score && godel_find_filter(name)))
        config_kept(config, item);
    else
        config_unsupported(config, item, NO_COUNTERPART);
    return true;
}

static bool read_plugin_set(struct config *config, const struct value *set, bool as_score,
                            struct godel_plugins *plugins, struct error *error)
{
    static const char *const keys[] = {"plugins", NULL};
    const struct value *items = value_get(set, "plugins");

    if (!value_check_keys(set, keys, error) || !value_check_array(items, error))
        return false;
    VALUE_EACH (item, items) {
        if (!read_plugin(config, item, as_score, plugins, error))
            return false;
    }
    return true;
}

static bool read_base_plugins(struct config *config, const struct value *base,
                              struct godel_plugins *plugins, struct error *error)
{
    static const char *const keys[] = {"filter", "score", "victimSearching", "sorting", NULL};

    plugins->weights = arena_alloc(&config->policy->arena, godel_score_count, sizeof(int64_t));
    config_unsupported(
        config, value_get(base, "victimSearching"),
        "berth always makes the default checks: consent, protection, priority and budgets");
    config_unsupported(config, value_get(base, "sorting"),
                       "berth always ranks victims in the default order");
    return value_check_keys(base, keys, error) &&
           read_plugin_set(config, value_get(base, "filter"), false, plugins, error) &&
           read_plugin_set(config, value_get(base, "score"), true, plugins, error);
}

/* Their arguments */

static bool read_resource(struct config *config, const struct value *item,
                          struct score_setting *score, struct error *error)
{
    static const char *const keys[] = {"name", "weight", "resourceType", NULL};
    struct arena *arena = &config->policy->arena;
    struct resource_weight resource = {.name = arena_atom(arena, read_name(item, keys, error))};
    struct decoder decoder;

    if (!resource.name || !read_weight(item, &resource.weight, error))
        return false;
    decoder_init(&decoder, NULL, true, error);
    add_scored_resource(&decoder, arena, item, resource, score);
    if (resource.name == RESOURCE_CPU || resource.name == RESOURCE_MEMORY)
        config_kept(config, item);
    else
        config_changed(config, item,
                       "as in kube-scheduler, it counts only where the node has it, "
                       "and a device only for pods that request it");
    config_unsupported(config, value_get(item, "resourceType"), "all pods share one capacity");
    return !decoder.failed;
}

static bool read_score_arguments(struct config *config, const struct value *arguments,
                                 struct score_setting *score, struct error *error)
{
    static const char *const keys[] = {"apiVersion", "kind", "resources", NULL};
    const struct value *resources = value_get(arguments, "resources");

    if (!value_check_keys(arguments, keys, error) || !value_check_array(resources, error))
        return false;
    if (!value_first(resources))
        return true;
    score->resources.count = 0;
    VALUE_EACH (item, resources) {
        if (!read_resource(config, item, score, error))
            return false;
    }
    return true;
}

static bool read_fit_arguments(struct config *config, const struct value *arguments,
                               struct godel_plugins *plugins, struct error *error)
{
    struct profile scratch = {0};
    struct decoder decoder;

    decoder_init(&decoder, NULL, true, error);
    read_mapping(&decoder, arguments,
                 NAMES("apiVersion", "kind", "ignoredResources", "ignoredResourceGroups"));
    read_ignored_resources(&decoder, &config->policy->arena, arguments, &scratch);
    plugins->ignored_resources = scratch.ignored_resources;
    plugins->ignored_resource_groups = scratch.ignored_resource_groups;
    config_kept(config, arguments);
    return !decoder.failed;
}

static bool read_plugin_config(struct config *config, const struct value *item,
                               struct godel_plugins *plugins, struct error *error)
{
    static const char *const keys[] = {"name", "args", NULL};
    const char *name = read_name(item, keys, error);
    const struct value *arguments = value_get(item, "args");

    if (!name)
        return false;

    const struct godel_score *score = godel_find_score(name);

    if (score && score->weighs_resources)
        return read_score_arguments(config, arguments, &plugins->arguments[score - godel_scores],
                                    error);
    if (string_equal(name, "NodeResourcesFit"))
        return read_fit_arguments(config, arguments, plugins, error);
    if (score && score->balance == BALANCE_GAP)
        config_changed(config, item, "as in Gödel, only CPU and memory are balanced");
    else
        config_unsupported(config, item, "berth doesn't read this plugin's arguments");
    return true;
}

static bool read_plugin_configs(struct config *config, const struct value *list,
                                struct godel_plugins *plugins, struct error *error)
{
    struct arena *arena = &config->policy->arena;

    plugins->ignored_resources = (struct atoms){0};
    plugins->ignored_resource_groups = (struct atoms){0};
    plugins->arguments = arena_alloc(arena, godel_score_count, sizeof(struct score_setting));
    for (size_t row = 0; row < godel_score_count; row++)
        plugins->arguments[row] = godel_score_setting(&godel_scores[row], 0, arena);
    if (!value_check_array(list, error))
        return false;
    VALUE_EACH (item, list) {
        if (!read_plugin_config(config, item, plugins, error))
            return false;
    }
    return true;
}

/* The policy has one time for all profiles, so the longest counts. */
static bool read_protection(struct config *config, const struct value *arguments,
                            struct error *error)
{
    const struct value *interval = value_get(arguments, "preemptMinIntervalSeconds");
    millis *minimum = &config->policy->preemption.minimum_run_time;
    int64_t seconds = 0;

    if (!value_check_keys(arguments, NAMES("apiVersion", "kind", "preemptMinIntervalSeconds"),
                          error) ||
        !value_as_integer(interval, 0, INT32_MAX, &seconds, error))
        return false;
    *minimum = MAX(*minimum, SECONDS(seconds));
    config_changed(config, interval, "it holds in every profile, and a pod can only lengthen it");
    return true;
}

bool godel_read_preemption_arguments(struct config *config, const struct value *list,
                                     struct error *error)
{
    if (!value_check_array(list, error))
        return false;
    VALUE_EACH (item, list) {
        const char *name = read_name(item, NAMES("name", "args"), error);

        if (!name)
            return false;
        if (!string_equal(name, "NewlyStartedProtectionChecker"))
            config_unsupported(config, item, "berth doesn't read this plugin's arguments");
        else if (!read_protection(config, value_get(item, "args"), error))
            return false;
    }
    return true;
}

bool godel_read_plugins(struct config *config, const struct value *profile,
                        struct godel_plugins *plugins, struct error *error)
{
    const struct value *base = value_get(profile, "baseKubeletPlugins");
    const struct value *configs = value_get(profile, "pluginConfig");
    bool has_base = base || value_get(profile, "baseNMPlugins");

    if ((has_base || !plugins->weights) && !read_base_plugins(config, base, plugins, error))
        return false;
    return (!configs && plugins->arguments) || read_plugin_configs(config, configs, plugins, error);
}

void godel_fill_profile(struct profile *profile, const struct godel_plugins *plugins,
                        struct arena *arena)
{
    /* These hold Gödel's own, which no config can turn off, and the hard rules that it ignores. */
    profile_set_kubernetes_defaults(profile, arena);
    profile->ignored_resources = plugins->ignored_resources;
    profile->ignored_resource_groups = plugins->ignored_resource_groups;
    profile->scores.count = 0;
    for (size_t row = 0; row < godel_score_count; row++) {
        struct score_setting score = plugins->arguments[row];

        score.weight = plugins->weights[row];
        /* With no weight, it keeps its arguments for the pods that ask for it. */
        if (score.weight || godel_scores[row].weighs_resources)
            *arena_append(arena, &profile->scores) = score;
    }
}
