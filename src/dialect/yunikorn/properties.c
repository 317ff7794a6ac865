/* A queue's properties. As in YuniKorn, a bad value leaves the default, but here with a warning. */
#include <strings.h>

#include "codec/time.h"
#include "dialect/yunikorn/queues.h"
#include "dialect/yunikorn/scalars.h"

static bool is_word(const char *text, const char *word)
{
    return strcasecmp(text, word) == 0;
}

static bool set_job_order(const char *text, struct queue_settings *settings)
{
    settings->job_order = is_word(text, "fair") ? JOBS_FAIR : JOBS_FIRST_COME;
    return is_word(text, "fair") || is_word(text, "fifo") || is_word(text, "stateaware");
}

static bool set_priority_order(const char *text, struct queue_settings *settings)
{
    settings->share_before_priority = is_word(text, "disabled");
    return settings->share_before_priority || is_word(text, "enabled");
}

static bool set_priority_policy(const char *text, struct queue_settings *settings)
{
    settings->priority_fence = is_word(text, "fence");
    return settings->priority_fence || is_word(text, "default");
}

static bool set_priority_offset(const char *text, struct queue_settings *settings)
{
    int64_t offset;

    if (!parse_whole_number(text, &offset) || offset < INT32_MIN || offset > INT32_MAX)
        return false;
    settings->priority_offset = (int32_t)offset;
    return true;
}

static bool set_preemption_policy(const char *text, struct queue_settings *settings)
{
    settings->preemption_fence = is_word(text, "fence");
    settings->unreclaimable = is_word(text, "disabled");
    return settings->preemption_fence || settings->unreclaimable || is_word(text, "default");
}

static bool set_preemption_delay(const char *text, struct queue_settings *settings)
{
    millis delay;

    if (!duration_parse(text, &delay) || delay <= 0)
        return false;
    settings->preemption_delay = delay;
    return true;
}

static const struct property {
    const char *key;
    bool (*set)(const char *text, struct queue_settings *settings);
    const char *values;
    bool inherited;
} properties[] = {
    {"application.sort.policy", set_job_order, "fifo or fair", true},
    {"application.sort.priority", set_priority_order, "enabled or disabled", true},
    {"priority.policy", set_priority_policy, "default or fence", false},
    {"priority.offset", set_priority_offset, "a whole number of 32 bits", false},
    {"preemption.policy", set_preemption_policy, "default, fence or disabled", true},
    {"preemption.delay", set_preemption_delay, "a duration above 0, such as 30s", true},
};

static void report_other(struct config *config, const struct value *entry)
{
    if (string_starts_with(entry->key, "application.unschedasks.backoff"))
        config_changed(config, entry, "a pod is tried again only when something could help it");
    else if (string_equal(entry->key, "quota.preemption.delay"))
        config_unsupported(config, entry, "a queue above its maximum drains, and loses no pods");
    else
        config_unsupported(config, entry, "it is no property that berth knows");
}

static bool read_own(struct config *config, const struct value *entry,
                     struct queue_settings *settings, struct error *error)
{
    const char *text = "";

    if (entry->type != VALUE_NULL && !yunikorn_string(entry, &text, error))
        return false;
    for (size_t i = 0; i < ARRAY_LEN(properties); i++) {
        if (!string_equal(entry->key, properties[i].key))
            continue;
        if (properties[i].set(text, settings))
            config_kept(config, entry);
        else
            config_unsupported(config, entry, "it must be %s, so the default holds",
                               properties[i].values);
        return true;
    }
    report_other(config, entry);
    return true;
}

static void inherit(struct queue_draft *queue, const struct property *property)
{
    for (const struct queue_draft *holder = queue; holder; holder = holder->parent) {
        const struct value *entry = value_get(holder->properties, property->key);

        if (!entry)
            continue;
        if (holder != queue)
            property->set(entry->text, &queue->spec.settings);
        return;
    }
}

bool yunikorn_read_properties(struct config *config, struct queue_draft *queue, struct error *error)
{
    struct queue_settings *settings = &queue->spec.settings;

    if (!value_check_object(queue->properties, error))
        return false;
    for (size_t i = 0; i < ARRAY_LEN(properties); i++) {
        if (properties[i].inherited)
            inherit(queue, &properties[i]);
    }
    settings->preemption_fence = false; /* of that policy, only "disabled" is inherited */
    VALUE_EACH (entry, queue->properties) {
        if (!read_own(config, entry, settings, error))
            return false;
    }
    if (queue->spec.is_parent) {
        settings->job_order = JOBS_FAIR;
        /* Only leaves have these, so that one can take back what it inherits. */
        settings->unreclaimable = false;
        settings->preemption_delay = 0;
    }
    return true;
}
