/* store.h - the API objects of a simulated cluster, as trees, in order of creation.
 * A zeroed store is empty. It owns its records. Objects are named "NAME" in the default namespace
 * or outside any, and "NAMESPACE/NAME" elsewhere. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "dialect/kinds.h"

struct record {
    struct link link;
    struct arena arena;
    const struct kind *kind;
    const char *key;
    const char *name;
    struct value *tree;
    struct object *object; /* the tree, decoded */
};

struct store {
    struct list records;
    struct map by_key;
};

/* Copies the tree, replacing any object of its kind and name. */
struct record *store_put(struct store *store, const struct value *tree);
/* Applies a JSON merge patch. */
void store_patch(struct record *record, const struct value *patch);
/* NULL if there is none. */
struct record *store_find(const struct store *store, const char *kind, const char *name);
void store_remove(struct store *store, struct record *record);
void store_free(struct store *store);

/* A fresh copy, as a driver would hand to the engine. */
struct object *record_decode(const struct record *record);
