#include "codec/yaml.h"

#include <yaml.h>

#include "base/map.h"
#include "codec/yaml_scalar.h"

struct reader {
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
    const char *text;
    uint32_t first_line;
    const struct document_visitor *visitor;
    struct error *error;

    struct arena document_arena; /* also holds the anchors */
    struct arena item_arena;
    struct arena *arena; /* one of those two */
    struct map anchors;  /* by name, to private copies */
    size_t tree_bytes;
    size_t anchor_bytes; /* of the current item; they outlast it */
    size_t alias_bytes_left;
};

/* The key of a merge is told from a quoted "<<" by its address. */
static const char merge_key[] = "<<";

static struct value *read_node(struct reader *reader, int depth, bool is_split_list);

static uint32_t line_of(const struct reader *reader, yaml_mark_t mark)
{
    return reader->first_line + (uint32_t)mark.line;
}

static bool fail_here(const struct reader *reader, const char *cause)
{
    return error_set(reader->error, "%u: %s", line_of(reader, reader->event.start_mark), cause);
}

static bool fail_syntax(const struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    uint32_t line = line_of(reader, parser->problem_mark);

    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser->problem_offset; i++)
            line += reader->text[i] == '\n';
    }
    /* What the scanner stopped at is still in its buffer. */
    if (parser->error == YAML_SCANNER_ERROR && parser->unread && *parser->buffer.pointer == '\t')
        return error_set(reader->error, "%u: invalid syntax: indent with spaces, not tabs", line);
    if (parser->error == YAML_SCANNER_ERROR && parser->unread && *parser->buffer.pointer == '`')
        return error_set(reader->error, "%u: invalid syntax: a stray ` (is this Markdown?)", line);
    if (parser->context)
        return error_set(reader->error, "%u: invalid syntax: %s (%s from line %u)", line,
                         parser->problem, parser->context, line_of(reader, parser->context_mark));
    return error_set(reader->error, "%u: invalid syntax: %s", line,
                     parser->problem ? parser->problem : "out of memory");
}

static bool advance(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || fail_syntax(reader);
}

static bool charge_tree(struct reader *reader, size_t bytes)
{
    reader->tree_bytes += bytes;
    return reader->tree_bytes <= VALUE_MAX_TREE_BYTES ||
           fail_here(reader, "the document is too large: it takes more than 256 MiB in memory");
}

/* Checks the limits for a copy of the value at this depth, before any of it is made. */
static bool charge_copy(struct reader *reader, const struct value *value, int depth)
{
    size_t bytes = sizeof(*value) + (value->key ? strlen(value->key) : 0) +
                   (value->text ? strlen(value->text) : 0);

    if (bytes > reader->alias_bytes_left)
        return fail_here(reader, "aliases expand to too much data");
    if (value->first && depth >= VALUE_MAX_DEPTH)
        return fail_here(reader, "the document is nested too deeply");
    reader->alias_bytes_left -= bytes;
    VALUE_EACH (child, value) {
        if (!charge_copy(reader, child, depth + 1))
            return false;
    }
    return charge_tree(reader, bytes);
}

static struct value *read_alias(struct reader *reader, int depth)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const struct value *anchored = map_get_string(&reader->anchors, name);

    if (!anchored) {
        fail_here(reader, arena_format(reader->arena, "*%s names no earlier anchor", name));
        return NULL;
    }
    return charge_copy(reader, anchored, depth) ? value_copy(reader->arena, anchored) : NULL;
}

static struct value *create_value(struct reader *reader, enum value_type type)
{
    struct value *value = value_create(reader->arena, type, NULL);

    value->line = line_of(reader, reader->event.start_mark);
    return value;
}

static struct value *read_scalar(struct reader *reader, bool resolve)
{
    const char *text = (const char *)reader->event.data.scalar.value;
    const char *tag = (const char *)reader->event.data.scalar.tag;
    size_t length = reader->event.data.scalar.length;
    struct value *value = create_value(reader, VALUE_STRING);

    if (strlen(text) != length) {
        fail_here(reader, "a string holds a NUL character");
        return NULL;
    }
    if (!charge_tree(reader, length))
        return NULL;
    value->text = arena_copy_bytes(reader->arena, text, length);
    value->is_block = reader->event.data.scalar.style == YAML_LITERAL_SCALAR_STYLE;

    bool typed = tag ? string_equal(tag, YAML_INT_TAG) || string_equal(tag, YAML_FLOAT_TAG) ||
                           string_equal(tag, YAML_BOOL_TAG) || string_equal(tag, YAML_NULL_TAG)
                     : reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;

    if (resolve && typed)
        yaml_resolve_scalar(reader->arena, value);
    return value;
}

/* Visits the item and forgets it, or else adds it to the list. */
static bool read_split_item(struct reader *reader, struct value *list, int depth)
{
    size_t tree_bytes = reader->tree_bytes;

    reader->arena = &reader->item_arena;
    reader->anchor_bytes = 0;

    const struct value *item = read_node(reader, depth, false);
    bool ok = item != NULL;

    reader->arena = &reader->document_arena;
    if (ok && value_get(item, "kind")) {
        ok = reader->visitor->visit(reader->visitor->context, item, reader->error);
        reader->tree_bytes = tree_bytes + reader->anchor_bytes;
    } else if (ok) {
        value_append(list, NULL, value_copy(reader->arena, item));
    }
    arena_reset(&reader->item_arena);
    return ok;
}

static struct value *read_sequence(struct reader *reader, int depth, bool is_split_list)
{
    struct value *list = create_value(reader, VALUE_ARRAY);

    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return list;
        /* Once one item has been kept, the later ones must wait their turn. */
        if (is_split_list && !list->count) {
            if (!read_split_item(reader, list, depth + 1))
                return NULL;
            continue;
        }

        struct value *item = read_node(reader, depth + 1, false);

        if (!item)
            return NULL;
        value_append(list, NULL, item);
    }
    return NULL;
}

/* Moves the members whose keys are not yet taken from source to mapping. */
static bool merge_members(struct value *mapping, struct value *source, struct map *taken,
                          struct error *error)
{
    if (source->type != VALUE_OBJECT)
        return value_fail(source, error, "only mappings can be merged with <<");
    for (struct value *member = source->first, *next; member; member = next) {
        next = member->next;
        if (!map_get_string(taken, member->key))
            map_put_string(taken, member->key, value_append(mapping, member->key, member));
    }
    return true;
}

/* The mapping's own keys win, and then those of earlier sources. */
static bool merge(struct value *mapping, const struct value *sources, struct error *error)
{
    struct map taken = {0};
    bool ok = true;

    for (struct value *member = mapping->first; member; member = member->next)
        map_put_string(&taken, member->key, member);
    for (struct value *source = sources->first; source && ok; source = source->next) {
        if (source->type != VALUE_ARRAY) {
            ok = merge_members(mapping, source, &taken, error);
            continue;
        }
        for (struct value *item = source->first; item && ok; item = item->next)
            ok = merge_members(mapping, item, &taken, error);
    }
    map_free(&taken);
    return ok;
}

/* A key is the string that it spells, even "on" or "1". */
static const char *read_key(struct reader *reader, int depth)
{
    const yaml_event_t *event = &reader->event;
    bool simple = event->type == YAML_SCALAR_EVENT && !event->data.scalar.anchor;
    const struct value *key = simple ? read_scalar(reader, false) : read_node(reader, depth, false);

    if (!key)
        return NULL;
    if (!key->text) {
        value_fail(key, reader->error, "a key must be a string (is this an unrendered template?)");
        return NULL;
    }
    if (simple && event->data.scalar.plain_implicit && strcmp(key->text, merge_key) == 0)
        return merge_key;
    return key->spelling ? key->spelling : key->text;
}

static struct value *read_mapping(struct reader *reader, int depth)
{
    struct value *mapping = create_value(reader, VALUE_OBJECT);
    struct value sources = {.type = VALUE_OBJECT};

    while (advance(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT) {
            bool ok = value_check_unique_keys(mapping, reader->error) &&
                      (!sources.count || merge(mapping, &sources, reader->error));

            return ok ? mapping : NULL;
        }

        uint32_t line = line_of(reader, reader->event.start_mark);
        const char *key = read_key(reader, depth + 1);

        if (!key || !advance(reader))
            return NULL;

        bool is_split_list = !depth && reader->visitor->split_lists && strcmp(key, "items") == 0;
        struct value *member = read_node(reader, depth + 1, is_split_list);

        if (!member)
            return NULL;
        member->line = line;
        value_append(key == merge_key ? &sources : mapping, key, member);
    }
    return NULL;
}

static const char *anchor_of(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return (const char *)event->data.scalar.anchor;
    if (event->type == YAML_SEQUENCE_START_EVENT)
        return (const char *)event->data.sequence_start.anchor;
    return (const char *)event->data.mapping_start.anchor;
}

/* Reads from the current event to the node's last. */
static struct value *read_node(struct reader *reader, int depth, bool is_split_list)
{
    yaml_event_type_t type = reader->event.type;

    if (type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth);
    if (type != YAML_SCALAR_EVENT && depth >= VALUE_MAX_DEPTH) {
        fail_here(reader, "the document is nested too deeply");
        return NULL;
    }
    if (!charge_tree(reader, sizeof(struct value)))
        return NULL;

    const char *anchor = arena_copy(&reader->document_arena, anchor_of(&reader->event));
    struct value *value;

    if (type == YAML_SCALAR_EVENT)
        value = read_scalar(reader, true);
    else if (type == YAML_SEQUENCE_START_EVENT)
        value = read_sequence(reader, depth, is_split_list && !anchor);
    else
        value = read_mapping(reader, depth);
    if (!value || !anchor)
        return value;

    size_t tree_bytes = reader->tree_bytes;

    /* A copy, since the value may be merged away or belong to an item that is soon forgotten. */
    if (!charge_copy(reader, value, depth))
        return NULL;
    reader->anchor_bytes += reader->tree_bytes - tree_bytes;
    map_put_string(&reader->anchors, anchor, value_copy(&reader->document_arena, value));
    return value;
}

static bool read_documents(struct reader *reader)
{
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;

        const struct value *root = advance(reader) ? read_node(reader, 0, false) : NULL;

        if (!root || !reader->visitor->visit(reader->visitor->context, root, reader->error))
            return false;
        map_free(&reader->anchors);
        reader->anchors = (struct map){0};
        arena_reset(&reader->document_arena);
        reader->tree_bytes = 0;
    }
    return false;
}

bool yaml_read(const char *text, size_t length, uint32_t line,
               const struct document_visitor *visitor, struct error *error)
{
    struct reader reader = {
        .text = text,
        .first_line = line,
        .visitor = visitor,
        .error = error,
        .arena = &reader.document_arena,
        .alias_bytes_left = YAML_ALIAS_BYTES + length * YAML_ALIAS_BYTES_FOR_EACH_INPUT_BYTE,
    };

    if (!yaml_parser_initialize(&reader.parser))
        abort();
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, length);

    bool ok = read_documents(&reader);

    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    map_free(&reader.anchors);
    arena_free(&reader.document_arena);
    arena_free(&reader.item_arena);
    return ok;
}
