/* amended.h - pipelines for the pods that amend their profile, made on demand.
 *
 * The cache keeps the most recently used, so any number of different amendments takes bounded
 * memory. It borrows the original pipelines. A zeroed cache is empty.
 */
#pragma once

#include "engine/rankings.h"

enum {
    MOST_AMENDED_PIPELINES = 64
};

struct amended_pipelines {
    struct map by_key;
    struct list by_use; /* least recent first */
};

/* Valid until the next call. The rankings of a pipeline that makes way are dropped with it. */
const struct pipeline *amended_pipelines_get(struct amended_pipelines *cache,
                                             struct rankings *rankings,
                                             const struct pipeline *original,
                                             const struct amendment *amendment);
/* Empties the cache, which stays usable. */
void amended_pipelines_clear(struct amended_pipelines *cache, struct rankings *rankings);
