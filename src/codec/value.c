/* value.c - finding, building and naming values. The typed readers are in value_read.c. */
#include "codec/value.h"

#include <inttypes.h>

#include "base/bytes.h"

const struct value *value_search(const struct value *object, const char *key, size_t length,
                                 uint16_t digest)
{
    if (object->type != VALUE_OBJECT)
        return NULL;
    VALUE_EACH (member, object) {
        if (member->key_digest == digest && (length < UINT8_MAX || strlen(member->key) == length) &&
            bytes_equal(member->key, key, length))
            return member->type == VALUE_NULL ? NULL : member;
    }
    return NULL;
}

const struct value *value_at(const struct value *object, const char *path)
{
    while (object) {
        size_t length = 0;

        while (path[length] && path[length] != '.')
            length++;
        object = value_search(object, path, length, value_key_digest(path, length));
        if (!path[length])
            break;
        path += length + 1;
    }
    return object;
}

const char *value_text_at(const struct value *object, const char *path)
{
    const struct value *value = value_at(object, path);

    return value ? value->text : NULL;
}

void value_detach_children(const struct value *envelope)
{
    for (struct value *child = envelope ? envelope->first : NULL; child; child = child->next)
        child->parent = NULL;
}

static size_t index_in_parent(const struct value *value)
{
    size_t index = 0;

    if (value->index < UINT16_MAX)
        return value->index;
    for (const struct value *item = value->parent->first; item && item != value; item = item->next)
        index++;
    return index;
}

void value_append_path(struct text *out, const struct value *value)
{
    if (!value || !value->parent)
        return;
    value_append_path(out, value->parent);
    if (!value->key) {
        text_format(out, "[%zu]", index_in_parent(value));
        return;
    }
    if (value->parent->parent)
        text_append_char(out, '.');
    text_append_plain(out, value->key);
}

bool value_fail(const struct value *value, struct error *error, const char *format, ...)
{
    struct text cause = {0};
    struct text message = {0};
    va_list arguments;

    va_start(arguments, format);
    text_vformat(&cause, format, arguments);
    va_end(arguments);

    if (value && value->line)
        text_format(&message, "%u: ", value->line);
    if (value && value->parent) {
        value_append_path(&message, value);
        text_append(&message, ": ");
    }
    text_append_plain(&message, text_string(&cause));
    error_set(error, "%s", text_string(&message));
    text_free(&cause);
    text_free(&message);
    return false;
}

bool error_in_file(struct error *error, const char *file)
{
    struct error inner = *error;
    size_t digits = strspn(inner.message, "0123456789");
    bool has_line = digits && inner.message[digits] == ':';

    return error_set(error, "%s:%s%s", file, has_line ? "" : " ", inner.message);
}

struct value *value_create(struct arena *arena, enum value_type type, const char *text)
{
    struct value *value = arena_new(arena, struct value);

    value->type = type;
    value->text = arena_copy(arena, text);
    return value;
}

struct value *value_append(struct value *parent, const char *key, struct value *child)
{
    child->key = key;
    child->key_digest = key ? value_key_digest(key, strlen(key)) : 0;
    value_link(parent, child);
    return child;
}

struct value *value_add_object(struct arena *arena, struct value *parent, const char *key)
{
    return value_append(parent, key, value_create(arena, VALUE_OBJECT, NULL));
}

struct value *value_add_array(struct arena *arena, struct value *parent, const char *key)
{
    return value_append(parent, key, value_create(arena, VALUE_ARRAY, NULL));
}

void value_add_string(struct arena *arena, struct value *parent, const char *key, const char *text)
{
    value_append(parent, key, value_create(arena, VALUE_STRING, text));
}

void value_add_integer(struct arena *arena, struct value *parent, const char *key, int64_t number)
{
    const char *digits = arena_format(arena, "%" PRId64, number);

    value_append(parent, key, value_create(arena, VALUE_NUMBER, digits));
}

void value_add_bool(struct arena *arena, struct value *parent, const char *key, bool truth)
{
    value_append(parent, key, value_create(arena, VALUE_BOOL, truth ? "true" : "false"));
}

struct value *value_copy(struct arena *arena, const struct value *value)
{
    if (!value)
        return NULL;

    struct value *copy = value_create(arena, value->type, value->text);

    copy->is_block = value->is_block;
    copy->line = value->line;
    copy->spelling = arena_copy(arena, value->spelling);
    VALUE_EACH (child, value)
        value_append(copy, arena_copy(arena, child->key), value_copy(arena, child));
    return copy;
}
