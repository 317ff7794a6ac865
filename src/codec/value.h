/* value.h - a parsed JSON or YAML document, as a tree.
 *
 * A tree and its strings belong to the arena that it was parsed into. Every value knows its parent
 * and its place in the source, so that an error can name the file, line and field. Lookups accept
 * NULL and values of the wrong type, so that they can be chained.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum value_type {
    VALUE_NULL,
    VALUE_BOOL,
    VALUE_NUMBER,
    VALUE_STRING,
    VALUE_ARRAY,
    VALUE_OBJECT,
};

struct value {
    enum value_type type;
    uint32_t line;    /* from 1; 0 if unknown */
    const char *key;  /* its name in the parent object, else NULL */
    const char *text; /* a scalar: a string's content, a number's digits, "true" or "false" */
    struct value *parent;
    struct value *first; /* an array's items or an object's members, in source order */
    struct value *next;
    size_t count; /* of items or members */
};

/* The member with this key; NULL if it is absent or null. */
const struct value *value_get(const struct value *object, const char *key);
/* The same, through keys joined by dots: "spec.template.metadata". */
const struct value *value_at(const struct value *object, const char *path);
/* The text of the scalar at the path, else NULL. */
const char *value_text_at(const struct value *object, const char *path);

/* Sets the error to "LINE: spec.containers[0].name: CAUSE", and returns false. */
bool value_fail(const struct value *value, struct error *error, const char *format, ...)
    PRINTF_LIKE(3);

/* Declares `child` as each item or member. Accepts NULL. */
#define VALUE_EACH(child, container) \
    for (const struct value *child = value_first(container); child; child = child->next)

static inline const struct value *value_first(const struct value *container)
{
    return container ? container->first : NULL;
}
