#include "base/bitmap.h"

#include <assert.h>
#include <string.h>

#include "base/alloc.h"

void bitmap_resize(struct bitmap *bitmap, size_t bits)
{
    size_t word_count = (bits + BITMAP_WORD_BITS - 1) / BITMAP_WORD_BITS;

    if (bitmap->words && word_count == bitmap->word_count)
        return;
    bitmap->words = xrecalloc(bitmap->words, bitmap->word_count, word_count, sizeof(uint64_t));
    bitmap->word_count = word_count;
}

void bitmap_free(struct bitmap *bitmap)
{
    free(bitmap->words);
    *bitmap = (struct bitmap){0};
}

void bitmap_copy(struct bitmap *to, const struct bitmap *from)
{
    bitmap_resize(to, from->word_count * BITMAP_WORD_BITS);
    if (from->word_count)
        memcpy(to->words, from->words, from->word_count * sizeof(uint64_t));
}

void bitmap_clear_all(struct bitmap *bitmap)
{
    if (bitmap->word_count)
        memset(bitmap->words, 0, bitmap->word_count * sizeof(uint64_t));
}

void bitmap_and(struct bitmap *bitmap, const struct bitmap *other)
{
    assert(bitmap->word_count == other->word_count);
    for (size_t i = 0; i < bitmap->word_count; i++)
        bitmap->words[i] &= other->words[i];
}

void bitmap_and_not(struct bitmap *bitmap, const struct bitmap *other)
{
    assert(bitmap->word_count == other->word_count);
    for (size_t i = 0; i < bitmap->word_count; i++)
        bitmap->words[i] &= ~other->words[i];
}

void bitmap_or(struct bitmap *bitmap, const struct bitmap *other)
{
    assert(bitmap->word_count == other->word_count);
    for (size_t i = 0; i < bitmap->word_count; i++)
        bitmap->words[i] |= other->words[i];
}

void bitmap_reset(struct bitmap *bitmap, size_t bits)
{
    bitmap_resize(bitmap, bits);
    bitmap_clear_all(bitmap);
}

bool bitmap_intersects(const struct bitmap *a, const struct bitmap *b)
{
    assert(a->word_count == b->word_count);
    for (size_t i = 0; i < a->word_count; i++) {
        if (a->words[i] & b->words[i])
            return true;
    }
    return false;
}

size_t bitmap_count(const struct bitmap *bitmap)
{
    size_t count = 0;

    for (size_t i = 0; i < bitmap->word_count; i++)
        count += (size_t)__builtin_popcountll(bitmap->words[i]);
    return count;
}
