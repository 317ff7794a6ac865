/* Finds the documents in a file, and merges them. The report is in config_report.c. */
#include "dialect/config.h"

#include "codec/document.h"
#include "codec/yaml.h"

struct reading {
    struct config *config;
    size_t documents;     /* that some format has read */
    size_t first_setting; /* in the report */
};

struct config *config_create(plugin_lookup *has_plugin)
{
    struct config *config = xcalloc(1, sizeof(*config));

    config->has_plugin = has_plugin;
    config->policy = policy_create_default();
    config->built_in_rules = config->policy->queues.rules.items;
    atoms_add(&config->policy->scheduler_names, &config->policy->arena, "berth");
    return config;
}

struct policy *config_take_policy(struct config *config)
{
    struct policy *policy = config->policy;

    config->policy = NULL;
    return policy;
}

void config_free(struct config *config)
{
    if (!config)
        return;
    policy_free(config->policy);
    vector_free(&config->report);
    map_free(&config->remembered);
    arena_free(&config->arena);
    free(config);
}

/* Merging */

struct profile *config_add_profile(struct config *config, const char *name,
                                   const struct value *source)
{
    struct policy *policy = config->policy;

    if (!config->has_profiles)
        policy->profiles.count = 0;
    config->has_profiles = true;

    struct profile *profile = policy_find_profile(policy, name);

    if (profile)
        config_changed(config, source, "it replaces the earlier profile %s", name);
    else
        profile = arena_append(&policy->arena, &policy->profiles);
    *profile = (struct profile){.name = arena_atom(&policy->arena, name)};
    return profile;
}

void config_claim_scheduler_name(struct config *config, struct profile *profile, const char *name,
                                 const struct value *source)
{
    struct policy *policy = config->policy;

    atoms_add(&profile->scheduler_names, &policy->arena, name);
    if (!string_equal(name, "default-scheduler"))
        atoms_add(&policy->scheduler_names, &policy->arena, name);
    if (atoms_contain(&policy->scheduler_names, atom_find(name)))
        config_kept(config, source);
    else
        config_changed(config, source, "berth run answers to it only with --scheduler-name %s",
                       name);
}

/* Documents */

static const struct config_format *find_format(const struct value *document)
{
    for (size_t i = 0; i < config_format_count && document->type == VALUE_OBJECT; i++) {
        const struct config_format *format = config_formats[i];

        if (format->recognise(document))
            return format;
    }
    return NULL;
}

static bool read_known_document(void *context, const struct value *document, struct error *error)
{
    struct reading *reading = context;
    struct policy *policy = reading->config->policy;
    const struct config_format *format = find_format(document);

    if (!format)
        return true;
    reading->documents++;
    if (format->scheduler_name)
        atoms_add(&policy->scheduler_names, &policy->arena, format->scheduler_name);
    return format->read(reading->config, document, error);
}

static bool fail_unknown(const struct value *value, const char *what, struct error *error)
{
    struct text formats = {0};

    for (size_t i = 0; i < config_format_count; i++)
        text_format(&formats, "%s, ", config_formats[i]->name);
    value_fail(value, error, "%s; berth reads %sor a ConfigMap that holds one", what,
               text_string(&formats));
    text_free(&formats);
    return false;
}

/* A ConfigMap's one-line entries need not be YAML. A longer one that doesn't parse is an error,
 * since it may be the configuration. */
static bool may_hold_document(const struct value *entry)
{
    return entry->type == VALUE_STRING &&
           (strchr(entry->text, '\n') ||
            (string_starts_with(entry->text, "{") && string_ends_with(entry->text, "}")));
}

static bool note_if_known(void *found, const struct value *document, struct error *error)
{
    (void)error;
    *(bool *)found |= find_format(document) != NULL;
    return true;
}

bool config_recognises(const struct value *document)
{
    bool found = find_format(document) != NULL;
    const struct document_visitor visitor = {.visit = note_if_known, .context = &found};
    struct error ignored;

    if (!string_equal(value_text_at(document, "kind"), "ConfigMap"))
        return found;
    VALUE_EACH (entry, value_get(document, "data")) {
        if (!found && may_hold_document(entry))
            yaml_read(entry->text, strlen(entry->text), 1, &visitor, &ignored);
    }
    return found;
}

bool config_visit_entry(struct config *config, const struct value *entry,
                        const struct document_visitor *visitor, struct error *error)
{
    uint32_t first_line = entry->is_block ? entry->line + 1 : 1;

    config->string_line = entry->is_block ? 0 : entry->line;

    bool ok = yaml_read(entry->text, strlen(entry->text), first_line, visitor, error);

    config->string_line = 0;
    return ok || (!entry->is_block && value_fail(entry, error, "at its line %s", error->message));
}

static bool read_data(struct reading *reading, const struct value *data, struct error *error)
{
    const struct document_visitor visitor = {.visit = read_known_document, .context = reading};

    if (!value_check_object(data, error))
        return false;
    VALUE_EACH (entry, data) {
        size_t before = reading->documents;

        if (may_hold_document(entry) &&
            !config_visit_entry(reading->config, entry, &visitor, error))
            return false;
        if (reading->documents == before)
            config_unsupported(reading->config, entry, "it is no configuration that berth knows");
    }
    return true;
}

static bool read_document(void *context, const struct value *document, struct error *error)
{
    struct reading *reading = context;
    const struct value *data = value_get(document, "data");
    const struct value *kind = value_get(document, "kind");
    bool is_map = kind ? string_equal(kind->text, "ConfigMap") : data && !data->text;
    size_t before = reading->documents;

    if (find_format(document))
        return read_known_document(reading, document, error);
    if (kind && !is_map)
        return fail_unknown(kind, "this kind is not configuration", error);
    if (document->type == VALUE_OBJECT && !read_data(reading, is_map ? data : document, error))
        return false;
    VALUE_EACH (entry, value_get(document, "binaryData"))
        config_unsupported(reading->config, entry, "berth reads only a ConfigMap's data");
    return reading->documents > before ||
           fail_unknown(document,
                        is_map ? "the ConfigMap holds no configuration that berth knows"
                               : "this is no configuration that berth knows",
                        error);
}

/* Files */

static void sort_by_line(struct setting *settings, size_t count)
{
    /* An insertion sort, which keeps the order within a line. */
    for (size_t i = 1; i < count; i++) {
        struct setting moved = settings[i];
        size_t at = i;

        for (; at && settings[at - 1].file == moved.file && settings[at - 1].line > moved.line;
             at--)
            settings[at] = settings[at - 1];
        settings[at] = moved;
    }
}

static struct reading begin_input(struct config *config, const char *name)
{
    config->file = arena_copy(&config->arena, string_equal(name, "-") ? "<stdin>" : name);
    return (struct reading){.config = config, .first_setting = config->report.count};
}

static bool end_input(const struct reading *reading, struct error *error)
{
    struct config *config = reading->config;
    size_t first = reading->first_setting;

    /* Most likely it was cut short, and the defaults would be a surprise. */
    if (!reading->documents)
        return error_set(error, "%s: the configuration is empty", config->file);
    if (config->report.count > first)
        sort_by_line(config->report.items + first, config->report.count - first);
    return true;
}

bool config_read_file(struct config *config, const char *path, struct error *error)
{
    struct reading reading = begin_input(config, path);
    const struct document_visitor visitor = {read_document, &reading, .split_lists = true};

    return document_read_file(path, &visitor, error) && end_input(&reading, error);
}

bool config_read_bytes(struct config *config, const char *name, const char *bytes, size_t length,
                       struct error *error)
{
    struct reading reading = begin_input(config, name);
    const struct document_visitor visitor = {read_document, &reading, .split_lists = true};

    return document_read_bytes(name, bytes, length, &visitor, error) && end_input(&reading, error);
}

bool config_read_document(struct config *config, const char *name, const struct value *document,
                          struct error *error)
{
    struct reading reading = begin_input(config, name);

    if (!read_document(&reading, document, error))
        return error_in_file(error, name);
    return end_input(&reading, error);
}
