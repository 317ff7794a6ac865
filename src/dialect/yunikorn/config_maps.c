/* YuniKorn's two ConfigMaps, or the Helm values that make one. Key by key, yunikorn-configs wins
 * over yunikorn-defaults, in whichever order they are read. */
#include <assert.h>
#include <strings.h>

#include "codec/binary.h"
#include "codec/time.h"
#include "dialect/yunikorn/queues.h"
#include "dialect/yunikorn/scalars.h"

#define DEFAULTS_MAP "yunikorn-defaults"
#define CONFIGS_MAP "yunikorn-configs"
#define HELM_KEY "yunikornDefaults"
#define POLICY_GROUP_KEY "service.policyGroup"
#define VOLUME_TIMEOUT_KEY "service.volumeBindTimeout"
#define PACKED_SUFFIX ".gz"
#define ANNOTATION_POLICY "deploy/user-annotation-policy.yaml"

enum {
    LONGEST_UNPACKED = 64 << 20
};

/* A key as it stands after the maps read so far. It lives in the config's arena. */
struct entry {
    const char *key; /* without PACKED_SUFFIX */
    const char *file;
    struct value value; /* unpacked */
    bool is_default;
    bool is_new; /* it comes from the map being read */
};

struct entries {
    SLICE(struct entry *) all;
    const struct entry *queues; /* the one that the policy's queues came from, or NULL */
};

/* The first whose prefix fits tells a flat key's fate. */
static const struct flat_key {
    const char *prefix;
    bool unsupported;
    const char *off; /* a value with which there is nothing to support */
    const char *note;
} flat_keys[] = {
    {"service.clusterId", false, NULL, "berth has no need of a name for the cluster"},
    {"service.schedulingInterval", false, NULL, "berth schedules as soon as something changes"},
    {"service.eventChannelCapacity", false, NULL, "berth has no such channel"},
    {"service.dispatchTimeout", false, NULL, "berth has no such channel"},
    {"service.placeholder", false, NULL, "berth holds room without placeholder pods"},
    {"service.operatorPlugins", false, NULL, "berth reads every pod in the same way"},
    {"service.disableGangScheduling", true, "false", "task groups always make a gang"},
    {"service.enableConfigHotRefresh", true, "true", "berth always reloads its configuration"},
    {"service.", true, NULL, "it is no setting that berth has"},
    {"kubernetes.", false, NULL, "berth caps the requests in flight, not their rate"},
    {"log.", false, NULL, "flags of berth run decide what is logged"},
    {"event.", true, NULL, "berth keeps no history of events"},
    {"health.", false, NULL, "berth checks itself when /healthz is asked for"},
    {"admissionController.filtering.generateUniqueAppId", true, "false",
     "end an application's id with -uniqueautogen instead"},
    {"admissionController.accessControl.", false, NULL,
     "berth has no webhook; " ANNOTATION_POLICY " says who may name another user"},
    {"admissionController.", false, NULL,
     "berth has no webhook; it takes the pods that have its scheduler names"},
};

static const struct flat_key *find_flat_key(const char *key)
{
    for (size_t i = 0; i < ARRAY_LEN(flat_keys); i++) {
        if (string_starts_with(key, flat_keys[i].prefix))
            return &flat_keys[i];
    }
    return NULL;
}

static struct entry *find_entry(const struct entries *entries, const char *key)
{
    VECTOR_EACH (entry, &entries->all) {
        if (string_equal((*entry)->key, key))
            return *entry;
    }
    return NULL;
}

/* Collecting */

static bool unpack(struct arena *arena, struct entry *entry, struct error *error)
{
    struct error cause;
    size_t length = 0;
    const char *bytes = base64_decode(arena, entry->value.text, &length, &cause);
    const char *text = bytes ? gunzip_text(arena, bytes, length, LONGEST_UNPACKED, &cause) : NULL;

    if (!text)
        return value_fail(&entry->value, error, "%s", cause.message);
    entry->key = arena_copy_bytes(arena, entry->key, strlen(entry->key) - strlen(PACKED_SUFFIX));
    entry->value.text = text;
    entry->value.is_block = false;
    return true;
}

static void keep_entry(struct config *config, struct entries *entries, struct entry *entry)
{
    VECTOR_EACH (kept, &entries->all) {
        if (!string_equal((*kept)->key, entry->key))
            continue;
        if (entry->is_default && !(*kept)->is_default)
            config_changed(config, &entry->value, CONFIGS_MAP " overrides it");
        else
            *kept = entry;
        return;
    }
    *arena_append(&config->arena, &entries->all) = entry;
}

/* The data must be in the config's arena. */
static bool collect(struct config *config, struct entries *entries, const struct value *data,
                    bool is_default, struct error *error)
{
    if (!value_check_object(data, error))
        return false;
    VALUE_EACH (member, data) {
        struct entry *entry = arena_new(&config->arena, struct entry);
        bool is_binary = string_equal(data->key, "binaryData");

        assert(member->key); /* the data is an object */
        *entry = (struct entry){member->key, config->file, *member, is_default, .is_new = true};
        if (member->type == VALUE_NULL)
            entry->value.text = "";
        else if (!yunikorn_string(member, &entry->value.text, error))
            return false;
        if (is_binary && !string_ends_with(member->key, PACKED_SUFFIX))
            config_unsupported(config, member, "a binary entry's key must end in " PACKED_SUFFIX);
        else if (!is_binary || unpack(&config->arena, entry, error))
            keep_entry(config, entries, entry);
        else
            return false;
    }
    return true;
}

/* Applying */

static bool apply_flat_key(struct config *config, const struct entry *entry, const char *queues_key,
                           struct error *error)
{
    const struct flat_key *known = find_flat_key(entry->key);
    const struct value *value = &entry->value;
    millis *timeout = &config->policy->volume_timeout;

    if (string_equal(entry->key, VOLUME_TIMEOUT_KEY) &&
        (!duration_parse(value->text, timeout) || *timeout <= 0))
        return value_fail(value, error, "must be a duration above 0, such as 10m, not \"%.80s\"",
                          value->text);
    if (!known)
        config_unsupported(config, value, "it is no setting, and the queues are in %s", queues_key);
    else if (string_equal(entry->key, VOLUME_TIMEOUT_KEY) ||
             string_equal(entry->key, POLICY_GROUP_KEY) ||
             (known->off && strcasecmp(value->text, known->off) == 0))
        config_kept(config, value);
    else if (known->unsupported)
        config_unsupported(config, value, "%s", known->note);
    else
        config_changed(config, value, "%s", known->note);
    return true;
}

struct queues_reading {
    struct config *config;
    bool found;
};

static bool visit_queues(void *context, const struct value *document, struct error *error)
{
    struct queues_reading *reading = context;

    if (document->type == VALUE_NULL)
        return true;
    reading->found = true;
    return yunikorn_read_queues_document(reading->config, document, error);
}

/* The entry may be NULL, or from an earlier file. */
static bool apply_queues(struct config *config, const struct entry *entry,
                         const struct value *document, struct error *error)
{
    struct queues_reading reading = {.config = config};
    const struct document_visitor visitor = {.visit = visit_queues, .context = &reading};
    const char *file = config->file;

    config->file = entry ? entry->file : file;

    bool good = !entry || config_visit_entry(config, &entry->value, &visitor, error);

    config->file = file;
    if (!good && entry->file != file)
        error_in_file(error, entry->file);
    if (good && !reading.found) {
        yunikorn_use_default_queues(config, document);
        config_changed(config, document,
                       "it has no queues, so each namespace gets one, as in YuniKorn");
    }
    return good;
}

static bool apply(struct config *config, struct entries *entries, const struct value *document,
                  struct error *error)
{
    const struct entry *group = find_entry(entries, POLICY_GROUP_KEY);
    const char *key = arena_format(&config->arena, "%s.yaml", group ? group->value.text : "queues");
    const struct entry *queues = find_entry(entries, key);

    VECTOR_EACH (entry, &entries->all) {
        if ((*entry)->is_new && *entry != queues && !apply_flat_key(config, *entry, key, error))
            return false;
        (*entry)->is_new = false;
    }
    /* So queues from a plain file outlast a map that has none. */
    if (queues == entries->queues && policy_find_profile(config->policy, YUNIKORN_SCHEDULER))
        return true;
    entries->queues = queues;
    return apply_queues(config, queues, document, error);
}

/* The format */

/* Another map may well have an entry such as kubernetes.yaml or log.level. */
static bool has_own_key(const struct value *data)
{
    VALUE_EACH (member, data) {
        const char *key = member->key ? member->key : "";
        bool is_setting =
            string_starts_with(key, "service.") || string_starts_with(key, "admissionController.");

        if ((is_setting && !string_ends_with(key, ".yaml")) ||
            string_equal(key, "queues.yaml" PACKED_SUFFIX))
            return true;
    }
    return false;
}

static bool recognise(const struct value *document)
{
    const struct value *kind = value_get(document, "kind");
    const char *name = value_text_at(document, "metadata.name");

    if (kind && !string_equal(kind->text, "ConfigMap"))
        return false;
    return string_equal(name, CONFIGS_MAP) || string_equal(name, DEFAULTS_MAP) ||
           value_get(document, HELM_KEY) || has_own_key(document) ||
           has_own_key(value_get(document, "data")) ||
           has_own_key(value_get(document, "binaryData"));
}

static bool collect_all(struct config *config, struct entries *entries,
                        const struct value *document, struct error *error)
{
    static const char *const keys[] = {"apiVersion", "kind",      "metadata", "data",
                                       "binaryData", "immutable", NULL};
    const struct value *chart_data = value_get(document, HELM_KEY);
    bool is_default = string_equal(value_text_at(document, "metadata.name"), DEFAULTS_MAP);

    if (chart_data) {
        VALUE_EACH (member, document) {
            if (member != chart_data)
                config_changed(config, member, "it is for the Helm chart alone");
        }
        return collect(config, entries, chart_data, true, error);
    }
    if (has_own_key(document))
        return collect(config, entries, document, false, error);
    return value_check_keys(document, keys, error) &&
           collect(config, entries, value_get(document, "data"), is_default, error) &&
           collect(config, entries, value_get(document, "binaryData"), is_default, error);
}

static bool read_map(struct config *config, const struct value *document, struct error *error)
{
    struct entries *entries = map_get_string(&config->remembered, CONFIGS_MAP);

    if (!entries) {
        entries = arena_new(&config->arena, struct entries);
        map_put_string(&config->remembered, CONFIGS_MAP, entries);
    }
    return collect_all(config, entries, value_copy(&config->arena, document), error) &&
           apply(config, entries, document, error);
}

const struct config_format yunikorn_maps_format = {
    .name = "YuniKorn's Helm values",
    .scheduler_name = YUNIKORN_SCHEDULER,
    .recognise = recognise,
    .read = read_map,
};
