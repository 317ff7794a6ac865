#include "dialect/kubernetes/decoder.h"

#include "codec/time.h"
#include "dialect/kubernetes/names.h"

void decoder_init(struct decoder *decoder, const struct value *value, bool manifest,
                  struct error *error)
{
    while (value && value->parent)
        value = value->parent;
    decoder->error = error;
    decoder->failed = false;
    decoder->manifest = manifest;
    decoder->checks_fields = manifest && !value_at(value, "metadata.resourceVersion");
}

/* Where the next fault would be described. */
static struct error *next_error(struct decoder *decoder)
{
    return decoder->failed ? &decoder->later : decoder->error;
}

static bool note(struct decoder *decoder, bool ok)
{
    decoder->failed = decoder->failed || !ok;
    return ok;
}

struct error *decoder_fault(struct decoder *decoder)
{
    struct error *error = next_error(decoder);

    decoder->failed = true;
    return error;
}

const char *decoder_fault_without_line(const struct decoder *decoder)
{
    const char *message = decoder->error->message;
    size_t digits = strspn(message, "0123456789");

    return digits && string_starts_with(message + digits, ": ") ? message + digits + 2 : message;
}

const struct value *read_list(struct decoder *decoder, const struct value *value)
{
    return value && note(decoder, value_check_array(value, next_error(decoder))) ? value : NULL;
}

const struct value *read_mapping(struct decoder *decoder, const struct value *value,
                                 const char *const *fields)
{
    if (!value || !note(decoder, value_check_object(value, next_error(decoder))))
        return NULL;
    if (fields && decoder->checks_fields)
        note(decoder, value_check_keys(value, fields, next_error(decoder)));
    return value;
}

const struct value *read_at_most(struct decoder *decoder, const struct value *container,
                                 size_t most)
{
    if (count_of(container) <= most)
        return container;
    value_fail(container, decoder_fault(decoder), "may have at most %zu entries", most);
    return NULL;
}

const struct value *read_required(struct decoder *decoder, const struct value *object,
                                  const char *key)
{
    const struct value *member = value_require(object, key, next_error(decoder));

    if (note(decoder, member) && string_equal(member->text, ""))
        value_fail(member, decoder_fault(decoder), "must not be empty");
    return member;
}

const char *read_string(struct decoder *decoder, const struct value *value, const char *fallback)
{
    const char *string = "";

    if (value && value->type != VALUE_NULL)
        note(decoder, value_as_string(value, &string, next_error(decoder)));
    return *string ? string : fallback;
}

int read_choice(struct decoder *decoder, const struct value *value, const char *const *choices,
                int fallback)
{
    if (value && !string_equal(value->text, ""))
        note(decoder, value_as_choice(value, choices, &fallback, next_error(decoder)));
    return fallback;
}

bool read_bool(struct decoder *decoder, const struct value *value)
{
    bool truth = false;

    note(decoder, value_as_bool(value, &truth, next_error(decoder)));
    return truth;
}

int64_t read_int64(struct decoder *decoder, const struct value *value, int64_t lowest,
                   int64_t highest, int64_t fallback)
{
    note(decoder, value_as_integer(value, lowest, highest, &fallback, next_error(decoder)));
    return fallback;
}

int32_t read_int32(struct decoder *decoder, const struct value *value, int32_t lowest,
                   int32_t highest, int32_t fallback)
{
    return (int32_t)read_int64(decoder, value, lowest, highest, fallback);
}

quantity read_quantity(struct decoder *decoder, const struct value *value)
{
    quantity amount = 0;

    if (!value || value->type == VALUE_NULL)
        return 0;
    if (!value->text)
        value_fail(value, decoder_fault(decoder), "must be a quantity such as 2, 500m or 4Gi");
    else if (!quantity_parse(value->text, &amount))
        value_fail(value, decoder_fault(decoder),
                   "\"%.80s\" is not a quantity such as 2, 500m or 4Gi", value->text);
    else if (amount < 0)
        value_fail(value, decoder_fault(decoder), "must not be negative");
    return MAX(amount, 0);
}

static void check_name(struct decoder *decoder, const struct value *where, const char *name,
                       const char *(*find_fault)(const char *name))
{
    const char *rule = decoder->manifest ? find_fault(name) : NULL;

    if (rule)
        value_fail(where, decoder_fault(decoder), "\"%.80s\" must %s", name, rule);
}

const char *read_label_key(struct decoder *decoder, const struct value *object, const char *key)
{
    const struct value *member = read_required(decoder, object, key);
    const char *name = read_string(decoder, member, "");

    check_name(decoder, member, name, label_key_fault);
    return name;
}

struct atoms read_atoms(struct decoder *decoder, struct arena *arena, const struct value *value)
{
    struct atoms atoms;
    size_t i = 0;

    value = read_list(decoder, value);
    arena_slice(arena, &atoms, count_of(value));
    VALUE_EACH (item, value)
        atoms.items[i++] = arena_atom(arena, read_string(decoder, item, ""));
    return atoms;
}

struct labels read_labels(struct decoder *decoder, struct arena *arena, const struct value *value)
{
    struct labels labels;
    size_t i = 0;

    value = read_mapping(decoder, value, NULL);
    arena_slice(arena, &labels, count_of(value));
    VALUE_EACH (member, value) {
        const char *text = read_string(decoder, member, "");

        check_name(decoder, member, member->key, label_key_fault);
        check_name(decoder, member, text, label_value_fault);
        labels.items[i++] = (struct label){arena_atom(arena, member->key), arena_atom(arena, text)};
    }
    labels_sort(&labels);
    return labels;
}

struct resources read_resources(struct decoder *decoder, struct arena *arena,
                                const struct value *value)
{
    struct resources resources;
    size_t i = 0;

    value = read_mapping(decoder, value, NULL);
    value = read_at_most(decoder, value, MAX_LISTED_RESOURCES);
    arena_slice(arena, &resources, count_of(value));
    VALUE_EACH (member, value) {
        atom name = arena_atom(arena, member->key);

        resources.items[i++] =
            (struct amount){name, quantity_to_amount(read_quantity(decoder, member), name)};
    }
    resources_sort(&resources);
    return resources;
}

static const char *read_name(struct decoder *decoder, struct arena *arena,
                             const struct value *metadata)
{
    static unsigned generated_names;
    const struct value *field = value_get(metadata, "generateName");
    const char *name;

    if (decoder->manifest && field && !read_string(decoder, value_get(metadata, "name"), NULL)) {
        name = arena_format(arena, "%s%05u", read_string(decoder, field, ""), ++generated_names);
    } else {
        field = read_required(decoder, metadata, "name");
        name = arena_copy(arena, read_string(decoder, field, NULL));
    }
    if (name)
        check_name(decoder, field, name, object_name_fault);
    return name;
}

const char *made_up_uid(struct object *object)
{
    if (!object->namespace)
        return object->name;
    return arena_format(&object->arena, "%s/%s", object->namespace, object->name);
}

static const char *text_of(const struct value *value)
{
    return value ? value->text : NULL;
}

size_t room_for_metadata(const struct value *value)
{
    const struct value *metadata = value_get(value, "metadata");
    size_t name = arena_room_for_string(text_of(value_get(metadata, "name")));
    size_t uid = arena_room_for_string(text_of(value_get(metadata, "uid")));

    return name +
           (uid ? uid : name + arena_room_for_string(text_of(value_get(metadata, "namespace"))));
}

bool read_metadata(struct decoder *decoder, const struct value *value, bool namespaced,
                   const char *default_namespace, struct object *object)
{
    static const char *const fields[] = {
        "name",
        "namespace",
        "labels",
        "annotations",
        "uid",
        "resourceVersion",
        "generateName",
        "generation",
        "creationTimestamp",
        "deletionTimestamp",
        "deletionGracePeriodSeconds",
        "ownerReferences",
        "finalizers",
        "managedFields",
        "selfLink",
        NULL,
    };
    struct arena *arena = &object->arena;
    const struct value *metadata =
        read_mapping(decoder, read_required(decoder, value, "metadata"), fields);

    object->name = read_name(decoder, arena, metadata);
    if (!object->name)
        return false;
    if (namespaced) {
        const struct value *field = value_get(metadata, "namespace");
        const char *fallback = default_namespace ? default_namespace : "default";

        object->namespace = arena_atom(arena, read_string(decoder, field, fallback));
        check_name(decoder, field, object->namespace, namespace_name_fault);
    }

    const struct value *uid =
        decoder->manifest ? value_get(metadata, "uid") : read_required(decoder, metadata, "uid");
    const struct value *created = value_get(metadata, "creationTimestamp");

    object->uid = arena_copy(arena, read_string(decoder, uid, NULL));
    if (!object->uid && decoder->manifest)
        object->uid = made_up_uid(object);
    if (created && !time_parse(created->text, &object->created))
        value_fail(created, decoder_fault(decoder), "must be a time such as 2025-01-31T09:30:00Z");
    return object->uid != NULL;
}

struct owner read_owner(struct decoder *decoder, struct arena *arena,
                        const struct value *references)
{
    VALUE_EACH (reference, read_list(decoder, references)) {
        if (!read_bool(decoder, value_get(reference, "controller")))
            continue;
        return (struct owner){
            .kind = arena_atom(arena, read_string(decoder, value_get(reference, "kind"), "")),
            .name = arena_atom(arena, read_string(decoder, value_get(reference, "name"), "")),
            .uid = arena_atom(arena, read_string(decoder, value_get(reference, "uid"), "")),
        };
    }
    return (struct owner){0};
}

const struct value *find_item(const struct value *list, const char *key, const char *wanted)
{
    VALUE_EACH (item, list) {
        if (wanted && string_equal(value_text_at(item, key), wanted))
            return item;
    }
    return NULL;
}
