#include "model/object.h"

#include "model/namespace.h"
#include "model/pod.h"
#include "model/pod_set.h"

void *object_create(enum object_kind kind, size_t size)
{
    /* Enough for a name, a UID and a few atoms, so that most objects are one allocation. */
    enum {
        USUAL_EXTRA = 176
    };

    return object_create_with_room(kind, size, USUAL_EXTRA);
}

void *object_create_with_room(enum object_kind kind, size_t size, size_t extra)
{
    struct arena arena = {0};

    arena_reserve(&arena, size + extra);

    struct object *object = arena_alloc(&arena, 1, size);

    object->arena = arena;
    object->kind = kind;
    return object;
}

bool objects_alike(const struct object *a, const struct object *b)
{
    switch (a->kind) {
    case OBJECT_SERVICE:
    case OBJECT_REPLICA_SET:
    case OBJECT_STATEFUL_SET:
    case OBJECT_REPLICATION_CONTROLLER:
        return selectors_equal(&((const struct pod_set *)a)->selector,
                               &((const struct pod_set *)b)->selector);
    case OBJECT_QUEUE:
        return ((const struct queue_object *)a)->digest == ((const struct queue_object *)b)->digest;
    default:
        return false;
    }
}

const char *object_flaw(const struct object *object)
{
    switch (object->kind) {
    case OBJECT_POD:
        return ((const struct pod *)object)->flaw;
    case OBJECT_NODE:
        return ((const struct node *)object)->flaw;
    case OBJECT_QUEUE:
        return ((const struct queue_object *)object)->warning;
    default:
        return NULL;
    }
}

void object_free(struct object *object)
{
    if (!object)
        return;
    if (object->kind == OBJECT_POD) {
        const struct pod *pod = (const struct pod *)object;

        shape_release(pod->shape);
        identity_release(pod->identity);
        device_grants_release(pod->grants);
        gang_rules_release(pod->membership ? pod->membership->rules : NULL);
    } else if (object->kind == OBJECT_GANG) {
        VECTOR_EACH (part, &((const struct gang_object *)object)->parts)
            gang_rules_release(part->rules);
    }

    struct arena arena = object->arena;

    arena_free(&arena);
}
