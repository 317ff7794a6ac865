#include "dialect/pod_group.h"

#include "codec/time.h"

static bool is_among(const char *name, const char *const *names)
{
    while (*names && !string_equal(*names, name))
        names++;
    return *names != NULL;
}

const struct gang_rules *pod_group_finish_rules(const struct decoder *decoder, const char *kind,
                                                struct gang_rules *draft)
{
    struct arena *arena = &draft->shared.arena;

    if (decoder->failed)
        draft->problem = arena_atom(arena, arena_format(arena, "berth can't read the %s: %s", kind,
                                                        decoder_fault_without_line(decoder)));
    return gang_rules_intern(draft);
}

struct object *pod_group_decode(const struct pod_group_format *format, const struct value *value,
                                const struct decode_options *options, struct error *error)
{
    struct gang_object *group = object_create(OBJECT_GANG, sizeof(*group));
    struct arena *arena = &group->object.arena;
    const char *phase = value_text_at(value, "status.phase");
    struct decoder decoder;

    decoder_init(&decoder, value, options->manifest, error);
    read_mapping(&decoder, value, NAMES("apiVersion", "kind", "metadata", "spec", "status"));

    bool named = read_metadata(&decoder, value, true, options->default_namespace, &group->object);
    struct gang_rules *draft = gang_rules_draft();

    format->read_spec(&decoder, value_get(value, "spec"), draft);
    arena_slice(arena, &group->parts, 1);
    group->parts.items[0].rules = pod_group_finish_rules(&decoder, "PodGroup", draft);
    if (!named || (decoder.failed && options->manifest)) {
        object_free(&group->object);
        return NULL;
    }
    group->shown = value_copy(arena, value_get(value, "status"));
    group->shown_admitted = is_among(phase, format->admitted_phases);
    group->shown_started = is_among(phase, format->started_phases);
    return &group->object;
}

bool pod_group_shows_phase(const struct gang_object *group, const char *phase)
{
    return string_equal(value_text_at(group->shown, "phase"), phase);
}

struct group_patch group_patch_begin(struct text *out, const struct gang_object *group,
                                     const char *phase, millis now)
{
    struct group_patch patch = {
        .json = {.out = out},
        .shown = group->shown,
        .now = now,
        .changes = !pod_group_shows_phase(group, phase),
    };

    json_begin_object(&patch.json, NULL);
    /* A UID can't change, so the server refuses this patch for a namesake. */
    json_begin_object(&patch.json, "metadata");
    json_string(&patch.json, "uid", group->object.uid);
    json_end_object(&patch.json);
    json_begin_object(&patch.json, "status");
    if (phase)
        json_string(&patch.json, "phase", phase);
    return patch;
}

/* Go's clients leave out a zero, and an empty string. */
static void set_count(struct group_patch *patch, const char *key, int32_t count)
{
    const char *shown = value_text_at(patch->shown, key);

    patch->changes |= (shown ? strtoll(shown, NULL, 10) : 0) != count;
    json_integer(&patch->json, key, count);
}

static bool shows_text(const struct value *object, const char *key, const char *text)
{
    const char *shown = value_text_at(object, key);

    return string_equal(shown ? shown : "", text);
}

void group_patch_counts(struct group_patch *patch, const struct gang_status *status)
{
    set_count(patch, "running", status->running);
    set_count(patch, "succeeded", status->succeeded);
    set_count(patch, "failed", status->failed);
}

/* It is no change by itself, since a CRD that lacks the field would prune it for ever. */
void group_patch_start_time(struct group_patch *patch)
{
    char time[TIME_TEXT_SIZE];

    if (!value_get(patch->shown, "scheduleStartTime"))
        json_string(&patch->json, "scheduleStartTime", time_format(patch->now, time));
}

static void write_condition(struct group_patch *patch, const char *name_key,
                            const struct group_condition *condition, const struct value *shown)
{
    struct json_writer *json = &patch->json;
    const char *truth = condition->is_false ? "False" : "True";
    bool same_truth = shows_text(shown, "status", truth);
    const char *since = same_truth ? value_text_at(shown, "lastTransitionTime") : NULL;
    char time[TIME_TEXT_SIZE];

    patch->changes |= !same_truth || !shows_text(shown, "reason", condition->reason) ||
                      !shows_text(shown, "message", condition->message);
    json_begin_object(json, NULL);
    json_string(json, name_key, condition->name);
    json_string(json, "status", truth);
    json_string(json, "reason", condition->reason);
    json_string(json, "message", condition->message);
    json_string(json, "lastTransitionTime", since ? since : time_format(patch->now, time));
    json_end_object(json);
}

void group_patch_conditions(struct group_patch *patch, const char *name_key,
                            const struct group_condition *condition, const char *const *obsolete)
{
    const struct value *shown = value_get(patch->shown, "conditions");
    const struct value *earlier = find_item(shown, name_key, condition->name);

    /* A merge patch replaces a list whole. */
    json_begin_array(&patch->json, "conditions");
    VALUE_EACH (item, shown) {
        if (item == earlier)
            continue;
        if (is_among(value_text_at(item, name_key), obsolete))
            patch->changes = true;
        else
            json_value(&patch->json, NULL, item);
    }
    if (condition->name)
        write_condition(patch, name_key, condition, earlier);
    json_end_array(&patch->json);
}

bool group_patch_end(struct group_patch *patch)
{
    json_end_object(&patch->json);
    json_end_object(&patch->json);
    return patch->changes;
}
