#include "writes.h"

#include "trace.h"

#define WRITE_TIMEOUT SECONDS(25)

static bool is_answered(const struct write *write)
{
    return !write->abandoned && (write->type == EFFECT_BIND || write->type == EFFECT_EVICT);
}

static bool meets_a_fault(struct history *history)
{
    return !history->calm && chance(history, history->climate.write_faults);
}

/* When the last earlier write to the same object lands; 0 if there is none. */
static millis last_landing(const struct writes *writes, const struct write *write)
{
    millis last = 0;

    VECTOR_EACH (other, writes) {
        if (!other->landed && !other->abandoned && other->subject == write->subject &&
            (other->type == EFFECT_GANG_STATUS) == (write->type == EFFECT_GANG_STATUS))
            last = MAX(last, other->due);
    }
    return last;
}

static void send(struct history *history, struct write write)
{
    millis earlier = last_landing(&history->writes, &write);
    bool slow = meets_a_fault(history);

    write.due = history->now + roll_delay(history, slow ? WRITE_TIMEOUT : 200);
    write.due = MAX(write.due, earlier);
    /* The driver repeats the other writes until they land. */
    if (write.type != EFFECT_FAIL && write.type != EFFECT_GANG_STATUS && meets_a_fault(history)) {
        write.said_to_fail = true;
        write.refused = chance(history, 80);
        history->outcome.feats[write.refused ? FEAT_FAILED_WRITE : FEAT_AMBIGUOUS_WRITE]++;
    }
    vector_push(&history->writes, write);
}

/* Of a waiting pod's status, only its nomination bears on what happens next. */
static bool changes_nomination(const struct history *history, const struct write *write)
{
    const struct record *stored = server_find(history, POD_RECORD, write->subject);

    return stored &&
           (stored->pod.nominated != write->node || last_landing(&history->writes, write));
}

void writes_submit(struct history *history, const struct effect *effect)
{
    struct write write = {effect->type, .node = number_in_name(effect->node)};

    if (effect->type == EFFECT_GANG_STATUS) {
        write.subject = number_in_name(effect->gang->object.name);
        write.group.admitted = effect->status->admitted;
        write.group.started = effect->status->started;
        if (write.group.admitted != effect->gang->shown_admitted ||
            write.group.started != effect->gang->shown_started)
            send(history, write);
    } else if (effect->pod) {
        write.subject = number_in_name(effect->pod->object.uid);
        if (effect->mark)
            write.mark = *effect->mark;
        /* Other statuses only come back as echoes, and a sample of those will do. */
        if (effect->type != EFFECT_WAITING || changes_nomination(history, &write) ||
            chance(history, 20))
            send(history, write);
    }
}

/* Landing */

static void patch_group(struct history *history, const struct write *write)
{
    const struct record *stored = server_find(history, GROUP_RECORD, write->subject);

    if (!stored || (stored->group.admitted == write->group.admitted &&
                    stored->group.started == write->group.started))
        return;

    struct record record = *stored;

    record.group.admitted = write->group.admitted;
    record.group.started = write->group.started;
    server_update(history, record);
}

static void patch_pod(struct history *history, const struct write *write)
{
    const struct record *stored = server_find(history, POD_RECORD, write->subject);

    if (!stored)
        return;

    struct record record = *stored;

    if (write->type == EFFECT_FAIL && !pod_has_ended(&record.pod))
        record.pod.phase = POD_FAILED;
    else if (write->type == EFFECT_WAITING && record.pod.node == NONE)
        record.pod.nominated = write->node;
    if (record.pod.phase == stored->pod.phase && record.pod.nominated == stored->pod.nominated)
        server_touch(history, &record);
    else
        server_update(history, record);
}

static void land(struct history *history, struct write *write)
{
    bool answer_is_lost = meets_a_fault(history);

    write->landed = true;
    write->due = history->now;
    if (is_answered(write))
        write->due += roll_delay(history, answer_is_lost ? WRITE_TIMEOUT : 200);
    history->outcome.feats[FEAT_AMBIGUOUS_WRITE] += answer_is_lost;
    if (write->refused)
        return;
    if (write->type == EFFECT_BIND)
        write->node = server_bind(history, write->subject, write->node, write->mark);
    else if (write->type == EFFECT_EVICT)
        server_delete_pod(history, write->subject);
    else if (write->type == EFFECT_GANG_STATUS)
        patch_group(history, write);
    else
        patch_pod(history, write);
}

/* Answering */

static void answer(struct history *history, const struct write *write)
{
    struct instance *leader = history->leader;
    struct dealings *dealings = dealings_with(leader, write->subject);
    struct name uid = name_of("p", write->subject);
    struct name node = name_of("n", write->node);
    struct event event = {.pod_uid = uid.text, .message = "refused"};

    if (write->type == EFFECT_BIND && !write->said_to_fail && write->node != NONE) {
        trace(history, "  hears that %s is bound to %s", uid.text, node.text);
        event.type = EVENT_BIND_DONE;
        event.node = node.text;
        dealings->sent_to = write->node;
    } else if (write->type == EFFECT_BIND) {
        trace(history, "  hears that the bind of %s failed", uid.text);
        event.type = EVENT_BIND_FAILED;
        dealings->sent_to = NONE;
    } else if (write->said_to_fail) {
        trace(history, "  hears that the eviction of %s failed", uid.text);
        event.type = EVENT_EVICT_FAILED;
        dealings->evicting = false;
    } else {
        instance_wake(history, leader);
        return;
    }
    history->last_change = history->now;
    instance_apply(history, leader, event);
}

void writes_advance(struct history *history)
{
    size_t kept = 0;

    VECTOR_EACH (write, &history->writes) {
        if (!write->landed && write->due <= history->now)
            land(history, write);
        if (write->due > history->now)
            history->writes.items[kept++] = *write;
        else if (is_answered(write))
            answer(history, write);
    }
    history->writes.count = kept;
}

void writes_abandon(struct history *history)
{
    VECTOR_EACH (write, &history->writes) {
        write->abandoned = true;
        write->refused |= chance(history, 60);
    }
}

size_t writes_in_flight(const struct writes *writes)
{
    size_t count = 0;

    VECTOR_EACH (write, writes)
        count += is_answered(write);
    return count;
}

millis writes_next_due(const struct writes *writes)
{
    millis due = NEVER;

    VECTOR_EACH (write, writes)
        due = MIN(due, write->due);
    return due;
}
