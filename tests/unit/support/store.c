#include "support/store.h"

#include <stdio.h>

#include "support/test.h"

struct object *record_decode(const struct record *record)
{
    struct decode_options options = {.manifest = true};
    struct error error;
    struct object *object = kind_decode(record->kind, record->tree, &options, &error);

    if (!object)
        fail_msg("%s: %s", record->key, error.message);
    return object;
}

static void decode_again(struct record *record)
{
    object_free(record->object);
    record->object = record_decode(record);
}

struct record *store_find(const struct store *store, const char *kind, const char *name)
{
    char key[512];

    snprintf(key, sizeof(key), "%s %s", kind, name);
    return map_get_string(&store->by_key, key);
}

struct record *store_put(struct store *store, const struct value *tree)
{
    const char *kind = value_text_at(tree, "kind");
    const char *namespace = value_text_at(tree, "metadata.namespace");
    bool qualified = namespace && strcmp(namespace, "default") != 0;
    char name[400];

    snprintf(name, sizeof(name), "%s%s%s", qualified ? namespace : "", qualified ? "/" : "",
             value_text_at(tree, "metadata.name"));

    struct record *record = store_find(store, kind, name);

    if (!record) {
        record = xcalloc(1, sizeof(*record));
        record->name = arena_copy(&record->arena, name);
        record->key = arena_format(&record->arena, "%s %s", kind, name);
        map_put_string(&store->by_key, record->key, record);
        list_append(&store->records, &record->link);
    }
    record->kind = kind_find(value_text_at(tree, "apiVersion"), kind);
    if (!record->kind)
        fail_msg("berth doesn't read %s", kind);
    record->tree = value_copy(&record->arena, tree);
    decode_again(record);
    return record;
}

static bool has_key(const struct value *object, const char *key)
{
    VALUE_EACH (member, object) {
        if (strcmp(member->key, key) == 0)
            return true;
    }
    return false;
}

static struct value *merge(struct arena *arena, const struct value *target,
                           const struct value *patch)
{
    if (patch->type != VALUE_OBJECT)
        return value_copy(arena, patch);

    struct value *merged = value_create(arena, VALUE_OBJECT, NULL);

    VALUE_EACH (kept, target && target->type == VALUE_OBJECT ? target : NULL) {
        if (!has_key(patch, kept->key))
            value_append(merged, kept->key, value_copy(arena, kept));
    }
    VALUE_EACH (change, patch) {
        if (change->type != VALUE_NULL)
            value_append(merged, arena_copy(arena, change->key),
                         merge(arena, value_get(target, change->key), change));
    }
    return merged;
}

void store_patch(struct record *record, const struct value *patch)
{
    record->tree = merge(&record->arena, record->tree, patch);
    decode_again(record);
}

void store_remove(struct store *store, struct record *record)
{
    map_remove_string(&store->by_key, record->key);
    list_remove(&store->records, &record->link);
    object_free(record->object);
    arena_free(&record->arena);
    free(record);
}

void store_free(struct store *store)
{
    LIST_EACH (record, &store->records, struct record, link)
        store_remove(store, record);
}
