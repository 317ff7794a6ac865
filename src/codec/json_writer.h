/* json_writer.h - JSON written piece by piece onto the end of a text.
 *
 *     struct json_writer json = {.out = &text};
 *     json_begin_object(&json, NULL);
 *     json_string(&json, "kind", "Binding");
 *     json_end_object(&json);
 *
 * Each call takes the member's key, which is NULL in an array and at the top. The writer owns
 * nothing, and the text may be flushed and emptied between calls. No final newline is written.
 */
#pragma once

#include "codec/value.h"

struct json_writer {
    struct text *out;
    bool indented;
    /* The writer's own state; start with zeros. */
    int depth;
    bool after_value;
};

void json_begin_object(struct json_writer *json, const char *key);
void json_end_object(struct json_writer *json);
void json_begin_array(struct json_writer *json, const char *key);
void json_end_array(struct json_writer *json);

/* NULL is written as null, and invalid UTF-8 as U+FFFD. Control characters are escaped. */
void json_string(struct json_writer *json, const char *key, const char *string);
void json_integer(struct json_writer *json, const char *key, int64_t number);
/* With as few digits as read back exactly; null if it is not finite. */
void json_double(struct json_writer *json, const char *key, double number);
void json_bool(struct json_writer *json, const char *key, bool truth);
void json_null(struct json_writer *json, const char *key);
/* A whole tree; NULL is written as null. */
void json_value(struct json_writer *json, const char *key, const struct value *value);
