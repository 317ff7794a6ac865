#include "support/decoding.h"

#include "codec/document.h"
#include "support/test.h"

struct parse {
    struct arena *arena;
    const struct value *value;
};

static VECTOR(struct object *) kept_objects;

static bool copy_document(void *context, const struct value *document, struct error *unused)
{
    struct parse *parse = context;

    (void)unused;
    parse->value = value_copy(parse->arena, document);
    return true;
}

const struct value *parse_yaml(struct arena *arena, const char *yaml)
{
    struct parse parse = {.arena = arena};
    struct document_visitor visitor = {copy_document, &parse, false};
    struct error error;

    if (!document_read_bytes("f", yaml, strlen(yaml), &visitor, &error))
        fail_msg("%s", error.message);
    return parse.value;
}

void *keep_object(void *object)
{
    vector_push(&kept_objects, object);
    return object;
}

void release_kept_objects(void)
{
    VECTOR_EACH (object, &kept_objects)
        object_free(*object);
    vector_free(&kept_objects);
}
