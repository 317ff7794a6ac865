/* json_shim.h - the boundary between json.c and simdjson, in the common subset of C and C++.
 * The shim walks a text and reports each value to a builder. Only json.c uses it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    JSON_SHIM_PADDING = 64
};

enum json_token_type {
    JSON_OBJECT,
    JSON_ARRAY,
    JSON_STRING,
    JSON_WORD, /* anything else, unchecked: it should be a number, true, false or null */
};

/* Keys and strings are unescaped and ended with a NUL where they stand in the text. */
struct json_token {
    enum json_token_type type;
    size_t offset;   /* in the text */
    const char *key; /* NULL outside an object */
    size_t key_length;
    const char *text; /* a string, or a word and the space after it */
    size_t text_length;
};

struct json_builder;

/* json.c provides these. An object or array is added, then its children, and then it is closed.
 * Adding gives NULL, or the cause for which parsing must stop. */
const char *json_builder_add(struct json_builder *builder, const struct json_token *token);
void json_builder_close(struct json_builder *builder);

/* NULL, or the cause of failure. Then *offset is where it was noticed, or SIZE_MAX if unknown.
 * The text is changed, and must be followed by JSON_SHIM_PADDING spaces. */
const char *json_shim_walk(char *text, size_t length, struct json_builder *builder, size_t *offset);

#ifdef __cplusplus
}
#endif
