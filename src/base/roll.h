/* roll.h - items under rising numbers, so that a walk can stop, and resume after any change.
 *
 * A roll owns its array, not its items, and owns no memory while it is empty. A zeroed one is
 * empty. Numbers start at 1 and are never used again.
 */
#pragma once

#include "base/util.h"
#include "base/vector.h"

struct roll_entry {
    uint64_t number;
    void *item; /* NULL once it is removed */
};

struct roll {
    VECTOR(struct roll_entry) entries;
    size_t count; /* of items */
    uint64_t last_number;
};

/* Returns the item's number. */
uint64_t roll_add(struct roll *roll, void *item);
/* The number must be that of an item in the roll. */
void roll_remove(struct roll *roll, uint64_t number);
/* NULL if no item has the number. */
void *roll_get(const struct roll *roll, uint64_t number);

/* The first item whose number is at least this, or NULL. Entries last until the roll changes. */
const struct roll_entry *roll_seek(const struct roll *roll, uint64_t number);
const struct roll_entry *roll_next(const struct roll *roll, const struct roll_entry *entry);

/* Declares `entry` as each entry from the number on. The body must not change the roll. */
#define ROLL_EACH_FROM(entry, roll, number)                               \
    for (const struct roll_entry *entry = roll_seek(roll, number); entry; \
         entry = roll_next(roll, entry))
