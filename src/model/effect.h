/* effect.h - what the engine asks its driver to do.
 *
 * A zeroed list is empty. Its strings belong to its arena. Pods and node names are borrowed from
 * the engine, and are valid until the next event is applied.
 */
#pragma once

#include "model/pod.h"
#include "model/reason.h"

enum effect_type {
    EFFECT_BIND,    /* answer it with EVENT_BIND_DONE or EVENT_BIND_FAILED */
    EFFECT_WAITING, /* the pod has begun to wait, or now waits for another cause */
};

struct effect {
    enum effect_type type;
    const struct pod *pod;
    const char *node;    /* BIND */
    enum reason reason;  /* WAITING */
    const char *message; /* WAITING */
};

struct effects {
    VECTOR(struct effect) list;
    struct arena arena;
};

static inline void effects_clear(struct effects *effects)
{
    effects->list.count = 0;
    arena_reset(&effects->arena);
}

static inline void effects_free(struct effects *effects)
{
    vector_free(&effects->list);
    arena_free(&effects->arena);
}
