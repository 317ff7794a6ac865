/* prefetch.h - asks for memory that is about to be read. It changes nothing but speed. */
#pragma once

#include "base/alloc.h"

/* GCC drops a call to a function that only prefetches, so each such function must be this. */
#define PREFETCHER __attribute__((always_inline)) static inline

PREFETCHER void prefetch(const void *start, size_t size)
{
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        __builtin_prefetch((const char *)start + offset);
}
