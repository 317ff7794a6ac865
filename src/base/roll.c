#include "base/roll.h"

#include <assert.h>

static size_t first_index_from(const struct roll *roll, uint64_t number)
{
    size_t low = 0;
    size_t high = roll->entries.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (roll->entries.items[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const struct roll_entry *first_item_from(const struct roll *roll, size_t index)
{
    for (; index < roll->entries.count; index++) {
        if (roll->entries.items[index].item)
            return &roll->entries.items[index];
    }
    return NULL;
}

static void close_gaps(struct roll *roll)
{
    size_t kept = 0;

    VECTOR_EACH (entry, &roll->entries) {
        if (entry->item)
            roll->entries.items[kept++] = *entry;
    }
    roll->entries.count = kept;
}

uint64_t roll_add(struct roll *roll, void *item)
{
    vector_push(&roll->entries, (struct roll_entry){++roll->last_number, item});
    roll->count++;
    return roll->last_number;
}

void roll_remove(struct roll *roll, uint64_t number)
{
    size_t index = first_index_from(roll, number);

    assert(index < roll->entries.count && roll->entries.items[index].number == number);
    roll->entries.items[index].item = NULL;
    if (!--roll->count)
        vector_free(&roll->entries);
    else if (roll->entries.count > 2 * roll->count)
        close_gaps(roll);
}

void *roll_get(const struct roll *roll, uint64_t number)
{
    const struct roll_entry *entry = roll_seek(roll, number);

    return entry && entry->number == number ? entry->item : NULL;
}

const struct roll_entry *roll_seek(const struct roll *roll, uint64_t number)
{
    return first_item_from(roll, first_index_from(roll, number));
}

const struct roll_entry *roll_next(const struct roll *roll, const struct roll_entry *entry)
{
    return first_item_from(roll, (size_t)(entry - roll->entries.items) + 1);
}
