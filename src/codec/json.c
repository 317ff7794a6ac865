#include "codec/json.h"

#include "base/bytes.h"
#include "codec/json_shim.h"

enum {
    VALUES_IN_BATCH = 16,
    MOST_KEYS_COMPARED = 32,
};

struct json_builder {
    struct arena *arena;
    struct value *root;
    struct value *open;
    struct value *spare; /* the rest of a zeroed batch */
    size_t spare_count;
    int depth;
    bool from_user;
    bool keys_may_repeat;
    size_t bytes_left;
    /* Lines cost one comparison a value and one search a line, so the hot path keeps them too. */
    const char *text;
    size_t length;
    uint32_t line;
    size_t line_end;
};

static size_t find_line_end(const struct json_builder *builder, size_t from)
{
    const char *end = memchr(builder->text + from, '\n', builder->length - from);

    return end ? (size_t)(end - builder->text) : SIZE_MAX;
}

/* Offsets must not go backwards. */
static uint32_t line_at(struct json_builder *builder, size_t offset)
{
    while (builder->line_end < offset) {
        builder->line++;
        builder->line_end = find_line_end(builder, builder->line_end + 1);
    }
    return builder->line;
}

static bool is_space(char character)
{
    return character == ' ' || character == '\n' || character == '\t' || character == '\r';
}

/* Skips one or more digits; NULL if there are none. */
static const char *skip_digits(const char *text)
{
    if (!ascii_is_digit(*text))
        return NULL;
    while (ascii_is_digit(*text))
        text++;
    return text;
}

static bool is_number(const char *text)
{
    text += *text == '-';
    text = *text == '0' ? text + 1 : skip_digits(text);
    if (text && *text == '.')
        text = skip_digits(text + 1);
    if (text && (*text == 'e' || *text == 'E'))
        text = skip_digits(text + 1 + (text[1] == '+' || text[1] == '-'));
    return text && !*text;
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && memcmp(text, word, length) == 0;
}

static bool read_word(struct arena *arena, const struct json_token *token, struct value *value)
{
    size_t length = token->text_length;

    while (length && is_space(token->text[length - 1]))
        length--;
    if (is_word(token->text, length, "null"))
        return true;
    if (is_word(token->text, length, "true") || is_word(token->text, length, "false")) {
        value->type = VALUE_BOOL;
        value->text = *token->text == 't' ? "true" : "false";
        return true;
    }
    value->type = VALUE_NUMBER;
    value->text = arena_copy_bytes(arena, token->text, length);
    return is_number(value->text) && strlen(value->text) == length;
}

static struct value *new_value(struct json_builder *builder)
{
    if (!builder->spare_count) {
        builder->spare = arena_alloc(builder->arena, VALUES_IN_BATCH, sizeof(struct value));
        builder->spare_count = VALUES_IN_BATCH;
    }
    builder->spare_count--;
    return builder->spare++;
}

static bool may_have_key(const struct value *object, uint16_t digest)
{
    if (!(object->key_bits & value_key_bit(digest)))
        return false;
    if (object->count > MOST_KEYS_COMPARED)
        return true;
    VALUE_EACH (member, object) {
        if (member->key_digest == digest)
            return true;
    }
    return false;
}

const char *json_builder_add(struct json_builder *builder, const struct json_token *token)
{
    size_t bytes = sizeof(struct value) + token->key_length + token->text_length;

    if (bytes > builder->bytes_left)
        return "it is too large";
    builder->bytes_left -= bytes;

    struct value *value = new_value(builder);

    value->line = line_at(builder, token->offset);
    if (builder->open) {
        value->key = token->key;
        value->key_digest = value_key_digest(token->key, token->key_length);
        if (builder->from_user && may_have_key(builder->open, value->key_digest))
            builder->keys_may_repeat = true;
        value_link(builder->open, value);
    } else {
        builder->root = value;
    }
    if (token->type == JSON_STRING) {
        value->type = VALUE_STRING;
        value->text = token->text;
        return NULL;
    }
    if (token->type == JSON_WORD)
        return read_word(builder->arena, token, value) ? NULL : "a value is missing or misspelt";
    value->type = token->type == JSON_OBJECT ? VALUE_OBJECT : VALUE_ARRAY;
    builder->open = value;
    return ++builder->depth > VALUE_MAX_DEPTH ? "it is nested too deeply" : NULL;
}

void json_builder_close(struct json_builder *builder)
{
    builder->open = builder->open->parent;
    builder->depth--;
}

static bool check_keys_throughout(const struct value *value, struct error *error)
{
    if (value->type == VALUE_OBJECT && value->count > 1 && !value_check_unique_keys(value, error))
        return false;
    VALUE_EACH (child, value) {
        if (child->first && !check_keys_throughout(child, error))
            return false;
    }
    return true;
}

/* simdjson can't walk a bare scalar as it does any other value, so put it in an array. */
static struct value *parse_scalar(struct arena *arena, const char *text, size_t length,
                                  uint32_t line, struct error *error)
{
    struct text wrapped = {0};

    text_append_char(&wrapped, '[');
    text_append_bytes(&wrapped, text, length);
    text_append_char(&wrapped, ']');

    struct value *array = json_parse_from_line(arena, wrapped.bytes, wrapped.length, line, error);

    text_free(&wrapped);
    if (!array)
        return NULL;
    if (array->count != 1) {
        value_fail(array, error, "invalid JSON: there must be exactly one value");
        return NULL;
    }
    array->first->parent = NULL;
    return array->first;
}

static struct value *parse(struct arena *arena, const char *text, size_t length, uint32_t line,
                           bool from_user, struct error *error)
{
    size_t offset = 0;

    while (offset < length && is_space(text[offset]))
        offset++;
    if (offset == length || (text[offset] != '{' && text[offset] != '['))
        return parse_scalar(arena, text, length, line, error);

    struct json_builder builder = {
        .arena = arena,
        .text = text,
        .length = length,
        .line = line,
        .from_user = from_user,
        .bytes_left = from_user ? VALUE_MAX_TREE_BYTES : SIZE_MAX,
    };

    builder.line_end = find_line_end(&builder, 0);

    /* The tree's strings are cut out of this copy. */
    char *copy = arena_alloc_bytes(arena, length + JSON_SHIM_PADDING);

    memcpy(copy, text, length);
    memset(copy + length, ' ', JSON_SHIM_PADDING);

    const char *cause = json_shim_walk(copy, length, &builder, &offset);

    if (!cause)
        return !builder.keys_may_repeat || check_keys_throughout(builder.root, error) ? builder.root
                                                                                      : NULL;
    error_set(error, "%u: invalid JSON: %s", line_at(&builder, offset == SIZE_MAX ? 0 : offset),
              cause);
    return NULL;
}

struct value *json_parse(struct arena *arena, const char *text, size_t length, struct error *error)
{
    return parse(arena, text, length, 1, false, error);
}

struct value *json_parse_from_line(struct arena *arena, const char *text, size_t length,
                                   uint32_t line, struct error *error)
{
    return parse(arena, text, length, line, true, error);
}
