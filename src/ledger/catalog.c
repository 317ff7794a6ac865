#include "ledger/catalog.h"

static struct catalog_entry *find(const struct catalog *catalog, enum object_kind kind, atom family,
                                  atom namespace, const char *name)
{
    if (!name || !catalog->entries[kind].count)
        return NULL;

    struct catalog_key key = {family, namespace, atom_find(name)};

    return map_get_bytes(&catalog->by_name[kind], &key, sizeof(key));
}

static void notify(const struct catalog *catalog, const struct object *before,
                   const struct object *after)
{
    VECTOR_EACH (observer, &catalog->observers)
        observer->changed(observer->context, before, after);
}

struct object *catalog_put(struct catalog *catalog, struct object *object, struct origin origin)
{
    struct catalog_entry *entry =
        find(catalog, object->kind, object->family, object->namespace, object->name);

    if (!entry) {
        entry = xcalloc(1, sizeof(*entry));
        entry->key.family = atom_retain(object->family);
        entry->key.namespace = atom_retain(object->namespace);
        entry->key.name = atom_intern(object->name);
        map_put_bytes(&catalog->by_name[object->kind], &entry->key, sizeof(entry->key), entry);
        list_append(&catalog->entries[object->kind], &entry->link);
    }

    struct object *replaced = entry->object;

    if (!replaced || !objects_alike(replaced, object))
        catalog->versions[object->kind]++;
    entry->object = object;
    entry->origin = origin;
    notify(catalog, replaced, object);
    return replaced;
}

struct object *catalog_take(struct catalog *catalog, const struct object *like)
{
    struct catalog_entry *entry =
        find(catalog, like->kind, like->family, like->namespace, like->name);

    if (!entry)
        return NULL;

    struct object *object = entry->object;

    catalog->versions[like->kind]++;
    map_remove_bytes(&catalog->by_name[like->kind], &entry->key, sizeof(entry->key));
    list_remove(&catalog->entries[like->kind], &entry->link);
    atom_release(entry->key.family);
    atom_release(entry->key.namespace);
    atom_release(entry->key.name);
    free(entry);
    notify(catalog, object, NULL);
    return object;
}

const void *catalog_get(const struct catalog *catalog, enum object_kind kind, atom namespace,
                        const char *name)
{
    return catalog_get_in(catalog, kind, NULL, namespace, name);
}

const void *catalog_get_in(const struct catalog *catalog, enum object_kind kind, atom family,
                           atom namespace, const char *name)
{
    const struct catalog_entry *entry = find(catalog, kind, family, namespace, name);

    return entry ? entry->object : NULL;
}

void catalog_free(struct catalog *catalog)
{
    for (size_t kind = 0; kind < OBJECT_KIND_COUNT; kind++) {
        LIST_EACH (entry, &catalog->entries[kind], struct catalog_entry, link)
            object_free(catalog_take(catalog, entry->object));
    }
    vector_free(&catalog->observers);
}
