#include "dialect/kubernetes/selectors.h"

/* Prefixes of enum selector_operator, in its order. */
static const char *const field_operators[] = {"In", "NotIn", NULL};
static const char *const label_operators[] = {"In", "NotIn", "Exists", "DoesNotExist", NULL};
static const char *const node_operators[] = {"In", "NotIn", "Exists", "DoesNotExist",
                                             "Gt", "Lt",    NULL};

static const char *values_fault(const struct requirement *requirement)
{
    size_t count = requirement->values.count;

    switch (requirement->test) {
    case SELECT_IN:
    case SELECT_NOT_IN:
        return count ? NULL : "In and NotIn need at least one of \"values\"";
    case SELECT_EXISTS:
    case SELECT_DOES_NOT_EXIST:
        return count ? "Exists and DoesNotExist take no \"values\"" : NULL;
    default:
        return count == 1 ? NULL : "Gt and Lt need exactly one of \"values\"";
    }
}

static struct requirement read_requirement(struct decoder *decoder, struct arena *arena,
                                           const struct value *value, const char *const *operators)
{
    struct requirement requirement;

    read_mapping(decoder, value, NAMES("key", "operator", "values"));
    requirement.key = arena_atom(arena, read_label_key(decoder, value, "key"));
    requirement.test =
        read_choice(decoder, read_required(decoder, value, "operator"), operators, SELECT_IN);
    requirement.values = read_atoms(decoder, arena, value_get(value, "values"));

    const char *fault = values_fault(&requirement);

    if (fault)
        value_fail(value, decoder_fault(decoder), "%s", fault);
    return requirement;
}

static struct requirement require_label(struct arena *arena, struct label label,
                                        enum selector_operator test)
{
    struct requirement requirement = {.key = arena_retain(arena, label.key), .test = test};

    arena_slice(arena, &requirement.values, 1);
    requirement.values.items[0] = arena_retain(arena, label.value);
    return requirement;
}

static struct selector read_expressions(struct decoder *decoder, struct arena *arena,
                                        const struct value *value, const char *const *operators,
                                        const struct labels *labels)
{
    const struct value *expressions = read_list(decoder, value_get(value, "matchExpressions"));
    struct selector selector = {.present = true};
    size_t i = 0;

    arena_slice(arena, &selector.requirements, labels->count + count_of(expressions));
    VECTOR_EACH (label, labels)
        selector.requirements.items[i++] = require_label(arena, *label, SELECT_IN);
    VALUE_EACH (item, expressions)
        selector.requirements.items[i++] = read_requirement(decoder, arena, item, operators);
    return selector;
}

struct selector read_selector(struct decoder *decoder, struct arena *arena,
                              const struct value *value)
{
    if (!read_mapping(decoder, value, NAMES("matchLabels", "matchExpressions")))
        return (struct selector){0};

    struct labels labels = read_labels(decoder, arena, value_get(value, "matchLabels"));

    return read_expressions(decoder, arena, value, label_operators, &labels);
}

struct selector read_plain_selector(struct decoder *decoder, struct arena *arena,
                                    const struct value *value)
{
    if (!value)
        return (struct selector){0};

    struct labels labels = read_labels(decoder, arena, value);

    return read_expressions(decoder, arena, NULL, label_operators, &labels);
}

void selector_require(struct selector *selector, struct arena *arena, struct label label,
                      enum selector_operator test)
{
    const struct requirement *earlier = selector->requirements.items;
    size_t count = selector->requirements.count;

    arena_slice(arena, &selector->requirements, count + 1);
    for (size_t i = 0; i < count; i++)
        selector->requirements.items[i] = earlier[i];
    selector->requirements.items[count] = require_label(arena, label, test);
    selector->present = true;
}

struct node_term read_node_term(struct decoder *decoder, struct arena *arena,
                                const struct value *value)
{
    read_mapping(decoder, value, NAMES("matchExpressions", "matchFields"));

    struct node_term term = {
        .labels = read_expressions(decoder, arena, value, node_operators, &(struct labels){0}),
    };
    const struct value *fields = read_list(decoder, value_get(value, "matchFields"));
    size_t i = 0;

    arena_slice(arena, &term.names, count_of(fields));
    VALUE_EACH (item, fields) {
        read_choice(decoder, value_get(item, "key"), NAMES("metadata.name"), 0);
        term.names.items[i] = read_requirement(decoder, arena, item, field_operators);
        if (term.names.items[i++].values.count > 1)
            value_fail(item, decoder_fault(decoder), "matchFields takes exactly one of \"values\"");
    }
    return term;
}

struct node_selector read_node_selector(struct decoder *decoder, struct arena *arena,
                                        const struct value *value)
{
    if (!read_mapping(decoder, value, NAMES("nodeSelectorTerms")))
        return (struct node_selector){0};

    const struct value *terms = read_list(decoder, value_get(value, "nodeSelectorTerms"));
    struct node_selector selector = {.present = true};
    size_t i = 0;

    if (!count_of(terms))
        value_fail(value, decoder_fault(decoder), "needs at least one of \"nodeSelectorTerms\"");
    arena_slice(arena, &selector.terms, count_of(terms));
    VALUE_EACH (item, terms)
        selector.terms.items[i++] = read_node_term(decoder, arena, item);
    return selector;
}

/* A server may have merged the key already. */
static bool requires_label(const struct selector *selector, struct label label,
                           enum selector_operator test)
{
    VECTOR_EACH (requirement, &selector->requirements) {
        if (requirement->key == label.key && requirement->test == test &&
            requirement->values.count == 1 && requirement->values.items[0] == label.value)
            return true;
    }
    return false;
}

void merge_label_keys(struct decoder *decoder, struct arena *arena, const struct value *keys,
                      enum selector_operator test, const struct labels *labels,
                      struct selector *selector)
{
    if (!count_of(read_list(decoder, keys)))
        return;
    if (!selector->present) {
        value_fail(keys, decoder_fault(decoder), "needs a \"labelSelector\" beside it");
        return;
    }

    struct requirement *requirements =
        arena_alloc(arena, selector->requirements.count + keys->count, sizeof(*requirements));

    for (size_t i = 0; i < selector->requirements.count; i++)
        requirements[i] = selector->requirements.items[i];
    selector->requirements.items = requirements;
    VALUE_EACH (item, keys) {
        atom key = atom_find(read_string(decoder, item, ""));
        struct label label = {key, labels_get(labels, key)};

        if (label.value && !requires_label(selector, label, test))
            requirements[selector->requirements.count++] = require_label(arena, label, test);
    }
}
