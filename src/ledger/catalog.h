/* catalog.h - every object but pods, by kind, namespace and name.
 * A zeroed catalog is empty. It owns its objects. Each kind's list is in order of first sight. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "base/vector.h"
#include "model/object.h"

/* Which list-and-watch told of an object, and in which of its lists or the watch that followed. */
struct origin {
    int source;
    uint32_t generation;
};

struct catalog_entry {
    struct link link;
    struct object *object;
    struct origin origin;
    struct catalog_key {
        atom family;
        atom namespace;
        atom name;
    } key;
};

/* Told of each change once it is made. `before` is NULL for a new object, `after` for a gone one.
 */
struct catalog_observer {
    void (*changed)(void *context, const struct object *before, const struct object *after);
    void *context;
};

struct catalog {
    struct map by_name[OBJECT_KIND_COUNT];
    struct list entries[OBJECT_KIND_COUNT];
    uint64_t versions[OBJECT_KIND_COUNT];      /* each moves when an object of its kind changes */
    VECTOR(struct catalog_observer) observers; /* they must outlast catalog_free */
};

/* Takes the object. Hands back the one that it replaces, or NULL. */
struct object *catalog_put(struct catalog *catalog, struct object *object, struct origin origin);
/* Hands back the stored object with the kind, family, namespace and name of `like`, or NULL. */
struct object *catalog_take(struct catalog *catalog, const struct object *like);
/* The struct of that kind, borrowed until it is replaced or taken; NULL if there is none. */
const void *catalog_get(const struct catalog *catalog, enum object_kind kind, atom namespace,
                        const char *name);
/* The same, for a kind whose objects have a family. */
const void *catalog_get_in(const struct catalog *catalog, enum object_kind kind, atom family,
                           atom namespace, const char *name);
void catalog_free(struct catalog *catalog);
