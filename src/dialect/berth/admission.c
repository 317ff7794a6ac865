/* When a gang is told that its pods may be made, and how long a job may wait. */
#include "dialect/berth/sections.h"

static const struct switch_key switches[] = {
    {"admitAll", offsetof(struct queue_policy, admission.admit_all)},
    {"checkResourceQuotas", offsetof(struct queue_policy, admission.check_resource_quotas)},
    {"honorWaitLimits", offsetof(struct queue_policy, honour_wait_limits)},
    {0},
};

static void read_admission(struct decoder *decoder, struct config *config,
                           const struct value *value)
{
    struct queue_policy *queues = &config->policy->queues;
    int32_t *percent = &queues->admission.overcommit_percent;

    keep_each(config, read_switches(decoder, value, switches,
                                    NAMES("overcommitPercent", "waitLimit"), queues));
    *percent = read_int32(decoder, value_get(value, "overcommitPercent"), 0, INT32_MAX, *percent);
    queues->wait_limit = read_duration(decoder, value_get(value, "waitLimit"), queues->wait_limit);
}

static void write_admission(const struct policy *policy, struct arena *arena,
                            struct value *document, const char *key)
{
    const struct queue_policy *queues = &policy->queues;
    struct value *section = value_add_object(arena, document, key);

    write_switches(arena, section, switches, queues);
    value_add_integer(arena, section, "overcommitPercent", queues->admission.overcommit_percent);
    write_duration(arena, section, "waitLimit", queues->wait_limit);
}

const struct section admission_section = {"admission", read_admission, write_admission};
