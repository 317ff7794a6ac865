#include "trace.h"

#include <stdio.h>

const char *const record_kind_names[RECORD_KINDS] = {"pod", "node", "group", "queue", "budget"};
const char *const resource_names[RESOURCE_KINDS] = {"cpu", "gpu", "pods"};

static double seconds_in(millis time)
{
    return (double)(time - HISTORY_EPOCH) / SECONDS(1);
}

void trace(const struct history *history, const char *format, ...)
{
    va_list arguments;

    if (!history->traced)
        return;
    printf("%8.3f  ", seconds_in(history->now));
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

void history_fail(const struct history *history, const char *format, ...)
{
    va_list arguments;

    fprintf(stderr, "at %.3f s, after %d steps: ", seconds_in(history->now),
            (int)history->outcome.feats[FEAT_STEP]);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    abort();
}

/* Parts of lines */

/* Appends ", " and the words, if the condition holds. */
PRINTF_LIKE(3) static void mention(struct text *line, bool condition, const char *format, ...)
{
    va_list arguments;

    if (!condition)
        return;
    text_append(line, ", ");
    va_start(arguments, format);
    text_vformat(line, format, arguments);
    va_end(arguments);
}

static void mention_period(struct text *line, const char *what, millis period)
{
    mention(line, period > 0, "%s %d s", what, (int)(period / SECONDS(1)));
}

static void mention_amounts(struct text *line, const char *what, struct amounts amounts)
{
    for (enum resource kind = 0; kind < PODS; kind++)
        mention(line, amounts.of[kind] > 0, "%s%d %s", what, amounts.of[kind],
                resource_names[kind]);
}

static void finish(const struct history *history, struct text *line)
{
    trace(history, "%s", text_string(line));
    text_free(line);
}

/* Objects */

static void describe_pod(struct text *line, const struct pod_state *pod)
{
    static const char *const phases[] = {"pending", "running", "succeeded", "failed"};

    mention(line, true, "w%d-%d", pod->workload, pod->slot);
    mention_amounts(line, "", pod->request);
    mention(line, pod->node != NONE, "on n%d", pod->node);
    mention(line, pod->nominated != NONE, "nominated to n%d", pod->nominated);
    mention(line, pod->phase != POD_PENDING, "%s", phases[pod->phase]);
    mention(line, pod->gated, "gated");
    mention(line, pod->deletion_due != 0, "terminating");
}

static void describe_node(struct text *line, const struct node_state *node)
{
    mention_amounts(line, "", node->allocatable);
    mention(line, true, "%d pods", node->allocatable.of[PODS]);
    mention(line, node->rack != NONE, "rack r%d", node->rack);
    mention(line, node->cordoned, "cordoned");
}

static void describe_queue(struct text *line, const struct queue_facts *queue)
{
    mention(line, true, "weight %d", queue->weight);
    mention_amounts(line, "guaranteed ", queue->guaranteed);
    mention_amounts(line, "at most ", queue->maximum);
    mention_amounts(line, "each user ", queue->user_maximum);
    mention(line, queue->max_jobs > 0, "at most %d jobs", queue->max_jobs);
    mention(line, queue->closed, "closed");
    mention(line, queue->fair, "fair");
}

static void describe_group(struct text *line, const struct group_state *group)
{
    mention(line, true, "minimum %d", group->minimum);
    mention(line, group->admitted, "admitted");
    mention(line, group->started, "started");
}

void trace_record(const struct history *history, const char *prefix, const struct record *record)
{
    static const char letters[RECORD_KINDS] = {'p', 'n', 'w', 'q', 'c'};
    struct text line = {0};

    if (!history->traced)
        return;
    text_format(&line, "%s: %s ", prefix, record_kind_names[record->kind]);
    if (record->kind == QUEUE_RECORD)
        text_append(&line, queue_paths[QUEUE_C]);
    else
        text_format(&line, "%c%d", letters[record->kind], record->number);
    if (!record->exists)
        text_append(&line, " is gone");
    else if (record->kind == POD_RECORD)
        describe_pod(&line, &record->pod);
    else if (record->kind == NODE_RECORD)
        describe_node(&line, &record->node);
    else if (record->kind == GROUP_RECORD)
        describe_group(&line, &record->group);
    else if (record->kind == QUEUE_RECORD)
        describe_queue(&line, &record->queue);
    else
        mention(&line, true, "allows %d", record->disruptions_allowed);
    finish(history, &line);
}

void trace_workload(const struct history *history, int number)
{
    static const char *const kinds[WORKLOAD_KINDS] = {"lone pods", "foreign pods", "a plain gang",
                                                      "a gang with a group", "a declared gang"};
    const struct workload *workload = &history->workloads[number];
    struct text line = {0};

    if (!history->traced)
        return;
    text_format(&line, "workload w%d: %s, size %d", number, kinds[workload->kind], workload->size);
    mention(&line, workload->minimum > 0, "minimum %d", workload->minimum);
    mention_amounts(&line, "leader ", workload->requests[LEADER]);
    mention_amounts(&line, "worker ", workload->requests[WORKER]);
    mention(&line, true, "%s, user u%d, priority %d, colour c%d", queue_paths[workload->queue],
            workload->user, workload->priority, workload->colour);
    mention(&line, workload->shuns != NONE, "shuns c%d by %s", workload->shuns,
            workload->shuns_rack ? "rack" : "node");
    mention(&line, workload->only_rack != NONE, "only in r%d", workload->only_rack);
    mention(&line, workload->racks == ONE_RACK_REQUIRED, "requires one rack");
    mention(&line, workload->racks == ONE_RACK_PREFERRED, "prefers one rack");
    mention(&line, workload->needs_leader, "needs its leader");
    mention(&line, workload->leader_drives, "has a driver");
    mention(&line, workload->needs_admission, "needs admission");
    mention_period(&line, workload->fails_on_timeout ? "fails after" : "dissolves after",
                   workload->timeout);
    mention_period(&line, "runs for", workload->run_limit);
    mention_period(&line, "keeps room for", workload->keep_room_for);
    mention(&line, workload->never_preempts, "never preempts");
    mention(&line, workload->consent == CONSENT_RELUCTANT, "is a reluctant victim");
    mention(&line, workload->consent == CONSENT_REFUSED, "is no victim");
    finish(history, &line);
}

/* The configuration */

static void describe_preemption(struct text *line, const struct preemption_policy *policy)
{
    mention(line, policy->by_priority, "preempts by priority");
    mention(line, policy->within_queue, "only within a queue");
    mention(line, policy->reclaim, "reclaims%s%s", policy->reclaim_by_weight ? " by weight" : "",
            policy->reclaim_spares_higher ? " but spares higher priorities" : "");
    mention_period(line, "evicts after", policy->delay);
    mention_period(line, "lets pods run for", policy->minimum_run_time);
    mention(line, policy->strict_budgets, "strict budgets");
    mention(line, policy->foreign_victims, "foreign victims");
}

void trace_configuration(const struct history *history)
{
    const struct configuration *configuration = &history->configuration;
    const struct reservation_policy *reservation = &configuration->reservation;
    struct text line = {0};

    if (!history->traced)
        return;
    text_append(&line, "policy");
    mention(&line, reservation->enabled, "reserves %d%% after %d s for %d s",
            reservation->max_percent, (int)(reservation->delay / SECONDS(1)),
            (int)(reservation->expiry / SECONDS(1)));
    mention_period(&line,
                   configuration->gangs.release_broken ? "releases any short gang after"
                                                       : "releases after",
                   configuration->gangs.release_after);
    if (configuration->preemption.enabled)
        describe_preemption(&line, &configuration->preemption);
    finish(history, &line);
    for (enum queue_number queue = 0; queue < QUEUE_C; queue++) {
        text_format(&line, "policy: queue %s", queue_paths[queue]);
        describe_queue(&line, &configuration->queues[queue]);
        finish(history, &line);
    }
}

/* Effects */

void trace_effect(const struct history *history, const struct effect *effect)
{
    if (!history->traced)
        return;

    const char *pod = effect->pod ? effect->pod->object.uid : NULL;

    if (effect->type == EFFECT_BIND)
        trace(history, "    binds %s to %s", pod, effect->node);
    else if (effect->type == EFFECT_EVICT)
        trace(history, "    evicts %s from %s: %s", pod, effect->node, effect->message);
    else if (effect->type == EFFECT_FAIL)
        trace(history, "    fails %s: %s", pod, effect->message);
    else if (effect->type == EFFECT_WAITING)
        trace(history, "    tells %s %s: %s", pod, reason_name(effect->reason), effect->message);
    else if (effect->type == EFFECT_INCIDENT)
        trace(history, "    records of %s: %s", effect->incident->pod_uid,
              effect->incident->message);
}
