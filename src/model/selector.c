#include "model/selector.h"

#include <ctype.h>
#include <errno.h>

bool atoms_contain(const struct atoms *atoms, atom wanted)
{
    VECTOR_EACH (item, atoms) {
        if (*item == wanted)
            return true;
    }
    return false;
}

void atoms_add(struct atoms *atoms, struct arena *arena, const char *string)
{
    atom added = arena_atom(arena, string);

    if (!atoms_contain(atoms, added))
        *arena_append(arena, atoms) = added;
}

atom labels_get(const struct labels *labels, atom key)
{
    VECTOR_EACH (label, labels) {
        if (label->key == key)
            return label->value;
    }
    return NULL;
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct label *)a)->key, ((const struct label *)b)->key);
}

void labels_sort(struct labels *labels)
{
    vector_sort(labels, compare_keys);
}

bool labels_equal(const struct labels *a, const struct labels *b)
{
    return a->count == b->count &&
           (!a->count || memcmp(a->items, b->items, a->count * sizeof(*a->items)) == 0);
}

struct atoms atoms_copy(struct arena *arena, const struct atoms *atoms)
{
    struct atoms copy;

    arena_slice(arena, &copy, atoms->count);
    for (size_t i = 0; i < copy.count; i++)
        copy.items[i] = arena_retain(arena, atoms->items[i]);
    return copy;
}

static struct requirement copy_requirement(struct arena *arena, const struct requirement *original)
{
    return (struct requirement){arena_retain(arena, original->key), original->test,
                                atoms_copy(arena, &original->values)};
}

struct selector selector_copy(struct arena *arena, const struct selector *selector)
{
    struct selector copy = {.present = selector->present};

    arena_slice(arena, &copy.requirements, selector->requirements.count);
    for (size_t i = 0; i < copy.requirements.count; i++)
        copy.requirements.items[i] = copy_requirement(arena, &selector->requirements.items[i]);
    return copy;
}

struct node_term node_terms_intersect(struct arena *arena, const struct node_term *a,
                                      const struct node_term *b)
{
    const struct node_term *parts[] = {a, b};
    struct node_term both = {.labels.present = true, .weight = a->weight};

    for (size_t i = 0; i < ARRAY_LEN(parts) && parts[i]; i++) {
        VECTOR_EACH (requirement, &parts[i]->labels.requirements)
            *arena_append(arena, &both.labels.requirements) = copy_requirement(arena, requirement);
        VECTOR_EACH (requirement, &parts[i]->names)
            *arena_append(arena, &both.names) = copy_requirement(arena, requirement);
    }
    return both;
}

struct node_selector node_selectors_intersect(struct arena *arena, const struct node_selector *a,
                                              const struct node_selector *b)
{
    if (b && !a->present)
        return node_selectors_intersect(arena, b, NULL);

    struct node_selector both = {.present = a->present};
    size_t others = b && b->present ? b->terms.count : 1;

    arena_slice(arena, &both.terms, a->terms.count * others);
    for (size_t i = 0; i < both.terms.count; i++)
        both.terms.items[i] =
            node_terms_intersect(arena, &a->terms.items[i / others],
                                 b && b->present ? &b->terms.items[i % others] : NULL);
    return both;
}

static bool requirements_equal(const struct requirement *a, const struct requirement *b)
{
    size_t size = a->values.count * sizeof(atom);

    return a->key == b->key && a->test == b->test && a->values.count == b->values.count &&
           (!size || memcmp(a->values.items, b->values.items, size) == 0);
}

bool selectors_equal(const struct selector *a, const struct selector *b)
{
    if (a->present != b->present || a->requirements.count != b->requirements.count)
        return false;
    for (size_t i = 0; i < a->requirements.count; i++) {
        if (!requirements_equal(&a->requirements.items[i], &b->requirements.items[i]))
            return false;
    }
    return true;
}

static bool parse_integer(const char *string, long long *number)
{
    char *end;

    errno = 0;
    *number = strtoll(string, &end, 10);
    return *string && !isspace((unsigned char)*string) && !*end && errno == 0;
}

static bool compares(const struct requirement *requirement, atom value)
{
    long long actual;
    long long bound;

    if (!value || requirement->values.count != 1 || !parse_integer(value, &actual) ||
        !parse_integer(requirement->values.items[0], &bound))
        return false;
    return requirement->test == SELECT_GREATER_THAN ? actual > bound : actual < bound;
}

bool requirement_matches(const struct requirement *requirement, atom value)
{
    switch (requirement->test) {
    case SELECT_IN:
        return atoms_contain(&requirement->values, value);
    case SELECT_NOT_IN:
        return !atoms_contain(&requirement->values, value);
    case SELECT_EXISTS:
        return value != NULL;
    case SELECT_DOES_NOT_EXIST:
        return value == NULL;
    default:
        return compares(requirement, value);
    }
}

static bool requirements_match(const struct selector *selector, const struct labels *labels)
{
    VECTOR_EACH (requirement, &selector->requirements) {
        if (!requirement_matches(requirement, labels_get(labels, requirement->key)))
            return false;
    }
    return true;
}

bool selector_matches(const struct selector *selector, const struct labels *labels)
{
    return selector->present && requirements_match(selector, labels);
}

static bool name_matches(const struct requirement *requirement, const char *node_name)
{
    bool listed = false;

    VECTOR_EACH (value, &requirement->values)
        listed = listed || strcmp(*value, node_name) == 0;
    return listed == (requirement->test == SELECT_IN);
}

bool node_term_matches(const struct node_term *term, const char *node_name,
                       const struct labels *labels)
{
    if (!term->labels.requirements.count && !term->names.count)
        return false;
    VECTOR_EACH (requirement, &term->names) {
        if (!name_matches(requirement, node_name))
            return false;
    }
    return requirements_match(&term->labels, labels);
}

bool node_selector_matches(const struct node_selector *selector, const char *node_name,
                           const struct labels *labels)
{
    VECTOR_EACH (term, &selector->terms) {
        if (node_term_matches(term, node_name, labels))
            return true;
    }
    return !selector->present;
}
