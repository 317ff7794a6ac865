#include "dialect/kubernetes/storage.h"

#include "dialect/kubernetes/selectors.h"
#include "dialect/kubernetes/volume_sources.h"

#define OLD_CLASS_ANNOTATION "volume.beta.kubernetes.io/storage-class"
#define OBJECT_FIELDS "apiVersion", "kind", "metadata"

static atom read_atom(struct decoder *decoder, struct arena *arena, const struct value *value)
{
    return arena_atom(arena, read_string(decoder, value, NULL));
}

static const struct value *annotation(const struct value *object, const char *key)
{
    return value_get(value_at(object, "metadata.annotations"), key);
}

static int64_t read_size(struct decoder *decoder, const struct value *value)
{
    return value ? quantity_to_amount(read_quantity(decoder, value), RESOURCE_MEMORY) : NO_SIZE;
}

/* Claims and volumes */

static const struct value *class_field(const struct value *object)
{
    const struct value *older = annotation(object, OLD_CLASS_ANNOTATION);

    return older ? older : value_at(object, "spec.storageClassName");
}

static unsigned read_access_modes(struct decoder *decoder, const struct value *spec)
{
    /* In the order of enum access_mode's bits. */
    const char *const *names =
        NAMES("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod");
    const struct value *list = read_list(decoder, read_required(decoder, spec, "accessModes"));
    unsigned modes = 0;

    VALUE_EACH (item, list)
        modes |= 1U << read_choice(decoder, item, names, 0);
    if (list && !modes)
        value_fail(list, decoder_fault(decoder), "needs at least one access mode");
    return modes;
}

static struct volume_traits read_traits(struct decoder *decoder, struct arena *arena,
                                        const struct value *object, const struct value *amounts)
{
    const struct value *spec = value_get(object, "spec");
    struct volume_traits traits;

    traits.class_name = read_atom(decoder, arena, class_field(object));
    traits.attributes_class =
        read_atom(decoder, arena, value_get(spec, "volumeAttributesClassName"));
    traits.size = read_size(decoder, read_required(decoder, amounts, "storage"));
    traits.access_modes = read_access_modes(decoder, spec);
    traits.block =
        read_choice(decoder, value_get(spec, "volumeMode"), NAMES("Filesystem", "Block"), 0);
    return traits;
}

struct claim_spec read_claim_spec(struct decoder *decoder, struct arena *arena,
                                  const struct value *value)
{
    const struct value *spec = read_mapping(
        decoder, read_required(decoder, value, "spec"),
        NAMES("accessModes", "selector", "resources", "volumeName", "storageClassName",
              "volumeMode", "dataSource", "dataSourceRef", "volumeAttributesClassName"));
    const struct value *resources = read_mapping(decoder, read_required(decoder, spec, "resources"),
                                                 NAMES("requests", "limits"));
    struct claim_spec result = {.wants_default_class = !class_field(value)};

    result.traits =
        read_traits(decoder, arena, value, read_required(decoder, resources, "requests"));
    result.selector = read_selector(decoder, arena, value_get(spec, "selector"));
    result.volume_name = read_atom(decoder, arena, value_get(spec, "volumeName"));
    return result;
}

static void read_claim(struct decoder *decoder, const struct value *value, struct object *object)
{
    struct claim *claim = (struct claim *)object;
    struct arena *arena = &object->arena;
    const struct value *phase_field = value_at(value, "status.phase");
    enum {
        PENDING,
        BOUND,
        LOST
    };
    int phase = read_choice(decoder, phase_field, NAMES("Pending", "Bound", "Lost"), PENDING);

    claim->version = arena_copy(arena, value_text_at(value, "metadata.resourceVersion"));
    claim->spec = read_claim_spec(decoder, arena, value);
    claim->owner_uid = read_owner(decoder, arena, value_at(value, "metadata.ownerReferences")).uid;
    claim->selected_node = read_atom(decoder, arena, annotation(value, SELECTED_NODE_ANNOTATION));
    claim->lost = phase == LOST;
    claim->terminating = value_at(value, "metadata.deletionTimestamp") != NULL;
    claim->unseen = decoder->checks_fields && !phase_field;
    /* Someone who writes a claim by hand doesn't add the controller's mark. */
    claim->bound =
        claim->spec.volume_name && (annotation(value, "pv.kubernetes.io/bind-completed") ||
                                    claim->unseen || (decoder->checks_fields && phase == BOUND));
}

/* Splits "a__b". False if a part is empty, which makes kube-scheduler pass over the label. */
static bool split_zones(struct arena *arena, const char *text, struct atoms *out)
{
    static const char separator[] = "__";

    out->items = arena_alloc(arena, strlen(text) / strlen(separator) + 1, sizeof(atom));
    for (;;) {
        const char *end = strstr(text, separator);
        size_t length = end ? (size_t)(end - text) : strlen(text);

        if (!length)
            return false;
        out->items[out->count++] = arena_atom(arena, arena_copy_bytes(arena, text, length));
        if (!end)
            return true;
        text = end + strlen(separator);
    }
}

static void read_zones(struct volume *volume)
{
    struct arena *arena = &volume->object.arena;

    for (size_t i = 0; i < ZONE_LABEL_COUNT; i++) {
        struct zone_rule rule = {.key = atom_find(zone_labels[i].key)};
        atom text = rule.key ? labels_get(&volume->labels, rule.key) : NULL;

        if (!text || !split_zones(arena, text, &rule.values))
            continue;
        if (!volume->zones.items)
            volume->zones.items = arena_alloc(arena, ZONE_LABEL_COUNT, sizeof(rule));
        rule.newer_key = arena_atom(arena, zone_labels[i].newer_key);
        volume->zones.items[volume->zones.count++] = rule;
    }
}

static struct volume_handle read_handle(struct decoder *decoder, struct arena *arena,
                                        const struct value *spec)
{
    const struct value *csi = read_mapping(decoder, value_get(spec, "csi"), NULL);
    struct disk disk = {0};

    if (csi) {
        disk.handle.driver = read_atom(decoder, arena, read_required(decoder, csi, "driver"));
        disk.handle.id = read_atom(decoder, arena, read_required(decoder, csi, "volumeHandle"));
    } else {
        read_disk(decoder, arena, spec, &disk);
    }
    return disk.handle;
}

static void read_volume(struct decoder *decoder, const struct value *value, struct object *object)
{
    struct volume *volume = (struct volume *)object;
    struct arena *arena = &object->arena;
    const struct value *spec =
        read_mapping(decoder, read_required(decoder, value, "spec"),
                     NAMES("accessModes", "capacity", "claimRef", "mountOptions", "nodeAffinity",
                           "persistentVolumeReclaimPolicy", "storageClassName", "volumeMode",
                           "volumeAttributesClassName", "local", COMMON_VOLUME_SOURCES));
    const struct value *affinity =
        read_mapping(decoder, value_get(spec, "nodeAffinity"), NAMES("required"));
    const struct value *claim = read_mapping(decoder, value_get(spec, "claimRef"), NULL);
    const char *phase = read_string(decoder, value_at(value, "status.phase"), NULL);

    volume->version = arena_copy(arena, value_text_at(value, "metadata.resourceVersion"));
    volume->traits = read_traits(decoder, arena, value, read_required(decoder, spec, "capacity"));
    volume->labels = read_labels(decoder, arena, value_at(value, "metadata.labels"));
    volume->affinity = read_node_selector(decoder, arena, value_get(affinity, "required"));
    volume->handle = read_handle(decoder, arena, spec);
    read_zones(volume);
    if (claim) {
        volume->claim.namespace = read_atom(decoder, arena, value_get(claim, "namespace"));
        volume->claim.name = arena_atom(arena, read_string(decoder, value_get(claim, "name"), ""));
        volume->claim.uid = read_atom(decoder, arena, value_get(claim, "uid"));
    }
    volume->available = phase ? string_equal(phase, "Available") : decoder->checks_fields;
    volume->terminating = value_at(value, "metadata.deletionTimestamp") != NULL;
}

/* Classes and drivers */

static struct node_term read_topology(struct decoder *decoder, struct arena *arena,
                                      const struct value *value)
{
    read_mapping(decoder, value, NAMES("matchLabelExpressions"));

    const struct value *list = read_list(decoder, value_get(value, "matchLabelExpressions"));
    struct node_term term = {.labels.present = true};
    size_t i = 0;

    arena_slice(arena, &term.labels.requirements, count_of(list));
    VALUE_EACH (item, list) {
        struct requirement *requirement = &term.labels.requirements.items[i++];

        read_mapping(decoder, item, NAMES("key", "values"));
        requirement->key = arena_atom(arena, read_label_key(decoder, item, "key"));
        requirement->test = SELECT_IN;
        requirement->values = read_atoms(decoder, arena, read_required(decoder, item, "values"));
    }
    return term;
}

static bool is_marked(const struct value *object, const char *key)
{
    const struct value *mark = annotation(object, key);

    return mark && string_equal(mark->text, "true");
}

static void read_class(struct decoder *decoder, const struct value *value, struct object *object)
{
    struct storage_class *class = (struct storage_class *)object;
    struct arena *arena = &object->arena;
    const char *provisioner =
        read_string(decoder, read_required(decoder, value, "provisioner"), "");
    const struct value *topologies = read_list(decoder, value_get(value, "allowedTopologies"));
    size_t i = 0;

    if (!string_equal(provisioner, "kubernetes.io/no-provisioner")) {
        class->provisioner = arena_atom(arena, provisioner);
        class->driver = arena_atom(arena, driver_of_provisioner(provisioner));
    }
    class->allowed_topologies.present = count_of(topologies) > 0;
    arena_slice(arena, &class->allowed_topologies.terms, count_of(topologies));
    VALUE_EACH (item, topologies)
        class->allowed_topologies.terms.items[i++] = read_topology(decoder, arena, item);
    class->waits_for_consumer = read_choice(decoder, value_get(value, "volumeBindingMode"),
                                            NAMES("Immediate", "WaitForFirstConsumer"), 0);
    class->is_default = is_marked(value, "storageclass.kubernetes.io/is-default-class") ||
                        is_marked(value, "storageclass.beta.kubernetes.io/is-default-class");
}

static void read_csi_node(struct decoder *decoder, const struct value *value, struct object *object)
{
    struct csi_node *node = (struct csi_node *)object;
    const struct value *spec = read_mapping(decoder, value_get(value, "spec"), NAMES("drivers"));
    const struct value *drivers = read_list(decoder, value_get(spec, "drivers"));

    node->limits.items =
        arena_alloc(&object->arena, count_of(drivers), sizeof(struct attach_limit));
    VALUE_EACH (driver, drivers) {
        read_mapping(decoder, driver, NAMES("name", "nodeID", "topologyKeys", "allocatable"));

        atom name = read_atom(decoder, &object->arena, read_required(decoder, driver, "name"));
        const struct value *count = value_get(
            read_mapping(decoder, value_get(driver, "allocatable"), NAMES("count")), "count");

        if (count)
            node->limits.items[node->limits.count++] =
                (struct attach_limit){name, read_int32(decoder, count, 0, INT32_MAX, 0)};
    }
}

static void read_driver(struct decoder *decoder, const struct value *value, struct object *object)
{
    const struct value *spec = read_mapping(
        decoder, value_get(value, "spec"),
        NAMES("attachRequired", "fsGroupPolicy", "nodeAllocatableUpdatePeriodSeconds",
              "podInfoOnMount", "requiresRepublish", "seLinuxMount", "serviceAccountTokenInSecrets",
              "storageCapacity", "tokenRequests", "volumeLifecycleModes"));

    ((struct csi_driver *)object)->reports_capacity =
        read_bool(decoder, value_get(spec, "storageCapacity"));
}

static void read_capacity(struct decoder *decoder, const struct value *value, struct object *object)
{
    struct storage_capacity *capacity = (struct storage_capacity *)object;
    const struct value *largest = value_get(value, "maximumVolumeSize");

    capacity->class_name =
        read_atom(decoder, &object->arena, read_required(decoder, value, "storageClassName"));
    capacity->nodes = read_selector(decoder, &object->arena, value_get(value, "nodeTopology"));
    capacity->largest_volume = read_size(decoder, largest ? largest : value_get(value, "capacity"));
}

static void read_attachment(struct decoder *decoder, const struct value *value,
                            struct object *object)
{
    struct volume_attachment *attachment = (struct volume_attachment *)object;
    struct arena *arena = &object->arena;
    const struct value *spec = read_mapping(decoder, read_required(decoder, value, "spec"),
                                            NAMES("attacher", "nodeName", "source"));
    const struct value *source = read_mapping(decoder, read_required(decoder, spec, "source"),
                                              NAMES("persistentVolumeName", "inlineVolumeSpec"));

    attachment->node = read_atom(decoder, arena, read_required(decoder, spec, "nodeName"));
    attachment->driver = read_atom(decoder, arena, read_required(decoder, spec, "attacher"));
    attachment->volume_name = read_atom(decoder, arena, value_get(source, "persistentVolumeName"));
}

/* Whole objects */

struct layout {
    enum object_kind kind;
    size_t size;
    bool namespaced;
    void (*read)(struct decoder *decoder, const struct value *value, struct object *object);
    const char *const *fields;
};

static struct object *decode(const struct layout *layout, const struct value *value,
                             const struct decode_options *options, struct error *error)
{
    struct object *object = object_create(layout->kind, layout->size);
    struct decoder decoder;

    decoder_init(&decoder, value, options->manifest, error);
    read_mapping(&decoder, value, layout->fields);
    if (read_metadata(&decoder, value, layout->namespaced, options->default_namespace, object))
        layout->read(&decoder, value, object);
    if (!decoder.failed)
        return object;
    object_free(object);
    return NULL;
}

#define DECODER(function, kind, type, namespaced, read, ...)                                 \
    struct object *function(const struct value *value, const struct decode_options *options, \
                            struct error *error)                                             \
    {                                                                                        \
        struct layout layout = {kind, sizeof(type), namespaced, read,                        \
                                NAMES(OBJECT_FIELDS, __VA_ARGS__)};                          \
                                                                                             \
        return decode(&layout, value, options, error);                                       \
    }

DECODER(claim_decode, OBJECT_CLAIM, struct claim, true, read_claim, "spec", "status")
DECODER(volume_decode, OBJECT_VOLUME, struct volume, false, read_volume, "spec", "status")
DECODER(storage_class_decode, OBJECT_STORAGE_CLASS, struct storage_class, false, read_class,
        "provisioner", "parameters", "reclaimPolicy", "mountOptions", "allowVolumeExpansion",
        "volumeBindingMode", "allowedTopologies")
DECODER(csi_node_decode, OBJECT_CSI_NODE, struct csi_node, false, read_csi_node, "spec")
DECODER(csi_driver_decode, OBJECT_CSI_DRIVER, struct csi_driver, false, read_driver, "spec")
DECODER(storage_capacity_decode, OBJECT_STORAGE_CAPACITY, struct storage_capacity, true,
        read_capacity, "storageClassName", "nodeTopology", "capacity", "maximumVolumeSize")
DECODER(volume_attachment_decode, OBJECT_VOLUME_ATTACHMENT, struct volume_attachment, false,
        read_attachment, "spec", "status")
