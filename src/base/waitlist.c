#include "base/waitlist.h"

#include <assert.h>

/* Set in the position of an entry that is in the run. */
#define IN_RUN (SIZE_MAX / 2 + 1)

enum {
    /* The run is closed up when it has this many places for each entry. */
    SPARSEST = 8
};

static void append(struct waitlist *waitlist, struct heap_entry *entry)
{
    entry->position = IN_RUN | (waitlist->dropped + waitlist->run.count);
    vector_push(&waitlist->run, entry);
}

void waitlist_add(struct waitlist *waitlist, struct heap_entry *entry)
{
    size_t length = waitlist->run.count;

    assert(!entry->position);
    waitlist->count++;
    if (length && waitlist->stragglers.before(entry, waitlist->run.items[length - 1]))
        heap_push(&waitlist->stragglers, entry);
    else
        append(waitlist, entry);
}

static void close_up(struct waitlist *waitlist)
{
    size_t length = waitlist->run.count;

    waitlist->run.count = 0;
    for (size_t index = waitlist->head; index < length; index++) {
        if (waitlist->run.items[index])
            append(waitlist, waitlist->run.items[index]);
    }
    waitlist->head = 0;
}

static void drop_front(struct waitlist *waitlist)
{
    waitlist->run.count -= waitlist->head;
    memmove(waitlist->run.items, waitlist->run.items + waitlist->head,
            waitlist->run.count * ITEM_SIZE(&waitlist->run));
    waitlist->dropped += waitlist->head;
    waitlist->head = 0;
}

void waitlist_remove(struct waitlist *waitlist, struct heap_entry *entry)
{
    waitlist->count--;
    if (!(entry->position & IN_RUN)) {
        heap_remove(&waitlist->stragglers, entry);
        return;
    }

    struct heap_entry **places = waitlist->run.items;
    size_t in_run = waitlist->count - waitlist->stragglers.entries.count;

    places[(entry->position & ~IN_RUN) - waitlist->dropped] = NULL;
    entry->position = 0;
    if (!in_run) {
        waitlist->run.count = waitlist->head = 0;
        return;
    }
    while (!places[waitlist->head])
        waitlist->head++;
    while (!places[waitlist->run.count - 1])
        waitlist->run.count--;
    if (waitlist->run.count - waitlist->head > SPARSEST * in_run)
        close_up(waitlist);
    else if (2 * waitlist->head > waitlist->run.count)
        drop_front(waitlist);
}

void waitlist_free(struct waitlist *waitlist)
{
    heap_free(&waitlist->stragglers);
    vector_free(&waitlist->run);
}

struct heap_entry *waitlist_next(const struct waitlist *waitlist, size_t *cursor)
{
    size_t length = waitlist->run.count - waitlist->head;

    while (*cursor < length) {
        struct heap_entry *entry = waitlist_peek(waitlist, (*cursor)++);

        if (entry)
            return entry;
    }

    size_t index = (*cursor)++ - length;

    return index < waitlist->stragglers.entries.count ? waitlist->stragglers.entries.items[index]
                                                      : NULL;
}
