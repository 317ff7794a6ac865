#include "model/object.h"

#include "model/pod.h"

void *object_create(enum object_kind kind, size_t size)
{
    /* Enough for a name, a UID and a few atoms, so that most objects are one allocation. */
    enum {
        USUAL_EXTRA = 176
    };
    struct arena arena = {0};

    arena_reserve(&arena, size + USUAL_EXTRA);

    struct object *object = arena_alloc(&arena, 1, size);

    object->arena = arena;
    object->kind = kind;
    return object;
}

void object_free(struct object *object)
{
    if (!object)
        return;
    if (object->kind == OBJECT_POD) {
        const struct pod *pod = (const struct pod *)object;

        shape_release(pod->shape);
        identity_release(pod->identity);
    }

    struct arena arena = object->arena;

    arena_free(&arena);
}
