#include "live/config_map.h"

#include "base/hash.h"
#include "base/log.h"
#include "dialect/kubernetes/names.h"
#include "kube/reflector.h"

struct config_map {
    struct arena arena; /* holds the next three */
    const char *namespace;
    const char *name;
    const char *title; /* for messages */

    struct reflector *reflector;
    loop_callback on_change;
    void *context;
    bool in_list; /* the list that is open has mentioned it */

    struct arena version; /* holds the next two */
    const char *uid;
    const struct value *document; /* NULL while it doesn't exist */
    uint64_t digest;              /* of its data; 0 while it doesn't exist */
};

struct config_map *config_map_create(const char *id, struct error *error)
{
    const char *slash = strchr(id, '/');

    if (!slash) {
        error_set(error, "\"%.80s\" must be NAMESPACE/NAME", id);
        return NULL;
    }

    struct config_map *map = xcalloc(1, sizeof(*map));

    map->namespace = arena_copy_bytes(&map->arena, id, (size_t)(slash - id));
    map->name = arena_copy(&map->arena, slash + 1);
    map->title = arena_format(&map->arena, "ConfigMap %s", id);
    map->uid = "";
    if (namespace_name_fault(map->namespace))
        error_set(error, "the namespace \"%.80s\" must %s", map->namespace,
                  namespace_name_fault(map->namespace));
    else if (object_name_fault(map->name))
        error_set(error, "the name \"%.80s\" must %s", map->name, object_name_fault(map->name));
    else
        return map;
    config_map_destroy(map);
    return NULL;
}

/* The copy has no lines, so that an error gives only the line within an entry. */
static uint64_t keep_data(struct config_map *map, const struct value *object)
{
    static const char *const parts[] = {"data", "binaryData"};
    struct arena *arena = &map->version;
    struct value *document = value_create(arena, VALUE_OBJECT, NULL);
    const char *uid = value_text_at(object, "metadata.uid");
    uint64_t digest = 0;

    value_add_string(arena, document, "kind", "ConfigMap");
    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        struct value *entries = value_add_object(arena, document, parts[i]);

        digest = hash_string(parts[i], digest);
        VALUE_EACH (entry, value_get(object, parts[i])) {
            value_add_string(arena, entries, arena_copy(arena, entry->key),
                             entry->text ? entry->text : "");
            digest = hash_string(entry->text, hash_string(entry->key, digest));
        }
    }
    map->document = document;
    map->uid = arena_copy(arena, uid ? uid : "");
    return digest | 1;
}

static void on_object(void *context, const struct value *object, bool deleted)
{
    struct config_map *map = context;
    uint64_t before = map->digest;

    arena_reset(&map->version);
    map->document = NULL;
    map->uid = "";
    map->digest = deleted ? 0 : keep_data(map, object);
    map->in_list = true;
    if (map->digest != before)
        map->on_change(map->context);
}

static void on_list_begin(void *context)
{
    struct config_map *map = context;

    map->in_list = false;
}

static void on_list_end(void *context)
{
    struct config_map *map = context;

    if (map->in_list)
        return;
    log_warning("%s does not exist; waiting for it", map->title);
    on_object(map, NULL, true);
}

void config_map_follow(struct config_map *map, struct kube_client *client, loop_callback on_change,
                       void *context)
{
    struct reflector_options options = {
        .api_version = "v1",
        .plural = "configmaps",
        .namespace = map->namespace,
        .field_selector = arena_format(&map->arena, "metadata.name=%s", map->name),
        .on_list_begin = on_list_begin,
        .on_object = on_object,
        .on_list_end = on_list_end,
        .context = map,
    };

    map->on_change = on_change;
    map->context = context;
    map->reflector = reflector_start(client, &options);
}

void config_map_destroy(struct config_map *map)
{
    if (!map)
        return;
    reflector_destroy(map->reflector);
    arena_free(&map->version);
    arena_free(&map->arena);
    free(map);
}

bool config_map_exists(const struct config_map *map)
{
    return map->document;
}

struct pod_reference config_map_reference(const struct config_map *map)
{
    return (struct pod_reference){map->namespace, map->name, map->uid};
}

bool config_map_merge(const struct config_map *map, struct config *config, struct error *error)
{
    if (!map->document)
        return error_set(error, "%s: it does not exist", map->title);
    return config_read_document(config, map->title, map->document, error);
}
