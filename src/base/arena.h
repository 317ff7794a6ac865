/* arena.h - memory and atom references that are released together.
 *
 * A zeroed arena is empty. Blocks start small and double, so that one arena for each object is
 * cheap. An arena may be moved by assignment; what it has handed out stays where it is.
 */
#pragma once

#include "base/atom.h"
#include "base/util.h"
#include "base/vector.h"

struct arena {
    struct arena_block *block;
    struct arena_atoms *atoms;
    struct arena_run *runs;
};

/* Makes sure that the next `size` bytes come from one block. */
void arena_reserve(struct arena *arena, size_t size);
/* What to reserve for a copy of the string, which may be NULL, and for holding this many atoms. */
size_t arena_room_for_string(const char *string);
size_t arena_room_for_atoms(size_t count);
/* Zeroed, and aligned for pointers, doubles and 64-bit integers. */
NEVER_NULL void *arena_alloc(struct arena *arena, size_t count, size_t size);
/* Not zeroed. */
NEVER_NULL char *arena_alloc_bytes(struct arena *arena, size_t size);
NEVER_NULL char *arena_copy_bytes(struct arena *arena, const char *bytes, size_t length);
NEVER_NULL char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
/* The array with one more item, zeroed, at its end: a copy, unless it is a long one that this has
 * just returned. */
NEVER_NULL void *arena_extend(struct arena *arena, const void *items, size_t count, size_t size);
/* These three give NULL for NULL. */
char *arena_copy(struct arena *arena, const char *string);
/* Interns the string; the arena holds the reference. */
atom arena_atom(struct arena *arena, const char *string);
/* Holds one more reference to an existing atom. */
atom arena_retain(struct arena *arena, atom string);

/* Releases everything, but keeps the largest block for reuse. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);

#define arena_new(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))
/* Gives a SLICE `length` zeroed items. */
#define arena_slice(arena, slice, length) \
    ((slice)->count = (length),           \
     (slice)->items = arena_alloc(arena, (slice)->count, ITEM_SIZE(slice)))
/* Adds a zeroed item to a SLICE, and gives its address. The slice may move. */
#define arena_append(arena, slice)                                                           \
    ((slice)->items = arena_extend(arena, (slice)->items, (slice)->count, ITEM_SIZE(slice)), \
     &(slice)->items[(slice)->count++])
