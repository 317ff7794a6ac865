#include "dialect/volcano/tiers.h"

#include "dialect/volcano/plugins.h"

/* For what berth does with any config. */
static bool read_nothing(const struct tier_entry *entry)
{
    VALUE_EACH (argument, entry->arguments)
        config_unsupported(entry->config, argument, "berth takes no arguments for this plugin");
    return true;
}

/* A plugin with no reader is unsupported, and its note says what happens instead. One with both is
 * changed. */
static const struct plugin_row {
    const char *name;
    bool (*read)(const struct tier_entry *entry);
    const char *note;
} plugins[] = {
    /* Placement */
    {"predicates", volcano_read_predicates, NULL},
    {"nodeorder", volcano_read_nodeorder, NULL},
    {"deviceshare", volcano_read_deviceshare, NULL},
    {"binpack", volcano_read_binpack, NULL},
    {"resource-strategy-fit", volcano_read_strategy_fit,
     "every pod is scored as configured here; volcano.sh/resource-strategy-* annotations are not "
     "read"},
    {"network-topology-aware", read_nothing,
     "gangs are always fitted to HyperNodes, and lone pods never"},
    {"task-topology", NULL, "berth doesn't place pods by their roles; use pod affinity"},
    {"numa-aware", NULL, "berth doesn't read Numatopology objects"},
    {"usage", NULL, "berth places pods by their requests, not by measured load"},
    {"extender", NULL, "berth calls no extenders"},
    /* Order and gangs */
    {"priority", volcano_read_priority, NULL},
    {"gang", volcano_read_gang,
     "a gang is no shield: where a victim would leave it short, it is evicted whole"},
    {"sla", volcano_read_sla, NULL},
    /* Queues */
    {"drf", volcano_read_drf,
     "jobs are ordered by their shares, but none is evicted for its share alone"},
    {"proportion", volcano_read_proportion,
     "weights set the order and what is reclaimed, but a queue may use room that no other can"},
    {"capacity", volcano_read_capacity, NULL},
    {"overcommit", volcano_read_overcommit, NULL},
    {"resourcequota", volcano_read_resourcequota, NULL},
    {"nodegroup", volcano_read_nodegroup, NULL},
    /* Preemption */
    {"conformance", volcano_read_conformance, NULL},
    {"pdb", volcano_read_pdb, NULL},
    {"cdp", volcano_read_cdp, NULL},
    {"tdm", NULL, "berth doesn't lend nodes by the clock"},
    {"rescheduling", NULL, "berth doesn't move running pods"},
};

/* clang-format off */
static const char *const switches[] = {
    "enablePredicate", "enableNodeOrder", "enableBestNode", "enableJobOrder", "enableJobReady",
    "enableJobPipelined", "enableJobEnqueued", "enableJobStarving", "enableTaskOrder",
    "enableQueueOrder", "enablePreemptable", "enableReclaimable", "enablePreemptive",
    "enableTargetJob", "enableReservedNodes", "enableHierarchy", "enabledVictim", "enabledOverused",
    "enabledAllocatable", "enabledClusterOrder", "enabledHyperNodeOrder",
    "enabledHyperNodeGradient", "enabledSubJobReady", "enabledSubJobPipelined",
    "enabledSubJobOrder", NULL,
};
/* clang-format on */

static const struct plugin_row *find_plugin(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(plugins); i++) {
        if (string_equal(plugins[i].name, name))
            return &plugins[i];
    }
    return NULL;
}

/* What berth does even when a plugin's switch is off; NULL if it can do without. */
static const char *why_overruled(const char *plugin, const char *key)
{
    bool limits_queues = string_equal(plugin, "proportion") || string_equal(plugin, "capacity");

    if (string_equal(plugin, "gang") && string_equal(key, "enableJobReady"))
        return "a PodGroup always gets its minimum or nothing";
    if (string_equal(plugin, "priority") &&
        (string_equal(key, "enableJobOrder") || string_equal(key, "enableTaskOrder")))
        return "where nothing else decides, higher priority always goes first";
    if (limits_queues && string_equal(key, "enabledAllocatable"))
        return "a queue's capability always holds";
    if (limits_queues && string_equal(key, "enableQueueOrder"))
        return "queues always go by priority and then share";
    return NULL;
}

/* The switches of an unsupported plugin share its fate, and its line in the report. */
static bool read_switches(struct tier_entry *entry, const struct value *item, bool supported)
{
    VALUE_EACH (member, item) {
        bool on = true;

        if (string_equal(member->key, "name") || string_equal(member->key, "arguments"))
            continue;
        if (!string_listed(member->key, switches)) {
            volcano_report_unknown(entry->config, member);
            continue;
        }
        if (!value_as_bool(value_get(item, member->key), &on, entry->error))
            return false;
        if (string_equal(member->key, "enablePredicate"))
            entry->filters = on;
        else if (string_equal(member->key, "enableNodeOrder"))
            entry->scores = on;
        if (!supported)
            continue;

        const char *overruled = on ? NULL : why_overruled(value_text_at(item, "name"), member->key);

        if (overruled)
            config_unsupported(entry->config, member, "%s", overruled);
        else
            config_kept(entry->config, member);
    }
    return true;
}

static bool read_plugin(struct tier_entry entry, const struct value *item)
{
    const struct value *name_value = value_require(item, "name", entry.error);
    const char *name = NULL;

    entry.item = item;
    entry.arguments = value_get(item, "arguments");
    if (!name_value || !value_as_string(name_value, &name, entry.error) ||
        !value_check_object(entry.arguments, entry.error))
        return false;

    const struct plugin_row *row = find_plugin(name);
    bool supported = row && row->read;

    if (!supported)
        config_unsupported(entry.config, item, "%s",
                           row ? row->note : "berth doesn't know this plugin, and passes over it");
    else if (row->note)
        config_changed(entry.config, item, "%s", row->note);
    else
        config_kept(entry.config, item);
    return read_switches(&entry, item, supported) && (!supported || row->read(&entry));
}

bool volcano_read_tiers(struct config *config, const struct value *tiers, struct profile *profile,
                        struct sharing *sharing, struct error *error)
{
    static const char *const keys[] = {"plugins", NULL};
    struct tier_entry entry = {.config = config,
                               .arena = &config->policy->arena,
                               .profile = profile,
                               .sharing = sharing,
                               .filters = true,
                               .scores = true,
                               .error = error};

    if (!value_check_array(tiers, error))
        return false;
    VALUE_EACH (tier, tiers) {
        const struct value *items = value_get(tier, "plugins");

        if (!value_check_keys(tier, keys, error) || !value_check_array(items, error))
            return false;
        VALUE_EACH (item, items) {
            if (!read_plugin(entry, item))
                return false;
        }
    }
    return true;
}

bool volcano_tiers_list(const struct value *tiers, const char *plugin)
{
    VALUE_EACH (tier, tiers) {
        VALUE_EACH (item, value_get(tier, "plugins")) {
            if (string_equal(value_text_at(item, "name"), plugin))
                return true;
        }
    }
    return false;
}
