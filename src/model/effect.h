/* effect.h - what the engine asks its driver to do.
 *
 * A zeroed list is empty. Its strings belong to its arena. Objects and node names are borrowed from
 * the engine, and are valid until the next event is applied.
 */
#pragma once

#include "model/pod.h"
#include "model/reason.h"

enum incident_kind {
    INCIDENT_RESERVED,
    INCIDENT_UNRESERVED,
    INCIDENT_PLACED_ON_RESERVED, /* by the unit that reserved the node, or by another */
    INCIDENT_SIZE_MISMATCH,      /* a member is not the size that its role declared */
};

/* Something that happened to a pod, its application and a node. It outlasts all three. */
struct incident {
    enum incident_kind kind;
    const char *namespace;
    const char *pod_name;
    const char *pod_uid;
    const char *scheduler_name;
    const char *application; /* the gang's name, or else the pod's application; may be NULL */
    const char *node;        /* NULL if it concerns no node */
    const char *node_uid;
    const char *message;
};

enum eviction_rule {
    EVICTION_BY_PRIORITY,
    EVICTION_BY_RECLAIM,
    EVICTION_BY_RELEASE, /* of a gang that is not whole */
    EVICTION_RULE_COUNT,
};

static inline const char *eviction_rule_name(enum eviction_rule rule)
{
    static const char *const names[EVICTION_RULE_COUNT] = {"priority", "reclaim", "gang_release"};

    return names[rule];
}

enum effect_type {
    EFFECT_BIND,    /* answer it with EVENT_BIND_DONE or EVENT_BIND_FAILED */
    EFFECT_WAITING, /* the pod has begun to wait, or now waits for another cause */
    EFFECT_EVICT,   /* delete the pod; if that fails for good, answer with EVENT_EVICT_FAILED */
    EFFECT_FAIL,    /* set the phase of a waiting pod to Failed, since its gang has timed out */
    EFFECT_GANG_STATUS,
    EFFECT_QUEUE_STATUS,
    EFFECT_INCIDENT,
    /* Keep the volume for the claim, or with no volume select the node for it. Only a failure is
     * answered, with EVENT_CLAIM_FAILED. */
    EFFECT_BIND_CLAIM,
    /* These two come only from an engine that shares the cluster: see model/instance.h. */
    EFFECT_ASSIGN,
    EFFECT_BULLETIN, /* publish it; with a message, the instance is refused and should end */
};

struct effect {
    enum effect_type type;
    const struct pod *pod;
    const char *node;              /* BIND, BIND_CLAIM, EVICT; WAITING: its nomination, or NULL */
    enum reason reason;            /* WAITING */
    const char *message;           /* WAITING, EVICT and FAIL */
    const struct start_mark *mark; /* BIND: to be written on the Binding; may be NULL */
    const struct device_grants *grants; /* BIND: its parts of shared devices; may be NULL */
    millis waited;                      /* BIND: how long the pod has waited */
    enum eviction_rule rule;            /* EVICT */
    const struct pod *claimant;         /* EVICT: NULL when a gang that is not whole is released */
    const struct gang_object *gang;     /* GANG_STATUS, which has no pod */
    const struct gang_status *status;
    const struct queue_object *queue; /* QUEUE_STATUS, which has no pod */
    struct resources usage;           /* its own and its descendants' */
    const struct incident *incident;  /* INCIDENT, which has no pod */
    const struct claim *claim;        /* BIND_CLAIM */
    const struct volume *volume;
    const struct assignment *assignment; /* ASSIGN */
    const struct bulletin *bulletin;     /* BULLETIN, which has no pod */
};

struct effects {
    VECTOR(struct effect) list;
    struct arena arena;
    /* If set, a step hands it the list between placements, and then empties the list, which so
     * stays short. It must not call the engine but to view, and rules out a chronicler. */
    void (*drain)(void *context, const struct effects *effects);
    void *context;
};

static inline void effects_drain(struct effects *effects)
{
    if (!effects->drain)
        return;
    effects->drain(effects->context, effects);
    effects->list.count = 0;
}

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
