#include "instance.h"

#include "checks.h"
#include "mishaps.h"
#include "trace.h"

static struct step_limits roll_limits(struct history *history)
{
    struct step_limits limits = {.binds = 64, .reports = 1000, .attempts = 256};

    if (history->climate.tight_limits) {
        limits.binds = (size_t)roll(history, 1, 4);
        limits.reports = (size_t)roll(history, 1, 8);
        limits.attempts = (size_t)roll(history, 1, 6);
    }
    return limits;
}

struct instance *instance_start(struct history *history, bool leads)
{
    struct instance *instance = xcalloc(1, sizeof(*instance));
    struct error error;

    instance->engine = engine_create(policy_of_configuration(&history->configuration), &error);
    if (!instance->engine)
        history_fail(history, "%s", error.message);
    instance->leads = leads;
    instance->step_due = NEVER;
    instance->limits = roll_limits(history);
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        instance->watches[kind].lag = roll_delay(history, history->climate.longest_lag);
        watch_relist(history, instance, kind);
    }
    return instance;
}

void instance_destroy(struct instance *instance)
{
    if (!instance)
        return;
    engine_destroy(instance->engine);
    for (size_t kind = 0; kind < RECORD_KINDS; kind++)
        vector_free(&instance->watches[kind].listed);
    snapshot_free(&instance->told);
    vector_free(&instance->dealings);
    effects_free(&instance->effects);
    free(instance);
}

void instance_promote(struct history *history, struct instance *instance)
{
    instance->leads = true;
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        EACH_EXISTING (record, &instance->told, kind)
            trace_record(history, "  knows", record);
    }
    instance_wake(history, instance);
}

void instance_demote(struct history *history, struct instance *instance)
{
    engine_reset(instance->engine);
    snapshot_free(&instance->told);
    instance->dealings.count = 0;
    instance->leads = instance->has_news = false;
    instance->step_due = NEVER;
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++)
        watch_relist(history, instance, kind);
}

void instance_reload(struct history *history, struct instance *instance)
{
    struct error error;

    if (!engine_set_policy(instance->engine, policy_of_configuration(&history->configuration),
                           &error))
        history_fail(history, "%s", error.message);
    instance_wake(history, instance);
}

void instance_wake(struct history *history, struct instance *instance)
{
    if (!instance->leads || instance->has_news)
        return;

    millis due = history->now + (chance(history, 10) ? roll_delay(history, SECONDS(1)) : 0);

    instance->has_news = true;
    instance->step_due = MIN(instance->step_due, due);
}

void instance_apply(struct history *history, struct instance *instance, struct event event)
{
    engine_apply(instance->engine, &event, history->now);
    if (!instance->leads && chance(history, 10))
        engine_tidy(instance->engine, history->now);
    instance_wake(history, instance);
}

struct dealings *dealings_with(struct instance *instance, int pod)
{
    while (instance->dealings.count <= (size_t)pod)
        vector_push(&instance->dealings, (struct dealings){.sent_to = NONE, .nominated = NONE});
    return &instance->dealings.items[pod];
}

bool instance_is_listing(const struct instance *instance)
{
    for (size_t kind = 0; kind < RECORD_KINDS; kind++) {
        if (instance->watches[kind].listing)
            return true;
    }
    return false;
}

/* Effects */

static void note_incident(struct history *history, struct instance *instance,
                          const struct incident *incident)
{
    struct dealings *dealings = dealings_with(instance, number_in_name(incident->pod_uid));

    if (incident->kind == INCIDENT_RESERVED) {
        dealings->reserved_nodes |= 1U << number_in_name(incident->node);
        history->outcome.feats[FEAT_RESERVATION]++;
    } else if (incident->kind == INCIDENT_UNRESERVED) {
        dealings->reserved_nodes = 0;
        instance->last_unreserved = history->now;
    }
}

static void note_pod_effect(struct history *history, struct instance *instance,
                            const struct effect *effect)
{
    int pod = number_in_name(effect->pod->object.uid);
    int node = number_in_name(effect->node);
    struct dealings *dealings = dealings_with(instance, pod);
    int64_t parts[] = {history->now, effect->type, pod, node, effect->reason};

    for (size_t i = 0; i < ARRAY_LEN(parts); i++)
        history->outcome.digest =
            random_next(&(struct random){history->outcome.digest + (uint64_t)parts[i]});
    if (effect->type == EFFECT_BIND) {
        dealings->sent_to = node;
        dealings->explained = false;
        dealings->nominated = NONE;
    } else if (effect->type == EFFECT_EVICT) {
        dealings->evicting = true;
    } else if (effect->type == EFFECT_WAITING) {
        dealings->explained = true;
        dealings->reason = effect->reason;
        dealings->nominated = node;
    }
}

void instance_step(struct history *history, struct instance *instance)
{
    struct step_limits limits = instance->limits;
    struct effects *effects = &instance->effects;
    bool delicate = false;

    limits.binds -= MIN(writes_in_flight(&history->writes), limits.binds);
    trace(history, "  steps");
    history->outcome.feats[FEAT_STEP]++;

    bool again = engine_step(instance->engine, history->now, limits, effects);

    VECTOR_EACH (effect, &effects->list) {
        trace_effect(history, effect);
        check_effect(history, effect);
        if (effect->pod)
            note_pod_effect(history, instance, effect);
        else if (effect->incident)
            note_incident(history, instance, effect->incident);
        check_eviction_plan(history, effect);
        writes_submit(history, effect);
        delicate |= effect->type == EFFECT_EVICT || effect->mark;
    }
    if (delicate)
        invite_a_mishap(history);
    instance->has_news = again || effects->list.count >= limits.reports;
    instance->step_due = instance->has_news ? history->now : engine_next_wake(instance->engine);
    if (!instance->has_news && instance->step_due <= history->now)
        history_fail(history, "a timer is due already, but no further step is asked for");
    effects_clear(effects);
    check_books(history, instance);
}
