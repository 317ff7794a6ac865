/* alloc.h - allocation that aborts when memory runs out, so it never returns NULL.
 * The caller releases each result with free(). */
#pragma once

#include <stdlib.h>

enum {
    CACHE_LINE = 64
};

#define NEVER_NULL __attribute__((returns_nonnull))

NEVER_NULL void *xmalloc(size_t size);
NEVER_NULL void *xcalloc(size_t count, size_t size);
/* On a cache line's boundary, so that no vector load spans two. */
NEVER_NULL void *xcalloc_aligned(size_t count, size_t size);
NEVER_NULL void *xrealloc(void *memory, size_t count, size_t size);
/* Resizes an array from old_count to count items, zeroing the new ones. */
NEVER_NULL void *xrecalloc(void *memory, size_t old_count, size_t count, size_t size);
NEVER_NULL char *xstrdup(const char *string);
NEVER_NULL char *xstrndup(const char *bytes, size_t length);
