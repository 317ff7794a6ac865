/* hash.h - a hash of a string's content, which is the same in every run. Not for secrets. */
#pragma once

#include <stdint.h>
#include <string.h>

#include <xxhash.h>

/* NULL hashes as "". Chain calls through the seed. */
static inline uint64_t hash_string(const char *string, uint64_t seed)
{
    return XXH3_64bits_withSeed(string, string ? strlen(string) : 0, seed);
}
