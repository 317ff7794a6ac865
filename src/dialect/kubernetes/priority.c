#include "dialect/kubernetes/priority.h"

#include "dialect/godel/preemption.h"
#include "dialect/yunikorn/metadata.h"
#include "model/priority_class.h"

enum {
    HIGHEST_USER_PRIORITY = 1000000000
};

enum class_source {
    CLASS_MISSING,
    CLASS_IMPLIED,
    CLASS_BUILT_IN,
    CLASS_DEFINED,
};

struct priority_class {
    const char *name;
    const char *refusal; /* for its pods, while it is missing */
    enum class_source source;
    int32_t value;
    bool global_default;
    bool never_preempts;
    enum consent consent;
};

static const struct priority_class built_in[] = {
    {.name = "system-cluster-critical", .source = CLASS_BUILT_IN, .value = 2000000000},
    {.name = "system-node-critical", .source = CLASS_BUILT_IN, .value = 2000001000},
};

static const struct priority_class *find_built_in(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(built_in); i++) {
        if (string_equal(name, built_in[i].name))
            return &built_in[i];
    }
    return NULL;
}

static struct priority_class *mention_class(struct priority_classes *classes, const char *name)
{
    struct priority_class *class = map_get_string(&classes->by_name, name);

    if (class)
        return class;

    const struct priority_class *known = find_built_in(name);

    class = arena_new(&classes->arena, struct priority_class);
    if (known)
        *class = *known;
    class->name = arena_copy(&classes->arena, name);
    class->refusal = arena_format(
        &classes->arena,
        "PriorityClass \"%s\" is not in the input, so the API server would refuse this pod.", name);
    map_put_string(&classes->by_name, class->name, class);
    vector_push(&classes->all, class);
    return class;
}

/* Should there be several defaults, the API server takes the lowest. */
static void choose_default(struct priority_classes *classes)
{
    classes->global_default = NULL;
    VECTOR_EACH (class, &classes->all) {
        const struct priority_class *chosen = classes->global_default;

        if ((*class)->global_default && (!chosen || (*class)->value < chosen->value))
            classes->global_default = *class;
    }
}

bool read_never_preempts(struct decoder *decoder, const struct value *owner)
{
    return read_choice(decoder, value_get(owner, "preemptionPolicy"),
                       NAMES("PreemptLowerPriority", "Never"), 0);
}

/* Of two dialects' answers, the more guarded one holds. */
static enum consent class_consent(const struct value *class)
{
    const struct value *annotations = value_at(class, "metadata.annotations");

    return MAX(godel_consent(annotations), yunikorn_consent(annotations));
}

bool priority_classes_add(struct priority_classes *classes, const struct value *object,
                          bool *replaced, struct error *error)
{
    const struct value *metadata = value_require(object, "metadata", error);
    const struct value *name_field = metadata ? value_require(metadata, "name", error) : NULL;
    const struct value *value_field = name_field ? value_require(object, "value", error) : NULL;
    const char *name = NULL;
    int64_t value = 0;
    bool global_default = false;

    if (!value_field || !value_as_string(name_field, &name, error))
        return false;

    int64_t highest = find_built_in(name) ? INT32_MAX : HIGHEST_USER_PRIORITY;
    struct decoder decoder;

    decoder_init(&decoder, object, true, error);

    bool never_preempts = read_never_preempts(&decoder, object);

    if (decoder.failed || !value_as_integer(value_field, INT32_MIN, highest, &value, error) ||
        !value_as_bool(value_get(object, "globalDefault"), &global_default, error))
        return false;

    struct priority_class *class = mention_class(classes, name);
    bool affects_default = global_default || class->global_default;

    *replaced = class->source == CLASS_DEFINED;
    class->source = CLASS_DEFINED;
    class->value = (int32_t)value;
    class->global_default = global_default;
    class->never_preempts = never_preempts;
    class->consent = class_consent(object);
    if (affects_default)
        choose_default(classes);
    return true;
}

bool priority_request_decode(struct priority_classes *classes, const struct value *pod_spec,
                             struct priority_request *out, struct error *error)
{
    const struct value *value_field = value_get(pod_spec, "priority");
    const char *name = "";
    int64_t value = 0;

    if (!value_as_string(value_get(pod_spec, "priorityClassName"), &name, error) ||
        !value_as_integer(value_field, INT32_MIN, INT32_MAX, &value, error))
        return false;

    struct priority_class *class = *name ? mention_class(classes, name) : NULL;

    if (class && value_field && class->source == CLASS_MISSING) {
        class->source = CLASS_IMPLIED;
        class->value = (int32_t)value;
    }
    *out = (struct priority_request){class, (int32_t)value, value_field != NULL};
    return true;
}

const char *priority_resolve(const struct priority_classes *classes,
                             const struct priority_request *request, int32_t *priority)
{
    const struct priority_class *class = request->named ? request->named : classes->global_default;

    *priority = request->value;
    if (request->has_value || !class)
        return NULL;
    *priority = class->value;
    return class->source == CLASS_MISSING ? class->refusal : NULL;
}

void priority_lend_class(const struct priority_classes *classes,
                         const struct priority_request *request, struct pod *pod)
{
    const struct priority_class *class = request->named;

    if (!class && !request->has_value)
        class = classes->global_default;
    if (!class)
        return;
    if (!pod->priority_class)
        pod->priority_class = arena_atom(&pod->object.arena, class->name);
    pod->never_preempts |= class->never_preempts;
}

void priority_classes_export(struct priority_classes *classes,
                             void (*take)(void *context, struct object *object), void *context)
{
    for (size_t i = 0; i < ARRAY_LEN(built_in); i++)
        mention_class(classes, built_in[i].name);
    VECTOR_EACH (class, &classes->all) {
        if ((*class)->source == CLASS_MISSING)
            continue;

        struct priority_class_object *copy = object_create(OBJECT_PRIORITY_CLASS, sizeof(*copy));

        copy->object.name = arena_copy(&copy->object.arena, (*class)->name);
        copy->object.uid = made_up_uid(&copy->object);
        copy->value = (*class)->value;
        copy->consent = (*class)->consent;
        copy->never_preempts = (*class)->never_preempts;
        take(context, &copy->object);
    }
}

void priority_classes_free(struct priority_classes *classes)
{
    map_free(&classes->by_name);
    vector_free(&classes->all);
    arena_free(&classes->arena);
}

struct object *priority_class_decode(const struct value *value,
                                     const struct decode_options *options, struct error *error)
{
    struct priority_class_object *class = object_create(OBJECT_PRIORITY_CLASS, sizeof(*class));
    struct decoder decoder;

    decoder_init(&decoder, value, options->manifest, error);
    read_metadata(&decoder, value, false, NULL, &class->object);
    class->value = read_int32(&decoder, value_get(value, "value"), INT32_MIN, INT32_MAX, 0);
    class->consent = class_consent(value);
    class->never_preempts = read_never_preempts(&decoder, value);
    if (!decoder.failed)
        return &class->object;
    object_free(&class->object);
    return NULL;
}
