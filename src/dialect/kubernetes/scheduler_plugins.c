/* scheduler_plugins.c - which of kube-scheduler's plugins a profile turns on, and their weights.
 *
 * A plugin runs at a point if that point enables it; else not if the point disables it or "*"; else
 * as multiPoint says, in the same way; else by default.
 */
#include "dialect/kubernetes/profile_parts.h"
#include "dialect/kubernetes/scheduler_config.h"

#define PREEMPTION "DefaultPreemption"

/* Plugins that are no filter or score in berth. */
static const struct built_in {
    const char *name;
    const char *point;
    const char *always; /* why it can't be turned off */
} built_ins[] = {
    {"PrioritySort", "queueSort", "berth orders pods itself, by priority first"},
    {"SchedulingGates", "preEnqueue", "berth never places a gated pod"},
    {"NodeName", "filter", "berth never moves a pod that names its node"},
    {"DefaultBinder", "bind", "berth binds pods itself"},
};

/* Since replaced by NodeVolumeLimits. */
static const char *const old_limits[] = {"EBSLimits", "GCEPDLimits", "AzureDiskLimits",
                                         "CinderLimits"};

/* The entry of the set's list that names the plugin, else NULL. */
static const struct value *find_entry(const struct value *set, const char *list, const char *name)
{
    return find_item(value_get(set, list), "name", name);
}

/* Whether the plugin runs at the point. *entry is what enabled it there, or NULL by default. */
static bool runs_at(const struct value *plugins, const char *point, const char *name,
                    const struct value **entry)
{
    const struct value *sets[] = {value_get(plugins, point), value_get(plugins, "multiPoint")};

    for (size_t i = 0; i < ARRAY_LEN(sets); i++) {
        *entry = find_entry(sets[i], "enabled", name);
        if (*entry)
            return true;
        if (find_entry(sets[i], "disabled", name) || find_entry(sets[i], "disabled", "*"))
            return false;
    }
    return true;
}

static bool has_score(const struct profile *profile, const char *name)
{
    VECTOR_EACH (score, &profile->scores) {
        if (string_equal(score->plugin, name))
            return true;
    }
    return false;
}

static const struct built_in *find_built_in(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(built_ins); i++) {
        if (string_equal(name, built_ins[i].name))
            return &built_ins[i];
    }
    return NULL;
}

static bool is_old_limit(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(old_limits); i++) {
        if (string_equal(name, old_limits[i]))
            return true;
    }
    return false;
}

struct entry {
    const struct value *value;
    const char *point;
    const char *name;
    bool enables;
};

static bool is_at(const struct entry *entry, const char *point)
{
    return string_equal(entry->point, point) || string_equal(entry->point, "multiPoint");
}

/* For "*" and the default profile's filters and scores. */
static void report_placing_plugin(struct decoder *decoder, struct config *config,
                                  const struct entry *entry, bool filters, bool scores)
{
    bool at_filter = is_at(entry, "filter");
    bool at_score = is_at(entry, "score");

    if (!at_filter && !at_score)
        config_changed(config, entry->value, "berth goes by the points filter and score");
    else if (!entry->enables || (at_filter && filters) || (at_score && scores))
        config_kept(config, entry->value);
    else if (string_equal(entry->name, "VolumeBinding"))
        config_unsupported(config, entry->value, "berth does not score storage capacity");
    else
        value_fail(entry->value, decoder_fault(decoder), "%s is not a %s plugin", entry->name,
                   entry->point);
}

static void report_entry(struct decoder *decoder, struct config *config, const struct entry *entry,
                         const struct profile *defaults)
{
    const struct built_in *built_in = find_built_in(entry->name);
    bool is_all = !entry->enables && string_equal(entry->name, "*");
    bool filters = atoms_contain(&defaults->filters, atom_find(entry->name));
    bool scores = has_score(defaults, entry->name);

    if (built_in && !entry->enables && is_at(entry, built_in->point))
        config_unsupported(config, entry->value, "%s", built_in->always);
    else if (built_in || string_equal(entry->name, PREEMPTION) ||
             (is_all && is_at(entry, "postFilter")))
        config_kept(config, entry->value);
    else if (filters || scores || is_all)
        report_placing_plugin(decoder, config, entry, filters, scores);
    else if (is_old_limit(entry->name))
        config_changed(config, entry->value, "NodeVolumeLimits has taken its place");
    else if (entry->enables)
        config_unsupported(config, entry->value, "berth has no such plugin");
    else
        config_changed(config, entry->value, "berth has no such plugin to turn off");
}

static void check_set(struct decoder *decoder, struct config *config, const struct value *set,
                      const struct profile *defaults)
{
    if (set->type == VALUE_NULL || !read_mapping(decoder, set, NAMES("enabled", "disabled")))
        return;
    check_unique_items(decoder, value_get(set, "enabled"), "name");
    VALUE_EACH (list, set) {
        VALUE_EACH (item, read_list(decoder, value_get(set, list->key))) {
            read_mapping(decoder, item, NAMES("name", "weight"));
            read_int32(decoder, value_get(item, "weight"), 0, INT32_MAX, 0);

            const struct entry entry = {
                .value = item,
                .point = set->key,
                .name = read_string(decoder, read_required(decoder, item, "name"), ""),
                .enables = string_equal(list->key, "enabled"),
            };

            report_entry(decoder, config, &entry, defaults);
        }
    }
}

void read_plugin_sets(struct decoder *decoder, struct config *config, const struct value *plugins,
                      struct profile *profile)
{
    const struct value *entry;
    size_t filters = 0;
    size_t scores = 0;

    plugins = read_mapping(decoder, plugins,
                           NAMES("multiPoint", "preEnqueue", "queueSort", "preFilter", "filter",
                                 "postFilter", "preScore", "score", "reserve", "permit", "preBind",
                                 "bind", "postBind"));
    VALUE_EACH (set, plugins)
        check_set(decoder, config, set, profile);
    VECTOR_EACH (name, &profile->filters) {
        if (runs_at(plugins, "filter", *name, &entry))
            profile->filters.items[filters++] = *name;
    }
    VECTOR_EACH (score, &profile->scores) {
        if (!runs_at(plugins, "score", score->plugin, &entry))
            continue;
        /* Naming a plugin discards its default weight, and 0 means 1. */
        if (entry) {
            int64_t weight = read_int32(decoder, value_get(entry, "weight"), 0, INT32_MAX, 0);

            score->weight = MAX(weight, 1);
        }
        profile->scores.items[scores++] = *score;
    }
    profile->filters.count = filters;
    profile->scores.count = scores;
    profile->never_preempts = !runs_at(plugins, "postFilter", PREEMPTION, &entry);
}
