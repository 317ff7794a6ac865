/* object.h - what every thing that berth is told about has in common.
 *
 * Each kind's struct starts with a struct object, whose arena holds the struct itself and all that
 * it points to. An object has one owner, and is not changed once its dialect has filled it in: an
 * update is a new object. Fields that berth doesn't read are not kept.
 */
#pragma once

#include "base/arena.h"

enum object_kind {
    OBJECT_POD,
    OBJECT_NODE,
    OBJECT_GANG,
    OBJECT_NETWORK_DOMAIN,
    OBJECT_PRIORITY_CLASS,
    OBJECT_QUEUE,
    OBJECT_RESOURCE_QUOTA,
    OBJECT_BUDGET,
    OBJECT_NAMESPACE,
    OBJECT_SERVICE,
    OBJECT_REPLICA_SET,
    OBJECT_STATEFUL_SET,
    OBJECT_REPLICATION_CONTROLLER,
    OBJECT_CLAIM,
    OBJECT_VOLUME,
    OBJECT_STORAGE_CLASS,
    OBJECT_CSI_NODE,
    OBJECT_CSI_DRIVER,
    OBJECT_STORAGE_CAPACITY,
    OBJECT_VOLUME_ATTACHMENT,
    OBJECT_KIND_COUNT,
};

struct object {
    struct arena arena;
    enum object_kind kind;
    atom family;    /* its API group, for a kind that several groups define; else NULL */
    atom namespace; /* NULL for cluster-wide kinds */
    const char *name;
    const char *uid; /* never NULL for a pod; offline drivers make one up */
    millis created;  /* 0 if unknown; then what came first is older */
};

/* A zeroed struct of the given size that starts with a struct object. */
NEVER_NULL void *object_create(enum object_kind kind, size_t size);
/* The same, when the caller knows how much more its arena will be asked for. */
NEVER_NULL void *object_create_with_room(enum object_kind kind, size_t size, size_t extra);
/* True if both are known to mean the same to placement, as after a change of status alone. Nodes
 * and pods are compared elsewhere. */
bool objects_alike(const struct object *a, const struct object *b);
/* What berth has passed over in an object that it uses all the same; NULL if nothing. */
const char *object_flaw(const struct object *object);
/* Accepts NULL. */
void object_free(struct object *object);
