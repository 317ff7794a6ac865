/* What the vGPU plugin and a scheduler write on a node: its devices, and its lock. */
#include "dialect/kubernetes/decoder.h"
#include "dialect/volcano/vgpu.h"

#define REGISTER_KEY "volcano.sh/node-vgpu-register"

enum field {
    ID,
    SLOTS,
    MEMORY,
    MODEL,
    HEALTH,
    MODE, /* older plugins don't write it */
};

struct registration {
    struct device devices[MOST_DEVICES]; /* their strings are not yet atoms */
    size_t count;
    size_t in_mig_mode;
};

/* NULL, or what is wrong with the entry. */
static const char *add_device(struct registration *found, const struct vgpu_entry *entry)
{
    const char *const *fields = entry->fields;
    struct device device = {.id = fields[ID], .model = fields[MODEL]};

    if (found->count == MOST_DEVICES)
        return "is one more than berth can track on a node";
    if (entry->count <= HEALTH || !*device.id || strchr(device.id, ';'))
        return "must read UUID,SLOTS,MEMORY,MODEL,HEALTHY,MODE";
    if (!vgpu_parse_number(fields[SLOTS], 0, INT32_MAX, &device.slots))
        return "must have a whole number of slots";
    if (!vgpu_parse_number(fields[MEMORY], 1, INT32_MAX, &device.memory))
        return "must have a whole amount of memory above 0";
    if (!string_listed(fields[HEALTH], NAMES("true", "false")))
        return "must have a health of true or false";
    for (size_t i = 0; i < found->count; i++) {
        if (string_equal(found->devices[i].id, device.id))
            return "has the UUID of an earlier one";
    }

    bool is_mig = string_equal(fields[MODE], "mig");

    device.healthy = string_equal(fields[HEALTH], "true") && !is_mig;
    found->in_mig_mode += is_mig;
    found->devices[found->count++] = device;
    return NULL;
}

/* The kubelet checks no resource that its node doesn't list, so the devices alone set the limit. */
static void offer_if_unlisted(struct node *node, const char *name, int64_t amount)
{
    if (!resources_find(&node->allocatable, atom_find(name)))
        resources_set(&node->allocatable, &node->object.arena, name, amount);
}

static void keep_devices(const struct registration *found, struct node *node)
{
    struct arena *arena = &node->object.arena;
    int64_t memory = 0;

    arena_slice(arena, &node->devices, found->count);
    for (size_t i = 0; i < found->count; i++) {
        struct device *device = &node->devices.items[i];

        *device = found->devices[i];
        device->id = arena_atom(arena, device->id);
        device->model = arena_atom(arena, device->model);
        memory += device->memory;
    }
    offer_if_unlisted(node, VGPU_MEMORY, memory);
    offer_if_unlisted(node, VGPU_CORES, (int64_t)found->count * 100);
}

void vgpu_read_node(const struct value *annotations, struct node *node)
{
    const struct value *value = value_get(annotations, REGISTER_KEY);

    if (!value)
        return;

    char *text = xstrdup(value->text ? value->text : "not text");
    struct registration found = {0};
    struct vgpu_entry entry;
    const char *fault = NULL;

    for (char *rest = text; !fault && vgpu_next_entry(&rest, &entry);)
        fault = add_device(&found, &entry);
    if (fault)
        node->flaw = arena_format(&node->object.arena,
                                  REGISTER_KEY ": device %zu %s, so the node shares no GPUs",
                                  found.count, fault);
    else if (found.in_mig_mode)
        node->flaw = REGISTER_KEY ": berth doesn't divide GPUs in MIG mode, so they take no pods";
    if (!fault && found.in_mig_mode < found.count)
        keep_devices(&found, node);
    free(text);
}

void vgpu_write_lock(struct text *out, const char *version, const char *stamp)
{
    struct json_writer json = {.out = out};

    json_begin_object(&json, NULL);
    json_begin_object(&json, "metadata");
    json_string(&json, "resourceVersion", version);
    json_begin_object(&json, "annotations");
    json_string(&json, VGPU_LOCK_KEY, stamp);
    json_end_object(&json);
    json_end_object(&json);
    json_end_object(&json);
}
