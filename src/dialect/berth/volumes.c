/* How long a pod holds its node while its volumes are bound. */
#include "codec/time.h"
#include "dialect/berth/sections.h"

static void read_volumes(struct decoder *decoder, struct config *config, const struct value *value)
{
    millis *timeout = &config->policy->volume_timeout;

    keep_each(config, read_mapping(decoder, value, NAMES("bindTimeout")));
    *timeout = read_duration(decoder, value_get(value, "bindTimeout"), *timeout);
}

static void write_volumes(const struct policy *policy, struct arena *arena, struct value *document,
                          const char *key)
{
    char buffer[TIME_TEXT_SIZE];

    value_add_string(arena, value_add_object(arena, document, key), "bindTimeout",
                     duration_format(policy->volume_timeout, buffer));
}

const struct section volumes_section = {"volumes", read_volumes, write_volumes};
