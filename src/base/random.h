/* random.h - a small seeded generator (SplitMix64), for jitter and for tests. Not for secrets. */
#pragma once

#include <stdint.h>

struct random {
    uint64_t state; /* any value is a good seed */
};

static inline uint64_t random_next(struct random *random)
{
    random->state += UINT64_C(0x9e3779b97f4a7c15);

    uint64_t mixed = random->state;

    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

/* From lowest to highest, both included. */
static inline int64_t random_between(struct random *random, int64_t lowest, int64_t highest)
{
    return lowest + (int64_t)(random_next(random) % (uint64_t)(highest - lowest + 1));
}
