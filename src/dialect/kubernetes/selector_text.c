#include "dialect/kubernetes/selector_text.h"

#include "base/text.h"
#include "dialect/kubernetes/names.h"

#define SPACES " \t\r\n"

enum {
    MAX_SELECTOR_BYTES = 4096
};

struct parser {
    const char *next;
    struct arena *arena;
    struct error *error;
};

/* Reading */

static bool take(struct parser *parser, const char *symbol)
{
    parser->next += strspn(parser->next, SPACES);
    if (!string_starts_with(parser->next, symbol))
        return false;
    parser->next += strlen(symbol);
    return true;
}

static bool at_end(struct parser *parser)
{
    return take(parser, "") && !*parser->next;
}

static bool expected(struct parser *parser, const char *what)
{
    if (at_end(parser))
        return error_set(parser->error, "expected %s at the end", what);
    return error_set(parser->error, "expected %s before \"%.40s\"", what, parser->next);
}

/* It may be empty. */
static atom take_word(struct parser *parser)
{
    const char *start = parser->next + strspn(parser->next, SPACES);
    size_t length = strcspn(start, SPACES "=!<>(),");

    parser->next = start + length;
    return arena_atom(parser->arena, arena_copy_bytes(parser->arena, start, length));
}

static bool take_value(struct parser *parser, struct requirement *requirement)
{
    atom value = take_word(parser);

    if (label_value_fault(value))
        return error_set(parser->error, "the value \"%.80s\" must %s", value,
                         label_value_fault(value));
    atoms_add(&requirement->values, parser->arena, value);
    return true;
}

static bool take_list(struct parser *parser, struct requirement *requirement)
{
    if (!take(parser, "("))
        return expected(parser, "\"(\"");
    do {
        if (!take_value(parser, requirement))
            return false;
    } while (take(parser, ","));
    return take(parser, ")") || expected(parser, "\",\" or \")\"");
}

static bool take_bound(struct parser *parser, struct requirement *requirement)
{
    int64_t bound;

    if (!take_value(parser, requirement))
        return false;
    if (!parse_whole_number(requirement->values.items[0], &bound) || bound == INT64_MAX)
        return error_set(parser->error, "%s can be compared only with a whole number",
                         requirement->key);
    return true;
}

static bool take_test(struct parser *parser, struct requirement *requirement)
{
    static const struct {
        const char *symbol;
        enum selector_operator test;
        bool (*take_operand)(struct parser *parser, struct requirement *requirement);
    } tests[] = {
        {"==", SELECT_IN, take_value},       {"=", SELECT_IN, take_value},
        {"!=", SELECT_NOT_IN, take_value},   {"in", SELECT_IN, take_list},
        {"notin", SELECT_NOT_IN, take_list}, {">", SELECT_GREATER_THAN, take_bound},
        {"<", SELECT_LESS_THAN, take_bound},
    };

    for (size_t i = 0; i < ARRAY_LEN(tests); i++) {
        if (take(parser, tests[i].symbol)) {
            requirement->test = tests[i].test;
            return tests[i].take_operand(parser, requirement);
        }
    }
    requirement->test = SELECT_EXISTS;
    return at_end(parser) || *parser->next == ',' ||
           expected(parser, "=, !=, in, notin, <, > or a comma");
}

static bool take_requirement(struct parser *parser, struct requirement *requirement)
{
    bool absent = take(parser, "!");

    requirement->key = take_word(parser);
    if (!*requirement->key)
        return expected(parser, "a label's key");
    if (label_key_fault(requirement->key))
        return error_set(parser->error, "the key \"%.80s\" must %s", requirement->key,
                         label_key_fault(requirement->key));
    requirement->test = SELECT_DOES_NOT_EXIST;
    return absent || take_test(parser, requirement);
}

/* Spelling */

static void append_joined(struct text *out, struct atoms *words)
{
    vector_sort(words, compare_strings);
    for (size_t i = 0; i < words->count; i++)
        text_format(out, "%s%s", i ? "," : "", words->items[i]);
}

static void spell(struct text *out, struct requirement *requirement)
{
    static const char *const symbols[] = {
        [SELECT_IN] = "=",           [SELECT_NOT_IN] = "!=",   [SELECT_EXISTS] = "",
        [SELECT_GREATER_THAN] = ">", [SELECT_LESS_THAN] = "<", [SELECT_DOES_NOT_EXIST] = "",
    };
    bool listed = requirement->values.count > 1;

    text_format(out, "%s%s", requirement->test == SELECT_DOES_NOT_EXIST ? "!" : "",
                requirement->key);
    if (listed)
        text_append(out, requirement->test == SELECT_IN ? " in (" : " notin (");
    else
        text_append(out, symbols[requirement->test]);
    append_joined(out, &requirement->values);
    if (listed)
        text_append(out, ")");
}

static atom spell_all(struct arena *arena, const struct selector *selector)
{
    struct atoms spellings = {0};
    struct text text = {0};

    VECTOR_EACH (requirement, &selector->requirements) {
        spell(&text, requirement);
        atoms_add(&spellings, arena, text_string(&text));
        text_truncate(&text, 0);
    }
    append_joined(&text, &spellings);

    atom whole = arena_atom(arena, text_string(&text));

    text_free(&text);
    return whole;
}

bool territory_parse(const char *text, struct arena *arena, struct territory *out,
                     struct error *error)
{
    struct parser parser = {text, arena, error};
    struct selector selector = {.present = true};

    if (strlen(text) > MAX_SELECTOR_BYTES)
        return error_set(error, "it is longer than %d bytes", MAX_SELECTOR_BYTES);
    for (bool more = !at_end(&parser); more; more = take(&parser, ",")) {
        if (!take_requirement(&parser, arena_append(arena, &selector.requirements)))
            return false;
    }
    if (!at_end(&parser))
        return expected(&parser, "a comma");
    *out = (struct territory){spell_all(arena, &selector), selector};
    return true;
}
