/* value.h - a parsed JSON or YAML document, as a tree.
 *
 * A tree and its strings belong to the arena that it was parsed into. Every value knows its parent
 * and its place in the source, so that an error can name the file, line and field. Lookups accept
 * NULL and values of the wrong type, so that they can be chained.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/text.h"

enum {
    VALUE_MAX_DEPTH = 200,
    /* What one tree from a user's file may hold: a document, or one item of a split list. */
    VALUE_MAX_TREE_BYTES = 256 << 20,
};

enum __attribute__((packed)) value_type {
    VALUE_NULL,
    VALUE_BOOL,
    VALUE_NUMBER,
    VALUE_STRING,
    VALUE_ARRAY,
    VALUE_OBJECT,
};

struct value {
    enum value_type type;
    bool is_block; /* a YAML `|` string, whose own lines are those after `line` */
    /* value_append sets one of these, and the parent's key_bits. */
    union {
        uint16_t key_digest; /* of a member */
        uint16_t index;      /* of an item; it saturates */
    };
    uint32_t line;        /* from 1; 0 if unknown */
    const char *key;      /* its name in the parent object, else NULL */
    const char *text;     /* a scalar: a string's content, a number's digits, "true" or "false" */
    const char *spelling; /* what the YAML said, if not the same: 0x1f, 1_000, yes */
    struct value *parent;
    struct value *first; /* an array's items or an object's members, in source order */
    struct value *last;
    struct value *next;
    uint32_t count;    /* of items or members */
    uint32_t key_bits; /* has value_key_bit of each member, so most absent keys cost no search */
};

/* A byte of hash, and a byte of length that saturates. The compiler works it out for a literal. */
static inline uint16_t value_key_digest(const char *key, size_t length)
{
    if (!length)
        return 0;

    uint32_t sample = (uint32_t)length << 24 | (uint32_t)(unsigned char)key[0] << 16 |
                      (uint32_t)(unsigned char)key[length / 2] << 8 |
                      (unsigned char)key[length - 1];

    return (uint16_t)((sample * 0x9e3779b1U >> 24) << 8 | MIN(length, UINT8_MAX));
}

static inline uint32_t value_key_bit(uint16_t digest)
{
    return 1U << (digest >> 11);
}

/* For value_get. */
const struct value *value_search(const struct value *object, const char *key, size_t length,
                                 uint16_t digest);

/* The member with this key; NULL if it is absent or null. */
ALWAYS_INLINE const struct value *value_get(const struct value *object, const char *key)
{
    if (!object || !object->key_bits)
        return NULL;

    size_t length = strlen(key);
    uint16_t digest = value_key_digest(key, length);

    return object->key_bits & value_key_bit(digest) ? value_search(object, key, length, digest)
                                                    : NULL;
}

/* The same, through keys joined by dots: "spec.template.metadata". */
const struct value *value_at(const struct value *object, const char *path);
/* The text of the scalar at the path, else NULL. */
const char *value_text_at(const struct value *object, const char *path);

/* Makes each item or member the root of the paths in messages, for a container that is only an
 * envelope. It still lists them. Accepts NULL. */
void value_detach_children(const struct value *envelope);

/* Sets the error to "LINE: spec.containers[0].name: CAUSE", and returns false. An unknown line and
 * an empty path are left out. */
bool value_fail(const struct value *value, struct error *error, const char *format, ...)
    PRINTF_LIKE(3);

/* Turns "LINE: ..." into "FILE:LINE: ...", and any other message into "FILE: ...". Returns false.
 */
bool error_in_file(struct error *error, const char *file);
/* Appends "spec.containers[0].name". */
void value_append_path(struct text *out, const struct value *value);

/* Typed readers, for use with value_get. NULL stands for an absent field: they succeed and leave
 * *out alone, so set the default first. A number may be quoted, and a string may be a bare number.
 */
bool value_as_string(const struct value *value, const char **out, struct error *error);
bool value_as_bool(const struct value *value, bool *out, struct error *error);
bool value_as_integer(const struct value *value, int64_t lowest, int64_t highest, int64_t *out,
                      struct error *error);
bool value_as_double(const struct value *value, double *out, struct error *error);
/* *out is the index of the string among the choices, which end with NULL. */
bool value_as_choice(const struct value *value, const char *const *choices, int *out,
                     struct error *error);
bool value_check_array(const struct value *value, struct error *error);
bool value_check_object(const struct value *value, struct error *error);
/* The member with this key; fails if it is absent or null. */
const struct value *value_require(const struct value *object, const char *key, struct error *error);
/* Fails unless the value is absent, or an object whose keys are all known. The list ends with NULL.
 * The message suggests a known key that is spelt much the same. */
bool value_check_keys(const struct value *object, const char *const *known, struct error *error);
/* Fails if the object itself has a key twice. */
bool value_check_unique_keys(const struct value *object, struct error *error);

/* Copies the text, which is NULL for all but scalars. */
struct value *value_create(struct arena *arena, enum value_type type, const char *text);
/* Makes the child the last of its parent's, and returns it. The key, NULL in an array, is borrowed.
 */
struct value *value_append(struct value *parent, const char *key, struct value *child);
/* The same, for a caller that has set the child's key and its digest. */
static inline void value_link(struct value *parent, struct value *child)
{
    child->parent = parent;
    child->next = NULL;
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    if (child->key)
        parent->key_bits |= value_key_bit(child->key_digest);
    else
        child->index = (uint16_t)MIN(parent->count, UINT16_MAX);
    parent->count++;
}

/* Each creates a value and appends it. */
struct value *value_add_object(struct arena *arena, struct value *parent, const char *key);
struct value *value_add_array(struct arena *arena, struct value *parent, const char *key);
void value_add_string(struct arena *arena, struct value *parent, const char *key, const char *text);
void value_add_integer(struct arena *arena, struct value *parent, const char *key, int64_t number);
void value_add_bool(struct arena *arena, struct value *parent, const char *key, bool truth);
/* A deep copy that keeps its lines, and has no parent and no key. NULL for NULL. */
struct value *value_copy(struct arena *arena, const struct value *value);

/* Declares `child` as each item or member. Accepts NULL. */
#define VALUE_EACH(child, container) \
    for (const struct value *child = value_first(container); child; child = child->next)

static inline const struct value *value_first(const struct value *container)
{
    return container ? container->first : NULL;
}
