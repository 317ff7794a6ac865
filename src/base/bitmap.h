/* bitmap.h - a set of small integers, usually node indexes.
 * A zeroed bitmap is empty and has no room. It owns its words. Operations on two bitmaps need
 * them to be the same size. */
#pragma once

#include "base/util.h"

enum {
    BITMAP_WORD_BITS = 64
};

struct bitmap {
    uint64_t *words;
    size_t word_count;
};

/* Makes room for `bits`, rounded up to whole words. New bits are clear. */
void bitmap_resize(struct bitmap *bitmap, size_t bits);
void bitmap_free(struct bitmap *bitmap);

/* Resizes `to` as well. */
void bitmap_copy(struct bitmap *to, const struct bitmap *from);
void bitmap_clear_all(struct bitmap *bitmap);
void bitmap_and(struct bitmap *bitmap, const struct bitmap *other);
void bitmap_and_not(struct bitmap *bitmap, const struct bitmap *other);
void bitmap_or(struct bitmap *bitmap, const struct bitmap *other);
/* Resizes the bitmap, and clears it. */
void bitmap_reset(struct bitmap *bitmap, size_t bits);
bool bitmap_intersects(const struct bitmap *a, const struct bitmap *b);
size_t bitmap_count(const struct bitmap *bitmap);

static inline bool bitmap_test(const struct bitmap *bitmap, int bit)
{
    return bitmap->words[(unsigned)bit / BITMAP_WORD_BITS] >> ((unsigned)bit % BITMAP_WORD_BITS) &
           1;
}

static inline void bitmap_put(struct bitmap *bitmap, int bit, bool value)
{
    uint64_t *word = &bitmap->words[(unsigned)bit / BITMAP_WORD_BITS];
    uint64_t mask = UINT64_C(1) << ((unsigned)bit % BITMAP_WORD_BITS);

    *word = value ? *word | mask : *word & ~mask;
}

/* The lowest set bit that is at least `from`, or -1. */
static inline int bitmap_next(const struct bitmap *bitmap, int from)
{
    size_t index = (unsigned)from / BITMAP_WORD_BITS;

    if (index >= bitmap->word_count)
        return -1;

    uint64_t word = bitmap->words[index] & (UINT64_MAX << ((unsigned)from % BITMAP_WORD_BITS));

    while (!word) {
        if (++index == bitmap->word_count)
            return -1;
        word = bitmap->words[index];
    }
    return (int)index * BITMAP_WORD_BITS + __builtin_ctzll(word);
}

/* Declares `bit` as each set bit in rising order. The body may clear bits. */
#define BITMAP_EACH(bit, bitmap) \
    for (int bit = bitmap_next(bitmap, 0); bit >= 0; bit = bitmap_next(bitmap, bit + 1))
