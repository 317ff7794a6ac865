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
