#include "server.h"

#include "controllers.h"
#include "trace.h"

#define GRACE_PERIOD SECONDS(10)

const struct record *server_find(const struct history *history, enum record_kind kind, int number)
{
    return snapshot_find(&history->server.objects, kind, number);
}

void server_create(struct history *history, struct record record)
{
    if (record.kind == POD_RECORD)
        record.number = (int)history->server.objects.of[POD_RECORD].count;
    record.exists = true;
    record.incarnation = (int)history->server.logs[record.kind].count;
    record.created = history->now - history->now % SECONDS(1);
    server_update(history, record);
}

void server_touch(struct history *history, const struct record *record)
{
    vector_push(&history->server.logs[record->kind], (struct change){history->now, *record});
}

void server_update(struct history *history, struct record record)
{
    const struct record *stored = server_find(history, record.kind, record.number);
    struct record before = stored ? *stored : (struct record){0};

    trace_record(history, "server", &record);
    snapshot_put(&history->server.objects, &record);
    server_touch(history, &record);
    history->last_change = history->now;
    controllers_notice(history, &before, &record);
}

void server_remove(struct history *history, enum record_kind kind, int number)
{
    const struct record *stored = server_find(history, kind, number);

    if (!stored)
        return;

    struct record record = *stored;

    record.exists = false;
    server_update(history, record);
}

int server_bind(struct history *history, int pod, int node, struct start_mark mark)
{
    const struct record *stored = server_find(history, POD_RECORD, pod);

    if (!stored)
        return NONE;
    if (stored->pod.node != NONE || stored->pod.deletion_due || stored->pod.gated)
        return stored->pod.node;

    struct record record = *stored;

    record.pod.node = node;
    record.pod.nominated = NONE;
    record.pod.mark = mark;
    server_update(history, record);
    return node;
}

void server_delete_pod(struct history *history, int pod)
{
    const struct record *stored = server_find(history, POD_RECORD, pod);

    if (!stored || stored->pod.deletion_due)
        return;

    struct record record = *stored;
    bool has_finalizer = chance(history, 10);

    if (has_finalizer || (record.pod.node != NONE && !pod_has_ended(&record.pod)))
        record.pod.deletion_due = history->now + GRACE_PERIOD;
    else
        record.exists = false;
    server_update(history, record);
}

void server_free(struct server *server)
{
    snapshot_free(&server->objects);
    for (size_t kind = 0; kind < RECORD_KINDS; kind++)
        vector_free(&server->logs[kind]);
}
