#include "dialect/kubernetes/template.h"

#include "dialect/kubernetes/pod_spec.h"
#include "dialect/pod_readers.h"

struct pod_template {
    struct pod *model; /* nameless; its arena holds this struct too */
    /* A copy of the template if it has matchLabelKeys, by which a pod's own labels can change its
     * shape; else NULL. */
    const struct value *value;
    struct atoms label_keys;
};

static void set_label(struct identity *draft, struct label label)
{
    struct arena *arena = &draft->shared.arena;
    atom key = arena_atom(arena, label.key);
    size_t i = 0;

    while (i < draft->labels.count && draft->labels.items[i].key != key)
        i++;
    draft->labels.items[i] = (struct label){key, arena_atom(arena, label.value)};
    draft->labels.count = MAX(draft->labels.count, i + 1);
}

static const struct identity *identity_of(const char *namespace, const struct labels *labels,
                                          const struct labels *overrides)
{
    struct identity *draft = identity_draft_for(labels->count + overrides->count);
    struct arena *arena = &draft->shared.arena;

    draft->namespace = arena_atom(arena, namespace);
    draft->labels.items =
        arena_alloc(arena, labels->count + overrides->count, sizeof(struct label));
    VECTOR_EACH (label, labels) {
        draft->labels.items[draft->labels.count++] =
            (struct label){arena_retain(arena, label->key), arena_retain(arena, label->value)};
    }
    VECTOR_EACH (label, overrides)
        set_label(draft, *label);
    labels_sort(&draft->labels);
    return identity_intern(draft);
}

/* Counts the keys under matchLabelKeys and mismatchLabelKeys, and stores them if there is room. */
static size_t gather_label_keys(const struct value *value, struct arena *arena, atom *room)
{
    bool is_list = value->key && string_ends_with(value->key, "matchLabelKeys");
    size_t count = 0;

    VALUE_EACH (child, value) {
        if (is_list && room)
            room[count] = arena_atom(arena, child->text);
        count += is_list ? 1 : gather_label_keys(child, arena, room ? room + count : NULL);
    }
    return count;
}

static struct owner copy_owner(struct arena *arena, const struct owner *owner)
{
    return (struct owner){
        .kind = arena_atom(arena, owner->kind),
        .name = arena_atom(arena, owner->name),
        .uid = arena_atom(arena, owner->uid),
    };
}

struct pod_template *pod_template_decode(const struct value *value,
                                         const struct template_context *context,
                                         struct error *error)
{
    struct pod *model = pod_create();
    struct arena *arena = &model->object.arena;
    struct decoder decoder;

    decoder_init(&decoder, value, true, error);
    read_mapping(&decoder, value, NAMES("metadata", "spec"));

    const struct value *metadata = read_mapping(&decoder, value_get(value, "metadata"), NULL);
    struct labels labels = read_labels(&decoder, arena, value_get(metadata, "labels"));

    model->identity =
        identity_of(context->namespace ? context->namespace : "default", &labels, &context->labels);
    model->owner = copy_owner(arena, &context->owner);
    read_pod_spec(&decoder, value, context->claim_templates, model);
    if (decoder.failed) {
        object_free(&model->object);
        return NULL;
    }

    struct pod_template *source = arena_new(arena, struct pod_template);

    source->model = model;
    arena_slice(arena, &source->label_keys, gather_label_keys(value, arena, NULL));
    if (gather_label_keys(value, arena, source->label_keys.items))
        source->value = value_copy(arena, value);
    return source;
}

static bool labels_change_shape(const struct pod_template *source, const struct labels *labels)
{
    VECTOR_EACH (label, labels) {
        if (source->value && atoms_contain(&source->label_keys, atom_find(label->key)))
            return true;
    }
    return false;
}

static const struct shape *shape_for(const struct pod_template *source,
                                     const struct identity *identity)
{
    struct pod *scratch = pod_create();
    struct decoder decoder;
    struct error unused; /* the template has passed once, and labels add no faults */

    decoder_init(&decoder, source->value, true, &unused);
    scratch->identity = identity_retain(identity);
    read_pod_spec(&decoder, source->value, NULL, scratch);

    const struct shape *shape = shape_retain(scratch->shape);

    object_free(&scratch->object);
    return shape;
}

struct pod *pod_template_stamp(const struct pod_template *source, const char *name,
                               const struct labels *own_labels)
{
    const struct pod *model = source->model;
    const struct identity *common = model->identity;
    bool has_labels = own_labels && own_labels->count;
    struct pod *pod = pod_create();
    struct arena *arena = &pod->object.arena;

    pod->object.namespace = arena_retain(arena, common->namespace);
    pod->object.name = arena_copy(arena, name);
    pod->object.uid = made_up_uid(&pod->object);
    pod->identity = has_labels ? identity_of(common->namespace, &common->labels, own_labels)
                               : identity_retain(common);
    pod->shape = has_labels && labels_change_shape(source, own_labels)
                     ? shape_for(source, pod->identity)
                     : shape_retain(model->shape);
    pod->scheduler_name = arena_retain(arena, model->scheduler_name);
    pod->profile = arena_retain(arena, model->profile);
    pod->node_name = arena_retain(arena, model->node_name);
    pod->owner = copy_owner(arena, &model->owner);
    pod->volumes = pod_volumes_stamp(arena, model->volumes, name);
    pod->priority = model->priority;
    pod->priority_class = arena_retain(arena, model->priority_class);
    pod->gates = arena_copy(arena, model->gates);
    pod->unsupported = arena_copy(arena, model->unsupported);
    pod->run_limit = model->run_limit;
    pod_readers_stamp(model, pod);
    return pod;
}

const struct shape *pod_template_shape(const struct pod_template *source)
{
    return source->model->shape;
}

void pod_template_free(struct pod_template *source)
{
    if (source)
        object_free(&source->model->object);
}
