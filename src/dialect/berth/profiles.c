/* Profiles. A key that is left out has the value that it has with no configuration. */
#include <inttypes.h>

#include "dialect/berth/constraints.h"
#include "dialect/berth/scores.h"
#include "dialect/kubernetes/constraints.h"
#include "dialect/kubernetes/profile_parts.h"

/* Reading */

static void read_pods(struct decoder *decoder, struct config *config, const struct value *pods,
                      struct profile *profile)
{
    const struct value *selector = value_get(pods, "nodeSelector");

    read_mapping(decoder, pods, NAMES("schedulerNames", "nodeSelector"));
    VALUE_EACH (item, read_list(decoder, value_get(pods, "schedulerNames")))
        config_claim_scheduler_name(config, profile, read_scheduler_name(decoder, item), item);

    struct labels labels = read_labels(decoder, &config->policy->arena, selector);

    if (labels.count == 1)
        profile->node_selector = labels.items[0];
    else if (selector)
        value_fail(selector, decoder_fault(decoder), "must have exactly one key and value");
    config_kept(config, selector);
}

static void read_filters(struct decoder *decoder, struct config *config, const struct value *list,
                         struct profile *profile)
{
    profile->filters.count = 0;
    VALUE_EACH (item, read_list(decoder, list)) {
        const char *name = read_string(decoder, item, "");

        if (config->has_plugin(name, false))
            atoms_add(&profile->filters, &config->policy->arena, name);
        else
            value_fail(item, decoder_fault(decoder), "there is no filter \"%.80s\"", name);
    }
}

static void read_pod_affinity(struct decoder *decoder, const struct value *value,
                              struct profile *profile)
{
    read_mapping(decoder, value, NAMES("requiredWeight", "ignoreOthersPreferences"));
    profile->hard_affinity_weight = read_int32(decoder, value_get(value, "requiredWeight"), 0, 100,
                                               profile->hard_affinity_weight);
    profile->ignore_others_preferences =
        read_bool(decoder, value_get(value, "ignoreOthersPreferences"));
}

static void read_spread(struct decoder *decoder, struct arena *arena, const struct value *value,
                        struct profile *profile)
{
    const struct value *constraints = value_get(value, "constraints");
    const struct value *lenient = value_get(value, "allowMissingKeys");

    read_mapping(decoder, value, NAMES("constraints", "allowMissingKeys", "skipGpuPods"));
    profile->default_spread_skips_gpus = read_switch(decoder, value, "skipGpuPods", !constraints);
    if (constraints)
        profile->default_spread = read_default_spread(decoder, arena, constraints);
    if (constraints || lenient)
        profile->default_spread_is_lenient = read_bool(decoder, lenient);
    VECTOR_EACH (constraint, &profile->default_spread) {
        if (constraint->hard && profile->default_spread_is_lenient)
            value_fail(lenient, decoder_fault(decoder), "goes only with ScheduleAnyway");
    }
}

static void read_headroom(struct decoder *decoder, struct arena *arena, const struct value *devices,
                          struct profile *profile)
{
    devices = read_mapping(decoder, devices, NULL);
    arena_slice(arena, &profile->headroom, count_of(devices));

    struct headroom *next = profile->headroom.items;

    VALUE_EACH (device, devices) {
        struct resources amounts =
            read_resources(decoder, arena, read_mapping(decoder, device, NAMES("cpu", "memory")));

        check_resource_name(decoder, device, device->key);
        *next++ =
            (struct headroom){arena_atom(arena, device->key), resources_get(&amounts, RESOURCE_CPU),
                              resources_get(&amounts, RESOURCE_MEMORY)};
    }
}

static void read_profile(struct decoder *decoder, struct config *config, const struct value *item)
{
    struct arena *arena = &config->policy->arena;

    read_mapping(decoder, item,
                 NAMES("name", "pods", "filters", "scores", "ignoredResources",
                       "ignoredResourceGroups", "addedNodeAffinity", "podAffinity", "defaultSpread",
                       "deviceHeadroom", "preempts"));

    const char *name = read_string(decoder, read_required(decoder, item, "name"), "");
    const struct value *preempts = value_get(item, "preempts");
    struct profile *profile = config_add_profile(config, name, item);

    profile_set_berth_defaults(profile, arena);
    read_pods(decoder, config, value_get(item, "pods"), profile);
    if (value_get(item, "filters"))
        read_filters(decoder, config, value_get(item, "filters"), profile);
    if (value_get(item, "scores"))
        read_scores(decoder, config, value_get(item, "scores"), profile);
    read_ignored_resources(decoder, arena, item, profile);
    read_node_affinity(decoder, arena, value_get(item, "addedNodeAffinity"),
                       &profile->added_required, &profile->added_preferred);
    read_pod_affinity(decoder, value_get(item, "podAffinity"), profile);
    read_spread(decoder, arena, value_get(item, "defaultSpread"), profile);
    read_headroom(decoder, arena, value_get(item, "deviceHeadroom"), profile);
    profile->never_preempts = preempts && !read_bool(decoder, preempts);
    VALUE_EACH (member, item) {
        if (!string_equal(member->key, "pods"))
            config_kept(config, member);
    }
}

static void read_profiles(struct decoder *decoder, struct config *config, const struct value *list)
{
    list = read_list(decoder, list);
    check_unique_items(decoder, list, "name");
    VALUE_EACH (item, list)
        read_profile(decoder, config, item);
}

/* Writing */

static void write_pods(const struct profile *profile, struct arena *arena, struct value *item)
{
    const struct label *label = &profile->node_selector;

    if (!profile->scheduler_names.count && !label->key)
        return;

    struct value *pods = value_add_object(arena, item, "pods");

    if (profile->scheduler_names.count)
        write_atoms(arena, pods, "schedulerNames", &profile->scheduler_names);
    if (label->key)
        value_add_string(arena, value_add_object(arena, pods, "nodeSelector"), label->key,
                         label->value);
}

static void write_headroom(const struct profile *profile, struct arena *arena,
                           struct value *devices)
{
    VECTOR_EACH (headroom, &profile->headroom) {
        struct value *amounts = value_add_object(arena, devices, headroom->device);

        value_add_string(arena, amounts, "cpu", arena_format(arena, "%" PRId64 "m", headroom->cpu));
        value_add_integer(arena, amounts, "memory", headroom->memory);
    }
}

static void write_profile(const struct profile *profile, struct arena *arena, struct value *item)
{
    value_add_string(arena, item, "name", profile->name);
    write_pods(profile, arena, item);
    write_atoms(arena, item, "filters", &profile->filters);
    write_scores(profile, arena, value_add_array(arena, item, "scores"));
    if (profile->ignored_resources.count)
        write_atoms(arena, item, "ignoredResources", &profile->ignored_resources);
    if (profile->ignored_resource_groups.count)
        write_atoms(arena, item, "ignoredResourceGroups", &profile->ignored_resource_groups);
    write_node_affinity(arena, item, "addedNodeAffinity", &profile->added_required,
                        &profile->added_preferred);

    struct value *affinity = value_add_object(arena, item, "podAffinity");
    struct value *spread = value_add_object(arena, item, "defaultSpread");

    value_add_integer(arena, affinity, "requiredWeight", profile->hard_affinity_weight);
    value_add_bool(arena, affinity, "ignoreOthersPreferences", profile->ignore_others_preferences);
    write_default_spread(profile, arena, value_add_array(arena, spread, "constraints"));
    value_add_bool(arena, spread, "allowMissingKeys", profile->default_spread_is_lenient);
    value_add_bool(arena, spread, "skipGpuPods", profile->default_spread_skips_gpus);
    if (profile->headroom.count)
        write_headroom(profile, arena, value_add_object(arena, item, "deviceHeadroom"));
    if (profile->never_preempts)
        value_add_bool(arena, item, "preempts", false);
}

static void write_profiles(const struct policy *policy, struct arena *arena, struct value *document,
                           const char *key)
{
    struct value *list = value_add_array(arena, document, key);

    VECTOR_EACH (profile, &policy->profiles)
        write_profile(profile, arena, value_add_object(arena, list, NULL));
}

const struct section profiles_section = {"profiles", read_profiles, write_profiles};
