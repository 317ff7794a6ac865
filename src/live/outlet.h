/* outlet.h - turns the engine's effects into writes; each sort of write has a file of its own.
 *
 * A pod's bind, status and eviction are all keyed by its UID, so the writer never lets them race.
 */
#pragma once

#include <limits.h>

#include "base/map.h"
#include "dialect/kinds.h"
#include "dialect/kubernetes/status.h"
#include "kube/writer.h"
#include "live/node_locks.h"
#include "model/activity.h"
#include "model/effect.h"
#include "model/event.h"

/* It outlives the writes made through it. */
struct outlet {
    struct writer *writer;
    /* Tells the engine how a write ended. */
    void (*apply)(void *context, const struct event *event);
    void *context;
    bool standing_by; /* then nothing may be submitted */
    char host[HOST_NAME_MAX + 1];
    uint64_t last_serial; /* of a notice */
    /* For each family of gangs that has a status: the kind, and so the version, last seen. */
    struct map kind_of_family;
    struct activity activity;
    struct node_locks locks;
};

/* What a write about a pod must remember, since the engine's pod doesn't last. */
struct pod_facts {
    struct pod_reference pod;
    const char *kind; /* as in struct notice; a constant */
    const char *scheduler;
    const char *detail; /* a node or a message */
    millis waited;      /* before it was placed; only for a bind */
};

struct pod_write {
    struct write write;
    struct outlet *outlet;
    struct pod_facts facts;
};

void outlet_send(struct outlet *outlet, const struct effect *effect);

/* The rest is for the files of each sort of write. */

struct pod_facts pod_facts_of(const struct pod *pod, const char *detail);
/* One block: a zeroed struct of this size that starts with a pod_write, and copies of the facts.
 * Its key is the pod's UID. */
NEVER_NULL void *pod_write_create(struct outlet *outlet, const struct write_type *type, size_t size,
                                  const struct pod_facts *facts);
/* The subresource is "" or starts with a slash. */
void pod_write_path(const struct pod_write *write, const char *subresource, struct text *path);
/* A write whose path and body are known at once; all three strings are copied. Its type's build is
 * prepared_write_build, which makes it a merge patch, or a function that calls that. */
NEVER_NULL struct write *prepared_write_create(const struct write_type *type, const char *key,
                                               const char *path, const struct text *body);
void prepared_write_build(struct write *write, struct write_request *request);
/* As write_judge_report, for a request that names its object's UID. */
enum write_verdict judge_guarded_write(struct write *write, const struct http_response *response);

void bind_submit(struct outlet *outlet, const struct effect *effect);
/* Frees a bind that was never submitted, and tells the engine that it has failed. */
void bind_give_up(struct pod_write *write, const char *message);
void assign_submit(struct outlet *outlet, const struct effect *effect);
void claim_submit(struct outlet *outlet, const struct effect *effect);
void evict_submit(struct outlet *outlet, const struct effect *effect);
void fail_submit(struct outlet *outlet, const struct effect *effect);
void gang_status_submit(struct outlet *outlet, const struct effect *effect);
void incident_submit(struct outlet *outlet, const struct incident *incident);
void queue_status_submit(struct outlet *outlet, const struct effect *effect);
void unclaimed_submit(struct outlet *outlet, const struct pod *pod);
void waiting_submit(struct outlet *outlet, const struct effect *effect);
/* The detail is the message, and the reason a constant. The nominated node may be NULL. The flag
 * says that the pod shows some cause already. */
void waiting_tell(struct outlet *outlet, const struct pod_facts *facts, const char *reason,
                  const char *nominated, bool shows_cause);
/* The detail is the node for NOTICE_SCHEDULED, and otherwise the note. */
void notice_submit(struct outlet *outlet, const struct notice_type *type,
                   const struct pod_facts *facts);
