#include "support/tree_mutator.h"

#include "base/random.h"
#include "codec/document.h"
#include "codec/json_writer.h"
#include "codec/yaml_writer.h"

enum {
    MOST_VALUES = 20000,
    ROOM_TO_GROW = 64,
};

static const char *const awkward_scalars[] = {
    "",   "0", "1",    "-1",   "2",    "100",   "100000", "2147483647", "9223372036854775807",
    "8E", "*", "1e99", "0.25", "true", "false", "root",   "2562047h",   "\033[2J\xc2\x9b\n",
};

struct mutation {
    struct arena arena;
    struct random random;
    struct value *documents;
    VECTOR(struct value *) values;
};

static size_t choose(struct mutation *mutation, size_t count)
{
    return random_next(&mutation->random) % count;
}

static void gather(struct mutation *mutation, struct value *value)
{
    vector_push(&mutation->values, value);
    for (struct value *child = value->first; child; child = child->next)
        gather(mutation, child);
}

static bool keep_document(void *context, const struct value *document, struct error *error)
{
    struct mutation *mutation = context;

    (void)error;
    gather(mutation,
           value_append(mutation->documents, NULL, value_copy(&mutation->arena, document)));
    return mutation->values.count < MOST_VALUES;
}

static struct value *any_value(struct mutation *mutation)
{
    return mutation->values.items[choose(mutation, mutation->values.count)];
}

/* Another value with the same key, if one turns up soon. */
static const struct value *namesake(struct mutation *mutation, const struct value *value)
{
    const struct value *other = any_value(mutation);

    for (int i = 0; i < 100 && (other == value || !string_equal(other->key, value->key)); i++)
        other = any_value(mutation);
    return other;
}

static const char *mutate_string(struct mutation *mutation, const char *string)
{
    size_t length = strlen(string);
    char *copy =
        memcpy(arena_alloc(&mutation->arena, length + ROOM_TO_GROW + 1, 1), string, length);

    copy[LLVMFuzzerMutate((uint8_t *)copy, length, length + ROOM_TO_GROW)] = '\0';
    return copy;
}

static void replace(struct value *value, const struct value *with)
{
    value->type = with->type;
    value->text = with->text;
    value->first = with->first;
    value->key_bits = with->key_bits;
}

static void drop(const struct value *value)
{
    struct value **link = &value->parent->first;

    while (*link != value)
        link = &(*link)->next;
    *link = value->next;
}

static void add_sibling(struct mutation *mutation, struct value *value, const struct value *model)
{
    const char *key = value->key && model->key ? model->key : value->key;

    if (key && value_get(value->parent, key))
        key = mutate_string(mutation, key);
    value_append(value->parent, key, value_copy(&mutation->arena, model));
}

/* Leaves the tree fit only to be written. */
static void mutate(struct mutation *mutation)
{
    struct value *value = any_value(mutation);
    struct value scalar = {.type = VALUE_STRING};

    switch (choose(mutation, 7)) {
    case 0:
        scalar.text = awkward_scalars[choose(mutation, ARRAY_LEN(awkward_scalars))];
        replace(value, &scalar);
        break;
    case 1:
        scalar.text = mutate_string(mutation, value->text ? value->text : "");
        replace(value, &scalar);
        break;
    case 2:
        replace(value, value_copy(&mutation->arena, namesake(mutation, value)));
        break;
    case 3:
        scalar.type =
            (enum value_type[]){VALUE_NULL, VALUE_ARRAY, VALUE_OBJECT}[choose(mutation, 3)];
        replace(value, &scalar);
        break;
    case 4:
        add_sibling(mutation, value, value);
        break;
    case 5:
        add_sibling(mutation, value, any_value(mutation));
        break;
    default:
        drop(value);
    }
}

static void write_documents(struct text *out, const struct value *documents,
                            enum tree_syntax syntax)
{
    VALUE_EACH (document, documents) {
        if (syntax == TREE_YAML)
            yaml_write(out, document);
        else
            json_value(&(struct json_writer){.out = out}, NULL, document);
        text_append(out, syntax == TREE_YAML ? "---\n" : "\n");
    }
}

size_t tree_mutate(uint8_t *bytes, size_t length, size_t room, unsigned seed,
                   enum tree_syntax syntax)
{
    struct mutation mutation = {.random = {seed}};
    const struct document_visitor visitor = {.visit = keep_document, .context = &mutation};
    struct text out = {0};
    struct error error;

    mutation.documents = value_create(&mutation.arena, VALUE_ARRAY, NULL);
    if (choose(&mutation, 8) && document_read_bytes("", (char *)bytes, length, &visitor, &error) &&
        mutation.values.count) {
        mutate(&mutation);
        write_documents(&out, mutation.documents, syntax);
    }
    if (out.length && out.length <= room) {
        memcpy(bytes, out.bytes, out.length);
        length = out.length;
    } else {
        length = LLVMFuzzerMutate(bytes, length, room);
    }
    text_free(&out);
    vector_free(&mutation.values);
    arena_free(&mutation.arena);
    return length;
}
