/* Which pods may be evicted to make room for others, and when. */
#include "dialect/berth/sections.h"

static const struct switch_key switches[] = {
    {"enabled", offsetof(struct preemption_policy, enabled)},
    {"byPriority", offsetof(struct preemption_policy, by_priority)},
    {"withinQueue", offsetof(struct preemption_policy, within_queue)},
    {"reclaim", offsetof(struct preemption_policy, reclaim)},
    {"reclaimByWeight", offsetof(struct preemption_policy, reclaim_by_weight)},
    {"reclaimSparesHigher", offsetof(struct preemption_policy, reclaim_spares_higher)},
    {"needsConsent", offsetof(struct preemption_policy, needs_consent)},
    {"strictBudgets", offsetof(struct preemption_policy, strict_budgets)},
    {"foreignVictims", offsetof(struct preemption_policy, foreign_victims)},
    {"spareSystem", offsetof(struct preemption_policy, spare_system)},
    {0},
};

static void read_preemption(struct decoder *decoder, struct config *config,
                            const struct value *value)
{
    struct preemption_policy *preemption = &config->policy->preemption;

    keep_each(config, read_switches(decoder, value, switches, NAMES("delay", "minimumRunTime"),
                                    preemption));
    preemption->delay = read_duration(decoder, value_get(value, "delay"), preemption->delay);
    preemption->minimum_run_time =
        read_duration(decoder, value_get(value, "minimumRunTime"), preemption->minimum_run_time);
}

static void write_preemption(const struct policy *policy, struct arena *arena,
                             struct value *document, const char *key)
{
    struct value *section = value_add_object(arena, document, key);

    write_switches(arena, section, switches, &policy->preemption);
    write_duration(arena, section, "delay", policy->preemption.delay);
    write_duration(arena, section, "minimumRunTime", policy->preemption.minimum_run_time);
}

const struct section preemption_section = {"preemption", read_preemption, write_preemption};
