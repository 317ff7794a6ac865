/* waitlist.h - a priority queue for entries that mostly arrive in their order.
 *
 * Those that do stand in a run, which they join and leave in constant time, wherever they are in
 * it. The rest go in a heap. Ownership is as in heap.h, but a key must not change while its entry
 * is in. A zeroed waitlist, with `stragglers.before` set, is empty.
 *
 * Invariant: a run that is not empty has an entry at `head` and at its end.
 */
#pragma once

#include "base/heap.h"

struct waitlist {
    struct heap stragglers;
    VECTOR(struct heap_entry *) run; /* NULL where one has left */
    size_t head;
    size_t dropped; /* places that were cut off its front; positions still count them */
    size_t count;
};

void waitlist_add(struct waitlist *waitlist, struct heap_entry *entry);
/* The entry must be in it. */
void waitlist_remove(struct waitlist *waitlist, struct heap_entry *entry);
/* It must be empty, and stays usable. */
void waitlist_free(struct waitlist *waitlist);
/* Goes over all entries, in no special order, from a cursor of 0. NULL at the end. */
struct heap_entry *waitlist_next(const struct waitlist *waitlist, size_t *cursor);

/* The entry that is this far behind the head of the run, if there is one. Only a guess at which
 * will come out then. */
static inline struct heap_entry *waitlist_peek(const struct waitlist *waitlist, size_t distance)
{
    size_t index = waitlist->head + distance;

    return index < waitlist->run.count ? waitlist->run.items[index] : NULL;
}

/* NULL if it is empty. */
static inline struct heap_entry *waitlist_first(const struct waitlist *waitlist)
{
    struct heap_entry *in_run = waitlist_peek(waitlist, 0);
    struct heap_entry *straggler = heap_top(&waitlist->stragglers);

    if (!straggler || !in_run)
        return straggler ? straggler : in_run;
    return waitlist->stragglers.before(straggler, in_run) ? straggler : in_run;
}

/* Declares `entry` as each in turn. The waitlist must not change meanwhile. */
#define WAITLIST_EACH(entry, waitlist)                \
    for (size_t entry##_cursor = 0; !entry##_cursor;) \
        for (struct heap_entry * (entry); ((entry) = waitlist_next(waitlist, &entry##_cursor));)
