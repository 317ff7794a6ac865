/* tally.h - exact sums of resources, wide enough never to overflow.
 * A zeroed tally is empty. It lists no zero, and holds a reference to each name that it lists. */
#pragma once

#include "model/resources.h"

typedef __int128 wide_amount;

struct tally_entry {
    wide_amount value;
    atom name;
};

struct tally {
    struct tally_entry *items;
    size_t count;
    size_t capacity;
};

void tally_add_amount(struct tally *tally, atom name, wide_amount change);
/* Adds the resources, times a count that may be negative. */
void tally_add(struct tally *tally, const struct resources *resources, int64_t times);
void tally_add_tally(struct tally *tally, const struct tally *other, int64_t times);
bool tallies_equal(const struct tally *a, const struct tally *b);
/* A sorted copy, with amounts held within 0 and INT64_MAX. */
struct resources tally_to_resources(const struct tally *tally, struct arena *arena);
void tally_free(struct tally *tally);

static inline wide_amount tally_get(const struct tally *tally, atom name)
{
    VECTOR_EACH (entry, tally) {
        if (entry->name == name)
            return entry->value;
    }
    return 0;
}

static inline int64_t narrow_amount(wide_amount amount)
{
    return (int64_t)MIN(MAX(amount, 0), INT64_MAX);
}
