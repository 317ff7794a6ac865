/* plan.h - the engine run once over users' files, with no cluster.
 * A plan owns all that it points to, and borrows its request only while it is made. */
#pragma once

#include "engine/engine.h"
#include "offline/manifests.h"

struct plan_request {
    SLICE(const char *) paths;
    struct policy *policy; /* plan_create takes it, also on failure */
    const char *explained; /* "NAMESPACE/NAME", or NULL */
};

struct plan {
    struct arena arena;
    struct manifests manifests; /* its roster has each pod's outcome */
    struct engine *engine;
    struct pod_records placed;      /* in the order of the decisions */
    struct pod_records evicted;     /* likewise */
    VECTOR(struct object *) ending; /* stand-ins for the step's victims, to delete them by */
    double load_seconds;
    double schedule_seconds;

    /* If the request named a pod. */
    const struct pod_record *explained;
    struct explanation explanation;
};

/* NULL if the input is bad, or lacks the pod to be explained. */
struct plan *plan_create(const struct plan_request *request, struct error *error);
/* Accepts NULL. */
void plan_free(struct plan *plan);

/* For a record whose outcome is OUTCOME_EVICTED. */
static inline struct eviction_view eviction_of(const struct pod_record *victim)
{
    return (struct eviction_view){victim->id, victim->claimant ? victim->claimant->id : NULL,
                                  victim->node, victim->message};
}
