/* The resource-strategy-fit plugin, with its sra and proportional policies. */
#include <math.h>

#include "dialect/kubernetes/profile_parts.h"
#include "dialect/volcano/plugins.h"

#define MILLICORES_PER_CORE 1e3
#define BYTES_PER_GIGABYTE 1e9
#define LARGEST_PROPORTION 1e6

enum {
    DEFAULT_WEIGHT = 10
};

static bool read_resource(const struct tier_entry *entry, const struct value *member,
                          struct score_setting *score)
{
    static const char *const keys[] = {"type", "weight", NULL};
    static const char *const types[] = {"LeastAllocated", "MostAllocated", NULL};
    struct resource_weight resource = {.name = arena_atom(entry->arena, member->key), .weight = 1};
    const struct value *fields = value_get(member->parent, member->key);
    int type = 0;

    if (strchr(member->key, '*') && !is_resource_prefix(member->key)) {
        config_unsupported(entry->config, member,
                           "as in Volcano, only a name, or a prefix and one \"*\", counts");
        return true;
    }
    if (!volcano_check_keys(entry, fields, keys) ||
        !value_as_choice(value_get(fields, "type"), types, &type, entry->error) ||
        !volcano_read_weight_from(entry, value_get(fields, "weight"), 1, &resource.weight))
        return false;
    config_kept(entry->config, value_get(fields, "type"));
    resource.strategy = type ? MOST_ALLOCATED : LEAST_ALLOCATED;
    return volcano_add_resource(entry, member, score, resource);
}

static bool read_strategies(const struct tier_entry *entry)
{
    const struct value *weight = value_get(entry->arguments, "resourceStrategyFitWeight");
    const struct value *resources = value_get(entry->arguments, "resources");
    struct score_setting score = {.plugin = arena_atom(entry->arena, "ResourceStrategy"),
                                  .weight = DEFAULT_WEIGHT};

    if (!volcano_read_weight_from(entry, weight, 0, &score.weight) ||
        !value_check_object(resources, entry->error))
        return false;
    if (!value_first(resources))
        score_set_default_resources(&score, entry->arena);
    VALUE_EACH (member, resources) {
        if (!read_resource(entry, member, &score))
            return false;
    }
    if (score.resources.count)
        volcano_add_score(entry, score.plugin, score);
    return true;
}

static void report_unlisted(const struct tier_entry *entry, const struct value *value)
{
    config_unsupported(entry->config, value,
                       "as in Volcano, it counts only for a resource that \"resources\" lists");
}

static bool read_sra(const struct tier_entry *entry, const struct value *sra)
{
    static const char *const keys[] = {"enable", "resources", "weight", "resourceWeight", NULL};
    const struct value *weights = value_get(sra, "resourceWeight");
    struct score_setting score = {0};
    struct atoms names = {0};
    bool enabled = false;

    if (!volcano_check_keys(entry, sra, keys) || !value_check_object(weights, entry->error) ||
        !volcano_read_switch(entry, value_get(sra, "enable"), &enabled) ||
        !volcano_read_weight_from(entry, value_get(sra, "weight"), 0, &score.weight) ||
        !volcano_read_names(entry, value_get(sra, "resources"), &names))
        return false;
    VECTOR_EACH (name, &names) {
        struct resource_weight resource = {.name = *name, .weight = 1};

        if (!volcano_read_weight_from(entry, value_get(weights, *name), 0, &resource.weight) ||
            !volcano_add_resource(entry, sra, &score, resource))
            return false;
    }
    VALUE_EACH (weight, weights) {
        if (!atoms_contain(&names, atom_find(weight->key)))
            report_unlisted(entry, weight);
    }
    if (enabled && score.resources.count)
        volcano_add_score(entry, "ScarceResourceAvoidance", score);
    return true;
}

/* The key is a device's name, a dot, and "cpu" or "memory". */
static bool read_device_proportion(const struct tier_entry *entry, const struct value *member,
                                   struct headroom *devices, size_t count)
{
    for (struct headroom *headroom = devices; headroom < devices + count; headroom++) {
        if (!string_starts_with(member->key, headroom->device))
            continue;

        const char *suffix = member->key + strlen(headroom->device);
        bool is_cpu = string_equal(suffix, ".cpu");
        double proportion = 1;

        if (!is_cpu && !string_equal(suffix, ".memory"))
            continue;
        if (!value_as_double(member, &proportion, entry->error))
            return false;
        if (proportion < 0 || proportion > LARGEST_PROPORTION)
            return value_fail(member, entry->error, "must be from 0 to %.0f", LARGEST_PROPORTION);
        if (is_cpu)
            headroom->cpu = llround(proportion * MILLICORES_PER_CORE);
        else
            headroom->memory = llround(proportion * BYTES_PER_GIGABYTE);
        config_kept(entry->config, member);
        return true;
    }
    report_unlisted(entry, member);
    return true;
}

static bool read_proportional(const struct tier_entry *entry, const struct value *policy)
{
    static const char *const keys[] = {"enable", "resources", "resourceProportion", NULL};
    const struct value *proportions = value_get(policy, "resourceProportion");
    struct atoms names = {0};
    bool enabled = false;

    if (!volcano_check_keys(entry, policy, keys) ||
        !value_check_object(proportions, entry->error) ||
        !volcano_read_switch(entry, value_get(policy, "enable"), &enabled) ||
        !volcano_read_names(entry, value_get(policy, "resources"), &names))
        return false;

    struct headroom *devices = arena_alloc(entry->arena, names.count, sizeof(*devices));

    for (size_t i = 0; i < names.count; i++) {
        devices[i] = (struct headroom){names.items[i], (int64_t)MILLICORES_PER_CORE,
                                       (int64_t)BYTES_PER_GIGABYTE};
    }
    VALUE_EACH (member, proportions) {
        if (!read_device_proportion(entry, member, devices, names.count))
            return false;
    }
    if (enabled && entry->filters && names.count) {
        entry->profile->headroom.items = devices;
        entry->profile->headroom.count = names.count;
        atoms_add(&entry->profile->filters, entry->arena, "DeviceHeadroom");
    }
    return true;
}

bool volcano_read_strategy_fit(const struct tier_entry *entry)
{
    static const char *const keys[] = {"resourceStrategyFitWeight", "resources", "sra",
                                       "proportional", NULL};

    return volcano_check_keys(entry, entry->arguments, keys) && read_strategies(entry) &&
           read_sra(entry, value_get(entry->arguments, "sra")) &&
           read_proportional(entry, value_get(entry->arguments, "proportional"));
}
