#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>

/* For the fuzzers, AddressSanitizer is shown where each allocation ends. */
#ifdef BERTH_FUZZ
#include <sanitizer/asan_interface.h>
#define GUARD_BYTES 8
#define FORBID ASAN_POISON_MEMORY_REGION
#define ALLOW ASAN_UNPOISON_MEMORY_REGION
#else
#define GUARD_BYTES 0
#define FORBID(bytes, size) ((void)0)
#define ALLOW(bytes, size) ((void)0)
#endif

enum {
    ALIGNMENT = 8,
    FIRST_BLOCK = 192,
    LARGEST_BLOCK = 1 << 20,
    ATOMS_IN_GROUP = 6,
    SHORTEST_RUN = 32,
    RUNS_SEARCHED = 64,
};

struct arena_block {
    struct arena_block *older;
    size_t size : 63;
    size_t was_reserved : 1; /* its owner expected to need no more, so the next one is small */
    size_t used;
    char bytes[];
};

struct arena_atoms {
    struct arena_atoms *older;
    size_t count;
    atom items[ATOMS_IN_GROUP];
};

/* A long array with room after it, so that extending it again and again takes linear memory. */
struct arena_run {
    struct arena_run *older;
    char *items;
    size_t used; /* in bytes */
    size_t size;
};

static bool has_room(const struct arena_block *block, size_t size)
{
    return block && size <= (size_t)block->size - block->used;
}

static void add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = xmalloc(sizeof(*block) + size);

    *block = (struct arena_block){.older = arena->block, .size = size};
    arena->block = block;
    FORBID(block->bytes, size);
}

void arena_reserve(struct arena *arena, size_t size)
{
    if (has_room(arena->block, size))
        return;
    add_block(arena, size);
    arena->block->was_reserved = true;
}

static size_t room_for(size_t size)
{
    return (size + GUARD_BYTES + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
}

size_t arena_room_for_string(const char *string)
{
    return string ? room_for(strlen(string) + 1) : 0;
}

size_t arena_room_for_atoms(size_t count)
{
    return (count + ATOMS_IN_GROUP - 1) / ATOMS_IN_GROUP * room_for(sizeof(struct arena_atoms));
}

__attribute__((noinline)) static void grow(struct arena *arena, size_t size)
{
    const struct arena_block *block = arena->block;
    bool doubles = block && !block->was_reserved;
    size_t usual = doubles ? MIN(2 * (size_t)block->size, (size_t)LARGEST_BLOCK) : FIRST_BLOCK;

    add_block(arena, MAX(size, usual));
}

static inline void *take(struct arena *arena, size_t size)
{
    size_t taken = room_for(size);

    if (!has_room(arena->block, taken))
        grow(arena, taken);

    char *bytes = arena->block->bytes + arena->block->used;

    arena->block->used += taken;
    ALLOW(bytes, size);
    return bytes;
}

char *arena_alloc_bytes(struct arena *arena, size_t size)
{
    return take(arena, size);
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t total;

    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2)
        abort();

    void *bytes = take(arena, total);

    return total ? memset(bytes, 0, total) : bytes;
}

static void *extend_run(struct arena *arena, const void *items, size_t count, size_t size)
{
    struct arena_run *run = arena->runs;

    for (int i = 0; run && i < RUNS_SEARCHED; i++, run = run->older) {
        if (run->items == items && run->used == count * size && run->used + size <= run->size) {
            run->used += size;
            return run->items;
        }
    }
    run = take(arena, sizeof(*run));
    *run = (struct arena_run){.older = arena->runs, .used = (count + 1) * size};
    run->size = 2 * count * size;
    run->items = arena_alloc(arena, 2 * count, size);
    arena->runs = run;
    return memcpy(run->items, items, count * size);
}

void *arena_extend(struct arena *arena, const void *items, size_t count, size_t size)
{
    if (count >= SHORTEST_RUN)
        return extend_run(arena, items, count, size);

    void *longer = arena_alloc(arena, count + 1, size);

    if (count)
        memcpy(longer, items, count * size);
    return longer;
}

char *arena_copy_bytes(struct arena *arena, const char *bytes, size_t length)
{
    char *copy = take(arena, length + 1);

    if (length)
        memcpy(copy, bytes, length);
    copy[length] = '\0';
    return copy;
}

char *arena_copy(struct arena *arena, const char *string)
{
    return string ? arena_copy_bytes(arena, string, strlen(string)) : NULL;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *string = take(arena, size);

    va_start(arguments, format);
    vsnprintf(string, size, format, arguments);
    va_end(arguments);
    return string;
}

static atom adopt(struct arena *arena, atom string)
{
    if (!arena->atoms || arena->atoms->count == ATOMS_IN_GROUP) {
        struct arena_atoms *group = take(arena, sizeof(*group));

        group->older = arena->atoms;
        group->count = 0;
        arena->atoms = group;
    }
    arena->atoms->items[arena->atoms->count++] = string;
    return string;
}

atom arena_atom(struct arena *arena, const char *string)
{
    return string ? adopt(arena, atom_intern(string)) : NULL;
}

atom arena_retain(struct arena *arena, atom string)
{
    return string ? adopt(arena, atom_retain(string)) : NULL;
}

void arena_reset(struct arena *arena)
{
    for (const struct arena_atoms *group = arena->atoms; group; group = group->older) {
        for (size_t i = 0; i < group->count; i++)
            atom_release(group->items[i]);
    }
    arena->atoms = NULL;
    arena->runs = NULL;

    struct arena_block *kept = arena->block;

    if (!kept)
        return;
    for (struct arena_block *block = kept->older, *older; block; block = older) {
        older = block->older;
        if (block->size > kept->size) {
            free(kept);
            kept = block;
        } else {
            free(block);
        }
    }
    kept->older = NULL;
    FORBID(kept->bytes, kept->used);
    kept->used = 0;
    arena->block = kept;
}

void arena_free(struct arena *arena)
{
    arena_reset(arena);
    free(arena->block);
    arena->block = NULL;
}
