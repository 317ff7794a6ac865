/* config.h - configuration files of any format, merged into one policy.
 *
 * A config starts as berth's defaults, and each document that is read changes it: a later setting
 * wins over an earlier one, and profiles add up. A file holds documents of the formats in
 * config_formats.c, or ConfigMaps (or just their data) that hold them. Errors read
 * "FILE:LINE: field.path: cause"; after one, the config is fit only to be freed.
 */
#pragma once

#include "base/map.h"
#include "codec/document.h"
#include "model/policy.h"

enum setting_fate {
    SETTING_KEPT,        /* berth does what it says */
    SETTING_CHANGED,     /* berth does its job in another way, or has no need of it */
    SETTING_UNSUPPORTED, /* berth doesn't do it; the user is warned */
    SETTING_FATE_COUNT,
};

struct setting {
    enum setting_fate fate;
    const char *file;
    uint32_t line;
    const char *path;  /* "profiles[0].schedulerName" */
    const char *value; /* a scalar's text, or the "name" of a mapping; else NULL */
    const char *note;  /* NULL if there is nothing to add */
};

/* Whether there is a score, or a filter, of this name: engine_has_plugin. */
typedef bool plugin_lookup(const char *name, bool as_score);

struct config {
    struct policy *policy;
    plugin_lookup *has_plugin;
    VECTOR(struct setting) report; /* by file, then by line */

    struct arena arena;    /* holds the report's strings */
    const char *file;      /* the one being read */
    uint32_t string_line;  /* while a document inside a one-line string is read, that line */
    struct map remembered; /* by name, what formats keep in the arena for later documents */
    bool has_profiles;     /* whether configured profiles have replaced the built-in one */
    const struct placement_rule *built_in_rules; /* to tell whether a document has replaced them */
};

/* The policy's scheduler names are "berth" and those that the documents bring. */
struct config *config_create(plugin_lookup *has_plugin);
/* The path "-" is standard input. */
bool config_read_file(struct config *config, const char *path, struct error *error);
/* The name is for errors and the report. */
bool config_read_bytes(struct config *config, const char *name, const char *bytes, size_t length,
                       struct error *error);
bool config_read_document(struct config *config, const char *name, const struct value *document,
                          struct error *error);
/* Whether the document is of a known format, or is a ConfigMap that holds one. It may be faulty. */
bool config_recognises(const struct value *document);
/* Hands the policy to the caller. The report stays. */
struct policy *config_take_policy(struct config *config);
/* Accepts NULL. */
void config_free(struct config *config);

/* "kept", "changed" or "unsupported". */
const char *setting_fate_name(enum setting_fate fate);
/* Appends "FILE:LINE: path (value): FATE: note". */
void setting_describe(const struct setting *setting, struct text *out);

/* For the readers of formats */

/* A format is one of these, and one row in config_formats.c. */
struct config_format {
    const char *name;           /* for messages: "a KubeSchedulerConfiguration" */
    const char *scheduler_name; /* that its users' pods carry; NULL if there is no one name */
    /* The document is a mapping. Say yes to a faulty one too, so that `read` can name the fault. */
    bool (*recognise)(const struct value *document);
    /* Changes config->policy, and reports every setting. Fails through value_fail. The document
     * lasts only for the call. */
    bool (*read)(struct config *config, const struct value *document, struct error *error);
};

/* The first to recognise a document reads it. */
extern const struct config_format *const config_formats[];
extern const size_t config_format_count;

/* Visits each YAML document in the text of a ConfigMap's entry, with the lines of the file. */
bool config_visit_entry(struct config *config, const struct value *entry,
                        const struct document_visitor *visitor, struct error *error);

/* A profile with nothing but its name, to be filled in from the policy's arena, and valid until the
 * next is added. It takes the place of an earlier one of that name, which is reported at `source`.
 * The first profile ever added is the default. */
struct profile *config_add_profile(struct config *config, const char *name,
                                   const struct value *source);

/* Makes the profile the one for pods with the scheduler name at `source`, and berth their
 * scheduler. The name default-scheduler is reported, and is not answered to. */
void config_claim_scheduler_name(struct config *config, struct profile *profile, const char *name,
                                 const struct value *source);

/* Each lists one setting in the report. A NULL value, as of an absent key, lists nothing. A note is
 * a clause with no capital and no full stop, which says what berth does instead. */
void config_kept(struct config *config, const struct value *value);
void config_changed(struct config *config, const struct value *value, const char *note, ...)
    PRINTF_LIKE(3);
void config_unsupported(struct config *config, const struct value *value, const char *note, ...)
    PRINTF_LIKE(3);
