/* shared.h - the common part of interned values, which many pods share.
 *
 * A value starts as a draft, is filled in from its own arena, and is then interned: that either
 * keeps the draft or frees it in favour of an equal value. Interned values never change, are
 * reference-counted, and are equal exactly when their addresses are.
 */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/text.h"
#include "model/selector.h"

struct shared {
    struct arena arena;
    size_t references;
    const char *key;
    size_t key_length;
};

/* A zeroed struct of the given size that starts with a struct shared. */
NEVER_NULL void *shared_draft(size_t size);
/* The same, when the caller knows how much more its arena will be asked for, key included. */
NEVER_NULL void *shared_draft_with_room(size_t size, size_t extra);
/* Gives a reference to the value in the table that has this key, adding the draft if there is
 * none. If the result is not the draft, the caller must still discard the draft. */
struct shared *shared_intern(struct map *table, struct shared *draft, const struct text *key);
/* The count is bookkeeping rather than part of the value, so both take a constant. */
void shared_retain(const struct shared *value);
/* Drops a reference. True if it was the last, or the value is a draft: then call shared_free. */
bool shared_drop(struct map *table, const struct shared *value);
void shared_free(const struct shared *value);

/* Keys spell a value out field by field, with atoms by address. */
void key_add_number(struct text *key, int64_t number);
void key_add_address(struct text *key, const void *address);
void key_add_atoms(struct text *key, const struct atoms *atoms);
void key_add_labels(struct text *key, const struct labels *labels);
void key_add_selector(struct text *key, const struct selector *selector);
void key_add_node_term(struct text *key, const struct node_term *term);
void key_add_node_selector(struct text *key, const struct node_selector *selector);
