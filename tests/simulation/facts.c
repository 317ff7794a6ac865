#include "facts.h"

const char *const queue_paths[QUEUES] = {"root.a", "root.b", "root.b.x", "root.b.y", "root.c"};

int queue_parent(int queue)
{
    return queue == QUEUE_B_X || queue == QUEUE_B_Y ? QUEUE_B : NONE;
}

const struct record *snapshot_find(const struct snapshot *snapshot, enum record_kind kind,
                                   int number)
{
    const struct records *records = &snapshot->of[kind];

    if (number == NONE || (size_t)number >= records->count || !records->items[number].exists)
        return NULL;
    return &records->items[number];
}

void snapshot_put(struct snapshot *snapshot, const struct record *record)
{
    struct records *records = &snapshot->of[record->kind];

    while (records->count <= (size_t)record->number)
        vector_push(records, (struct record){0});
    records->items[record->number] = *record;
}

void snapshot_free(struct snapshot *snapshot)
{
    for (size_t kind = 0; kind < RECORD_KINDS; kind++)
        vector_free(&snapshot->of[kind]);
}
