/* rankings.h - the cache of rankings. It owns them, and keeps those of shapes that come again. */
#pragma once

#include "engine/ranking.h"

enum {
    REMEMBERED_KEYS = 1024
};

/* A zeroed cache, with its cluster set, is empty. */
struct rankings {
    const struct cluster *cluster;
    struct map by_key;
    struct list by_use; /* least recent first */
    /* The one ranking for all shapes that may never come again, so that they push no other out. */
    struct ranking *passing;
    uint16_t passed[REMEMBERED_KEYS]; /* digests of their keys */
    struct map screens;
    struct ranking_scratch scratch;
};

/* Up to date, and valid until the next call on the cache. */
struct ranking *rankings_get(struct rankings *rankings, const struct shape *shape,
                             const struct pipeline *pipeline);
/* Drops the rankings of shapes that no pod has any more. */
void rankings_trim(struct rankings *rankings);
/* Drops the rankings of a pipeline that is about to go. */
void rankings_forget(struct rankings *rankings, const struct pipeline *pipeline);
/* Empties the cache, which stays usable. */
void rankings_clear(struct rankings *rankings);
