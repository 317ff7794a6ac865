/* The predicates plugin: kube-scheduler's filters, most with a switch. */
#include "dialect/volcano/plugins.h"

#define TIMEOUT_KEY "volumebinding.bindTimeoutSeconds"

static const struct {
    const char *key;
    const char *filter;
} switches[] = {
    {"predicate.NodeAffinityEnable", "NodeAffinity"},
    {"predicate.NodePortsEnable", "NodePorts"},
    {"predicate.TaintTolerationEnable", "TaintToleration"},
    {"predicate.PodAffinityEnable", "InterPodAffinity"},
    {"predicate.PodTopologySpreadEnable", "PodTopologySpread"},
    {"predicate.NodeVolumeLimitsEnable", "NodeVolumeLimits"},
    {"predicate.VolumeZoneEnable", "VolumeZone"},
    {"predicate.VolumeBindingEnable", "VolumeBinding"},
};

/* NULL if the key is not a switch. */
static const char *filter_switched_by(const char *key)
{
    for (size_t i = 0; i < ARRAY_LEN(switches); i++) {
        if (string_equal(switches[i].key, key))
            return switches[i].filter;
    }
    return NULL;
}

static void report_other(struct config *config, const struct value *argument)
{
    if (string_equal(argument->key, "predicate.CacheEnable"))
        config_changed(config, argument, "berth always caches what filters say, and exactly");
    else if (string_equal(argument->key, "predicate.DynamicResourceAllocationEnable"))
        config_unsupported(config, argument, "pods with resource claims wait, with that reason");
    else if (string_equal(argument->key, TIMEOUT_KEY))
        config_kept(config, argument);
    else if (string_starts_with(argument->key, "volumebinding."))
        config_unsupported(config, argument, "berth does not score storage capacity");
    else
        volcano_report_unknown(config, argument);
}

static bool read_volume_timeout(const struct tier_entry *entry)
{
    const struct value *value = value_get(entry->arguments, TIMEOUT_KEY);
    int64_t seconds = 0;

    if (!value_as_integer(value, 0, INT32_MAX, &seconds, entry->error))
        return false;
    if (value)
        entry->config->policy->volume_timeout = SECONDS(seconds);
    return true;
}

bool volcano_read_predicates(const struct tier_entry *entry)
{
    struct profile usual = {0};
    struct atoms switched_off = {0};

    VALUE_EACH (argument, entry->arguments) {
        const char *filter = filter_switched_by(argument->key);
        bool on = true;

        if (!filter)
            report_other(entry->config, argument);
        else if (!volcano_read_switch(entry, value_get(entry->arguments, argument->key), &on))
            return false;
        if (!on)
            atoms_add(&switched_off, entry->arena, filter);
    }
    profile_set_kubernetes_defaults(&usual, entry->arena);
    VECTOR_EACH (filter, &usual.filters) {
        if (entry->filters && !atoms_contain(&switched_off, *filter))
            atoms_add(&entry->profile->filters, entry->arena, *filter);
    }
    return read_volume_timeout(entry);
}
