#include "watch.h"

#include "trace.h"

static void send_marker(struct history *history, struct instance *instance, enum event_type type,
                        enum record_kind kind)
{
    if (instance->leads)
        trace(history, "  hears that the list of %ss %s", record_kind_names[kind],
              type == EVENT_LIST_BEGIN ? "begins" : "ends");
    instance_apply(history, instance, (struct event){type, .source = (int)kind});
}

static void send_record(struct history *history, struct instance *instance,
                        const struct record *record)
{
    struct event event = {record->exists ? EVENT_UPSERT : EVENT_DELETE, (int)record->kind,
                          .object = object_of_record(history, record)};

    if (instance->leads)
        trace_record(history, "  hears", record);
    snapshot_put(&instance->told, record);
    instance_apply(history, instance, event);
}

void watch_relist(struct history *history, struct instance *instance, enum record_kind kind)
{
    struct watch *watch = &instance->watches[kind];

    watch->listed.count = 0;
    /* A list is in order of name, which says nothing of age. */
    EACH_EXISTING (record, &history->server.objects, kind) {
        int other = roll(history, 0, (int)watch->listed.count);

        vector_push(&watch->listed, *record);
        watch->listed.items[watch->listed.count - 1] = watch->listed.items[other];
        watch->listed.items[other] = *record;
    }
    watch->unread = watch->listed.count;
    watch->position = history->server.logs[kind].count;
    watch->listing = true;
    watch->stalled_until = history->now + roll_delay(history, history->climate.longest_lag);
    send_marker(history, instance, EVENT_LIST_BEGIN, kind);
}

static void read_page(struct history *history, struct instance *instance, enum record_kind kind)
{
    struct watch *watch = &instance->watches[kind];
    size_t left_over = chance(history, 25) ? watch->unread / 2 : 0;

    while (watch->unread > left_over)
        send_record(history, instance, &watch->listed.items[--watch->unread]);
    if (watch->unread) {
        watch->stalled_until = history->now + roll_delay(history, history->climate.longest_lag);
        return;
    }
    watch->listing = false;
    instance->told.of[kind].count = 0;
    VECTOR_EACH (record, &watch->listed)
        snapshot_put(&instance->told, record);
    send_marker(history, instance, EVENT_LIST_END, kind);
}

static millis next_due(const struct history *history, const struct instance *instance,
                       enum record_kind kind)
{
    const struct watch *watch = &instance->watches[kind];

    if (watch->listing)
        return watch->stalled_until;
    if (watch->position == history->server.logs[kind].count)
        return NEVER;

    millis arrival = history->server.logs[kind].items[watch->position].time + watch->lag;

    return MAX(arrival, watch->stalled_until);
}

millis watches_next_due(const struct history *history, const struct instance *instance)
{
    millis soonest = NEVER;

    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        millis due = next_due(history, instance, kind);

        soonest = MIN(soonest, due);
    }
    return soonest;
}

void watches_deliver(struct history *history, struct instance *instance)
{
    int first = roll(history, 0, RECORD_KINDS - 1);

    for (int turn = 0; turn < RECORD_KINDS; turn++) {
        enum record_kind kind = (enum record_kind)((first + turn) % RECORD_KINDS);
        struct watch *watch = &instance->watches[kind];

        while (next_due(history, instance, kind) <= history->now) {
            if (watch->listing)
                read_page(history, instance, kind);
            else
                send_record(history, instance,
                            &history->server.logs[kind].items[watch->position++].record);
            /* The rest comes at the same moment, but after a step. */
            if (chance(history, 10))
                break;
        }
    }
}
