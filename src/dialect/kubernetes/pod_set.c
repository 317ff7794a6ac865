#include "dialect/kubernetes/pod_set.h"

#include "dialect/godel/reservation.h"
#include "dialect/kubernetes/selectors.h"
#include "dialect/yunikorn/metadata.h"
#include "model/namespace.h"
#include "model/pod_set.h"

static const char *const service_fields[] = {
    "allocateLoadBalancerNodePorts",
    "clusterIP",
    "clusterIPs",
    "externalIPs",
    "externalName",
    "externalTrafficPolicy",
    "healthCheckNodePort",
    "internalTrafficPolicy",
    "ipFamilies",
    "ipFamilyPolicy",
    "loadBalancerClass",
    "loadBalancerIP",
    "loadBalancerSourceRanges",
    "ports",
    "publishNotReadyAddresses",
    "selector",
    "sessionAffinity",
    "sessionAffinityConfig",
    "trafficDistribution",
    "type",
    NULL,
};

static bool read_outline(struct decoder *decoder, const struct value *value,
                         const struct decode_options *options, struct object *object)
{
    read_mapping(decoder, value, NAMES("apiVersion", "kind", "metadata", "spec", "status"));
    return read_metadata(decoder, value, object->kind != OBJECT_NAMESPACE,
                         options->default_namespace, object);
}

static struct object *unless_faulty(const struct decoder *decoder, struct object *object)
{
    if (!decoder->failed)
        return object;
    object_free(object);
    return NULL;
}

/* The API server keeps this label equal to the name, whatever a manifest says. */
static void set_name_label(struct namespace_object *namespace)
{
    struct arena *arena = &namespace->object.arena;
    struct label name = {arena_atom(arena, NAMESPACE_NAME_LABEL),
                         arena_atom(arena, namespace->object.name)};
    struct labels all = {arena_alloc(arena, namespace->labels.count + 1, sizeof(name)), 0};

    VECTOR_EACH (label, &namespace->labels) {
        if (label->key != name.key)
            all.items[all.count++] = *label;
    }
    all.items[all.count++] = name;
    labels_sort(&all);
    namespace->labels = all;
}

struct object *namespace_decode(const struct value *value, const struct decode_options *options,
                                struct error *error)
{
    struct namespace_object *namespace = object_create(OBJECT_NAMESPACE, sizeof(*namespace));
    struct decoder decoder;

    decoder_init(&decoder, value, options->manifest, error);
    if (read_outline(&decoder, value, options, &namespace->object)) {
        namespace->labels =
            read_labels(&decoder, &namespace->object.arena, value_at(value, "metadata.labels"));
        set_name_label(namespace);
        yunikorn_read_namespace(&decoder, value_at(value, "metadata.annotations"), namespace);
    }
    return unless_faulty(&decoder, &namespace->object);
}

struct selector read_pod_set_selector(struct decoder *decoder, struct arena *arena,
                                      enum object_kind kind, const struct value *spec)
{
    const struct value *selector = value_get(spec, "selector");

    if (kind != OBJECT_SERVICE && (!selector || (!selector->text && !selector->count)))
        return read_plain_selector(decoder, arena, value_at(spec, "template.metadata.labels"));
    if (kind == OBJECT_SERVICE || kind == OBJECT_REPLICATION_CONTROLLER)
        return read_plain_selector(decoder, arena, selector);
    return read_selector(decoder, arena, selector);
}

static struct object *decode_pod_set(enum object_kind kind, const struct value *value,
                                     const struct decode_options *options, struct error *error)
{
    struct pod_set *set = object_create(kind, sizeof(*set));
    struct decoder decoder;

    decoder_init(&decoder, value, options->manifest, error);
    if (read_outline(&decoder, value, options, &set->object)) {
        const struct value *spec = read_mapping(&decoder, value_get(value, "spec"),
                                                kind == OBJECT_SERVICE ? service_fields : NULL);

        set->selector = read_pod_set_selector(&decoder, &set->object.arena, kind, spec);
        set->keep_room_for = godel_room_kept_for(value_at(value, "metadata.annotations"));
    }
    return unless_faulty(&decoder, &set->object);
}

struct object *service_decode(const struct value *value, const struct decode_options *options,
                              struct error *error)
{
    return decode_pod_set(OBJECT_SERVICE, value, options, error);
}

struct object *replica_set_decode(const struct value *value, const struct decode_options *options,
                                  struct error *error)
{
    return decode_pod_set(OBJECT_REPLICA_SET, value, options, error);
}

struct object *stateful_set_decode(const struct value *value, const struct decode_options *options,
                                   struct error *error)
{
    return decode_pod_set(OBJECT_STATEFUL_SET, value, options, error);
}

struct object *replication_controller_decode(const struct value *value,
                                             const struct decode_options *options,
                                             struct error *error)
{
    return decode_pod_set(OBJECT_REPLICATION_CONTROLLER, value, options, error);
}
