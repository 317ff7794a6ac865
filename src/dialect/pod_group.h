/* pod_group.h - what the PodGroups of several API groups share: each defines one gang, and has a
 * status with a phase. A decoded group's `shown` is a copy of that status, as a value. */
#pragma once

#include "codec/json_writer.h"
#include "dialect/kubernetes/decoder.h"

struct pod_group_format {
    /* The spec may be NULL. */
    void (*read_spec)(struct decoder *decoder, const struct value *spec, struct gang_rules *draft);
    /* The phases that show each fact. Both lists end with NULL. */
    const char *const *admitted_phases;
    const char *const *started_phases;
};

/* As a kind's decoder. A fault in a group from the API server becomes its `problem`. */
struct object *pod_group_decode(const struct pod_group_format *format, const struct value *value,
                                const struct decode_options *options, struct error *error);
/* Interns the draft. A fault that the decoder has met becomes its `problem`. */
const struct gang_rules *pod_group_finish_rules(const struct decoder *decoder, const char *kind,
                                                struct gang_rules *draft);
bool pod_group_shows_phase(const struct gang_object *group, const char *phase);

static inline int32_t members_in(const struct gang_status *status)
{
    return status->waiting + status->bound + status->succeeded + status->failed;
}

/* A merge patch of a status, which notices whether it would change anything. */
struct group_patch {
    struct json_writer json;
    const struct value *shown;
    millis now;
    bool changes;
};

/* Dialects differ in the key that names a condition. */
struct group_condition {
    const char *name;
    const char *reason;
    const char *message;
    bool is_false;
};

/* The phase is NULL in a status that has none. */
struct group_patch group_patch_begin(struct text *out, const struct gang_object *group,
                                     const char *phase, millis now);
/* Sets running, succeeded and failed. */
void group_patch_counts(struct group_patch *patch, const struct gang_status *status);
/* Sets scheduleStartTime, unless it is set. */
void group_patch_start_time(struct group_patch *patch);
/* Sets the condition, if it has a name, and removes those with the other `obsolete` names. The rest
 * are kept as they are. */
void group_patch_conditions(struct group_patch *patch, const char *name_key,
                            const struct group_condition *condition, const char *const *obsolete);
/* Returns whether the patch changes anything. */
bool group_patch_end(struct group_patch *patch);
