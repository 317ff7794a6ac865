/* Whether pods may be evicted to make room for others. */
#include "dialect/berth/sections.h"

static void read_preemption(struct decoder *decoder, struct config *config,
                            const struct value *value)
{
    const struct value *enabled = value_get(value, "enabled");

    keep_each(config, read_mapping(decoder, value, NAMES("enabled")));
    if (enabled)
        config->policy->preemption.enabled = read_bool(decoder, enabled);
}

static void write_preemption(const struct policy *policy, struct arena *arena,
                             struct value *document, const char *key)
{
    struct value *section = value_add_object(arena, document, key);

    value_add_bool(arena, section, "enabled", policy->preemption.enabled);
}

const struct section preemption_section = {"preemption", read_preemption, write_preemption};
