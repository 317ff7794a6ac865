/* What becomes of gangs that are not whole, and how waiting units reserve room. */
#include "dialect/berth/sections.h"

static void read_gangs(struct decoder *decoder, struct config *config, const struct value *value)
{
    struct gang_policy *gangs = &config->policy->gangs;
    const struct value *release_broken = value_get(value, "releaseBroken");

    keep_each(config, read_mapping(decoder, value, NAMES("releaseAfter", "releaseBroken")));
    gangs->release_after =
        read_duration(decoder, value_get(value, "releaseAfter"), gangs->release_after);
    if (release_broken)
        gangs->release_broken = read_bool(decoder, release_broken);
}

static void write_gangs(const struct policy *policy, struct arena *arena, struct value *document,
                        const char *key)
{
    struct value *section = value_add_object(arena, document, key);

    write_duration(arena, section, "releaseAfter", policy->gangs.release_after);
    value_add_bool(arena, section, "releaseBroken", policy->gangs.release_broken);
}

static void read_reservation(struct decoder *decoder, struct config *config,
                             const struct value *value)
{
    struct reservation_policy *reservation = &config->policy->reservation;
    const struct value *enabled = value_get(value, "enabled");

    keep_each(config,
              read_mapping(decoder, value, NAMES("enabled", "delay", "maxPercent", "expiry")));
    if (enabled)
        reservation->enabled = read_bool(decoder, enabled);
    reservation->delay = read_duration(decoder, value_get(value, "delay"), reservation->delay);
    reservation->max_percent =
        read_int32(decoder, value_get(value, "maxPercent"), 0, 100, reservation->max_percent);
    reservation->expiry = read_duration(decoder, value_get(value, "expiry"), reservation->expiry);
    if (!reservation->expiry)
        value_fail(value_get(value, "expiry"), decoder_fault(decoder), "must be more than 0s");
}

static void write_reservation(const struct policy *policy, struct arena *arena,
                              struct value *document, const char *key)
{
    struct value *section = value_add_object(arena, document, key);

    value_add_bool(arena, section, "enabled", policy->reservation.enabled);
    write_duration(arena, section, "delay", policy->reservation.delay);
    value_add_integer(arena, section, "maxPercent", policy->reservation.max_percent);
    write_duration(arena, section, "expiry", policy->reservation.expiry);
}

const struct section gangs_section = {"gangs", read_gangs, write_gangs};
const struct section reservation_section = {"reservation", read_reservation, write_reservation};
