#include "model/shared.h"

void *shared_draft(size_t size)
{
    enum {
        USUAL_EXTRA = 256
    };

    return shared_draft_with_room(size, USUAL_EXTRA);
}

void *shared_draft_with_room(size_t size, size_t extra)
{
    struct arena arena = {0};

    arena_reserve(&arena, size + extra);

    struct shared *draft = arena_alloc(&arena, 1, size);

    draft->arena = arena;
    return draft;
}

struct shared *shared_intern(struct map *table, struct shared *draft, const struct text *key)
{
    struct shared *value = map_get_bytes(table, key->bytes, key->length);

    if (!value) {
        value = draft;
        value->key = arena_copy_bytes(&value->arena, key->bytes, key->length);
        value->key_length = key->length;
        map_put_bytes(table, value->key, value->key_length, value);
    }
    value->references++;
    return value;
}

void shared_retain(const struct shared *value)
{
    ((struct shared *)value)->references++;
}

bool shared_drop(struct map *table, const struct shared *value)
{
    if (!value->key)
        return true;
    if (--((struct shared *)value)->references)
        return false;
    map_remove_bytes(table, value->key, value->key_length);
    return true;
}

void shared_free(const struct shared *value)
{
    struct arena arena = value->arena;

    arena_free(&arena);
}

void key_add_number(struct text *key, int64_t number)
{
    if (key->length + sizeof(number) >= key->capacity)
        text_reserve(key, sizeof(number));
    memcpy(key->bytes + key->length, &number, sizeof(number));
    key->length += sizeof(number);
    key->bytes[key->length] = '\0';
}

void key_add_address(struct text *key, const void *address)
{
    key_add_number(key, (intptr_t)address);
}

void key_add_atoms(struct text *key, const struct atoms *atoms)
{
    key_add_number(key, (int64_t)atoms->count);
    VECTOR_EACH (item, atoms)
        key_add_address(key, *item);
}

void key_add_labels(struct text *key, const struct labels *labels)
{
    key_add_number(key, (int64_t)labels->count);
    text_append_bytes(key, labels->items, labels->count * sizeof(*labels->items));
}

static void key_add_requirement(struct text *key, const struct requirement *requirement)
{
    key_add_address(key, requirement->key);
    key_add_number(key, requirement->test);
    key_add_atoms(key, &requirement->values);
}

void key_add_selector(struct text *key, const struct selector *selector)
{
    key_add_number(key, selector->present ? (int64_t)selector->requirements.count : -1);
    VECTOR_EACH (requirement, &selector->requirements)
        key_add_requirement(key, requirement);
}

void key_add_node_term(struct text *key, const struct node_term *term)
{
    key_add_selector(key, &term->labels);
    key_add_number(key, (int64_t)term->names.count);
    VECTOR_EACH (requirement, &term->names)
        key_add_requirement(key, requirement);
    key_add_number(key, term->weight);
}

void key_add_node_selector(struct text *key, const struct node_selector *selector)
{
    key_add_number(key, selector->present ? (int64_t)selector->terms.count : -1);
    VECTOR_EACH (term, &selector->terms)
        key_add_node_term(key, term);
}
