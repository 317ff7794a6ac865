/* What the readers of plugins.h share. */
#include <inttypes.h>

#include "dialect/comma_list.h"
#include "dialect/kubernetes/profile_parts.h"
#include "dialect/volcano/plugins.h"

void volcano_report_unknown(struct config *config, const struct value *value)
{
    config_unsupported(config, value, "berth doesn't know this key, and passes over it");
}

bool volcano_check_keys(const struct tier_entry *entry, const struct value *object,
                        const char *const *known)
{
    if (!value_check_object(object, entry->error))
        return false;
    VALUE_EACH (member, object) {
        if (!string_listed(member->key, known))
            volcano_report_unknown(entry->config, member);
    }
    return true;
}

bool volcano_read_switch(const struct tier_entry *entry, const struct value *value, bool *out)
{
    config_kept(entry->config, value);
    return value_as_bool(value, out, entry->error);
}

bool volcano_read_weight(const struct tier_entry *entry, const struct value *value, int64_t *out)
{
    config_kept(entry->config, value);
    return value_as_integer(value, 0, MAX_WEIGHT, out, entry->error);
}

bool volcano_read_weight_from(const struct tier_entry *entry, const struct value *value,
                              int64_t lowest, int64_t *out)
{
    int64_t weight = *out;

    if (!value_as_integer(value, INT64_MIN, MAX_WEIGHT, &weight, entry->error))
        return false;
    if (weight < lowest) {
        config_changed(entry->config, value, "it counts as %" PRId64 ", as in Volcano", *out);
    } else {
        config_kept(entry->config, value);
        *out = weight;
    }
    return true;
}

bool volcano_read_names(const struct tier_entry *entry, const struct value *value,
                        struct atoms *out)
{
    const char *rest = "";
    struct text name = {0};
    struct decoder decoder;

    if (!value_as_string(value, &rest, entry->error))
        return false;
    decoder_init(&decoder, NULL, true, entry->error);
    while (!decoder.failed && comma_list_next(&rest, &name)) {
        check_resource_name(&decoder, value, text_string(&name));
        atoms_add(out, entry->arena, text_string(&name));
        if (out->count > MAX_SCORED_RESOURCES)
            value_fail(value, decoder_fault(&decoder), "may name at most %d resources",
                       MAX_SCORED_RESOURCES);
    }
    text_free(&name);
    config_kept(entry->config, value);
    return !decoder.failed;
}

bool volcano_add_resource(const struct tier_entry *entry, const struct value *source,
                          struct score_setting *score, struct resource_weight resource)
{
    struct decoder decoder;

    decoder_init(&decoder, NULL, true, entry->error);
    if (resource.weight)
        add_scored_resource(&decoder, entry->arena, source, resource, score);
    return !decoder.failed;
}

void volcano_add_score(const struct tier_entry *entry, const char *plugin,
                       struct score_setting score)
{
    if (!entry->scores || !score.weight)
        return;
    score.plugin = arena_atom(entry->arena, plugin);
    *arena_append(entry->arena, &entry->profile->scores) = score;
}
