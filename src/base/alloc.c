#include "base/alloc.h"

#include <stdio.h>
#include <string.h>

static void *checked(void *memory)
{
    if (!memory) {
        fputs("berth: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *xmalloc(size_t size)
{
    return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xcalloc_aligned(size_t count, size_t size)
{
    size_t bytes = (count * size / CACHE_LINE + 1) * CACHE_LINE;

    return memset(checked(aligned_alloc(CACHE_LINE, bytes)), 0, bytes);
}

void *xrealloc(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, count ? count : 1, size ? size : 1));
}

void *xrecalloc(void *memory, size_t old_count, size_t count, size_t size)
{
    char *grown = xrealloc(memory, count, size);

    if (count > old_count)
        memset(grown + old_count * size, 0, (count - old_count) * size);
    return grown;
}

char *xstrdup(const char *string)
{
    return xstrndup(string, strlen(string));
}

char *xstrndup(const char *bytes, size_t length)
{
    char *copy = xmalloc(length + 1);

    memcpy(copy, bytes, length);
    copy[length] = '\0';
    return copy;
}
