#include "dialect/kubernetes/constraints.h"
#include "dialect/kubernetes/objects.h"
#include "dialect/volcano/vgpu.h"

static void read_taints(struct decoder *decoder, const struct value *list, struct node *node)
{
    struct arena *arena = &node->object.arena;
    size_t i = 0;

    arena_slice(arena, &node->taints, count_of(list));
    VALUE_EACH (item, list) {
        struct taint *taint = &node->taints.items[i++];

        read_mapping(decoder, item, NAMES("key", "value", "effect", "timeAdded"));
        taint->key = arena_atom(arena, read_label_key(decoder, item, "key"));
        taint->value = arena_atom(arena, read_string(decoder, value_get(item, "value"), ""));
        taint->effect = read_taint_effect(decoder, read_required(decoder, item, "effect"));
    }
}

static size_t count_image_names(const struct value *list)
{
    size_t count = 0;

    VALUE_EACH (item, list)
        count += count_of(value_get(item, "names"));
    return count;
}

static void read_images(struct decoder *decoder, const struct value *list, struct node *node)
{
    struct arena *arena = &node->object.arena;

    node->images.items = arena_alloc(arena, count_image_names(list), sizeof(struct image));
    VALUE_EACH (item, list) {
        read_mapping(decoder, item, NAMES("names", "sizeBytes"));

        /* The server takes any size, and a node must not be lost for a silly one. */
        int64_t size = read_int64(decoder, value_get(item, "sizeBytes"), INT64_MIN, INT64_MAX, 0);

        VALUE_EACH (name, read_list(decoder, value_get(item, "names"))) {
            node->images.items[node->images.count++] =
                (struct image){arena_atom(arena, read_string(decoder, name, "")), MAX(size, 0)};
        }
    }
}

static void read_node(struct decoder *decoder, const struct value *value, struct node *node)
{
    struct arena *arena = &node->object.arena;
    const struct value *spec = read_mapping(decoder, value_get(value, "spec"),
                                            NAMES("taints", "unschedulable", "podCIDR", "podCIDRs",
                                                  "providerID", "configSource", "externalID"));
    const struct value *status =
        read_mapping(decoder, value_get(value, "status"),
                     NAMES("allocatable", "capacity", "images", "conditions", "addresses", "phase",
                           "nodeInfo", "daemonEndpoints", "volumesInUse", "volumesAttached",
                           "config", "runtimeHandlers", "features"));
    const struct value *allocatable = value_get(status, "allocatable");

    if (!allocatable && decoder->manifest)
        allocatable = value_get(status, "capacity");
    node->labels = read_labels(decoder, arena, value_at(value, "metadata.labels"));
    node->allocatable = read_resources(decoder, arena, allocatable);
    node->unschedulable = read_bool(decoder, value_get(spec, "unschedulable"));
    read_taints(decoder, read_list(decoder, value_get(spec, "taints")), node);
    read_images(decoder, read_list(decoder, value_get(status, "images")), node);
    vgpu_read_node(value_at(value, "metadata.annotations"), node);
}

/* So that most nodes are one allocation, with nothing to spare. */
static size_t room_for_node(const struct value *value)
{
    size_t labels = count_of(value_at(value, "metadata.labels"));
    size_t amounts = count_of(value_at(value, "status.allocatable"));
    size_t taints = count_of(value_at(value, "spec.taints"));
    size_t images = count_image_names(value_at(value, "status.images"));

    return room_for_metadata(value) + labels * sizeof(struct label) +
           amounts * sizeof(struct amount) + taints * sizeof(struct taint) +
           images * sizeof(struct image) +
           arena_room_for_atoms(2 * labels + amounts + 2 * taints + images);
}

struct object *node_decode(const struct value *value, const struct decode_options *options,
                           struct error *error)
{
    struct node *node = object_create_with_room(OBJECT_NODE, sizeof(*node), room_for_node(value));
    struct decoder decoder;

    decoder_init(&decoder, value, options->manifest, error);
    read_mapping(&decoder, value, NAMES("apiVersion", "kind", "metadata", "spec", "status"));
    if (read_metadata(&decoder, value, false, NULL, &node->object))
        read_node(&decoder, value, node);
    if (!decoder.failed)
        return &node->object;
    object_free(&node->object);
    return NULL;
}
