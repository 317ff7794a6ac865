#include "codec/document.h"

#include <ctype.h>

#include "codec/json.h"
#include "codec/json_outline.h"
#include "codec/source.h"
#include "codec/yaml.h"

enum {
    /* A smaller list is parsed whole, which lets YAML take over if it turns out not to be JSON. */
    SMALLEST_SPLIT_JSON = 1 << 20,
    LARGEST_JSON_TREE_TEXT = 64 << 20,
};

struct reading {
    const struct document_visitor *visitor;
    struct source *source;
    size_t rest; /* what lies before it has been delivered, and may be gone */
    uint32_t rest_line;
    struct arena arena;
    struct arena item_arena;
    struct json_outline outline;
};

static bool deliver(void *context, const struct value *document, struct error *error);

/* The item is a root that this may change. */
static bool deliver_item(struct reading *reading, struct arena *arena, const struct value *list,
                         struct value *item, struct error *error)
{
    const char *list_kind = value_text_at(list, "kind");
    const char *version = value_text_at(list, "apiVersion");

    if (item->type == VALUE_OBJECT && !value_get(item, "kind") && list_kind &&
        string_ends_with(list_kind, "List") && strcmp(list_kind, "List") != 0) {
        const char *kind = arena_copy_bytes(arena, list_kind, strlen(list_kind) - strlen("List"));

        value_append(item, "kind", value_create(arena, VALUE_STRING, kind))->line = item->line;
        if (version && !value_get(item, "apiVersion"))
            value_append(item, "apiVersion", value_create(arena, VALUE_STRING, version));
    }
    return deliver(reading, item, error);
}

/* The items of an empty list may be null or left out. */
static bool is_empty_list(const struct value *document)
{
    return string_equal(value_text_at(document, "kind"), "List") && !value_get(document, "items");
}

static bool deliver(void *context, const struct value *document, struct error *error)
{
    struct reading *reading = context;
    const struct document_visitor *visitor = reading->visitor;

    if (document->type == VALUE_NULL || (visitor->split_lists && is_empty_list(document)))
        return true;

    const struct value *items =
        document->type == VALUE_ARRAY ? document : value_get(document, "items");

    if (!visitor->split_lists || !items || items->type != VALUE_ARRAY)
        return visitor->visit(visitor->context, document, error);

    struct arena arena = {0};
    bool ok = true;

    for (const struct value *item = items->first; item && ok; item = item->next) {
        ok = deliver_item(reading, &arena, document, value_copy(&arena, item), error);
        arena_reset(&arena);
    }
    arena_free(&arena);
    return ok;
}

static struct value *parse_json(struct arena *arena, const char *text, size_t length, uint32_t line,
                                struct error *error)
{
    arena_reset(arena);
    if (length > LARGEST_JSON_TREE_TEXT) {
        error_set(error, "%u: the document is too large: one object may take 64 MiB", line);
        return NULL;
    }
    return json_parse_from_line(arena, text, length, line, error);
}

/* Parses the outlined list without its items. */
static const struct value *parse_envelope(struct reading *reading, struct error *error)
{
    struct text text = {0};

    json_outline_envelope(&reading->outline, reading->source->bytes, &text);

    const struct value *envelope =
        parse_json(&reading->arena, text.bytes, text.length, reading->outline.whole.line, error);

    text_free(&text);
    return envelope;
}

static void leave_behind(struct reading *reading, const struct json_span *span)
{
    reading->rest = span->end;
    reading->rest_line = span->end_line;
    source_discard(reading->source, span->end);
}

static bool deliver_outlined_items(struct reading *reading, const struct value *envelope,
                                   struct error *error)
{
    struct arena *arena = &reading->item_arena;

    VECTOR_EACH (span, &reading->outline.items) {
        struct value *item = parse_json(arena, reading->source->bytes + span->start,
                                        span->end - span->start, span->line, error);

        if (!item || !deliver_item(reading, arena, envelope, item, error))
            return false;
        leave_behind(reading, span);
    }
    return true;
}

/* Reads JSON texts for as long as there are any. What is left is YAML, or else wrong, and libyaml
 * says best where. */
static bool read_documents(struct reading *reading, struct error *error)
{
    const struct json_outline *outline = &reading->outline;
    struct source *source = reading->source;
    const char *text = source->bytes;

    for (;;) {
        size_t start = reading->rest;
        uint32_t line = reading->rest_line;

        for (; start < source->length && isspace((unsigned char)text[start]); start++)
            line += text[start] == '\n';
        if (start == source->length)
            return true;
        if ((text[start] != '{' && text[start] != '[') ||
            !json_outline(source, start, line, &reading->outline))
            break;

        size_t length = outline->whole.end - start;
        bool split = reading->visitor->split_lists && outline->items.count > 1 &&
                     length >= SMALLEST_SPLIT_JSON;
        const struct value *document =
            split ? parse_envelope(reading, error)
                  : parse_json(&reading->arena, text + start, length, line, error);

        if (!document)
            break;
        if (!(split ? deliver_outlined_items(reading, document, error)
                    : deliver(reading, document, error)))
            return false;
        leave_behind(reading, &outline->whole);
    }

    struct document_visitor relay = {deliver, reading, reading->visitor->split_lists};

    arena_reset(&reading->arena);
    return yaml_read(text + reading->rest, source->length - reading->rest, reading->rest_line,
                     &relay, error);
}

/* Text pasted from a web page has them, and YAML then takes "key: value" for one word, which can
 * lead to any error at all. */
static void mention_no_break_space(const struct reading *reading, struct error *error)
{
    static const char mark[] = ":\u00a0";
    const char *rest = reading->source->bytes + reading->rest;
    const char *found = memmem(rest, reading->source->length - reading->rest, mark, strlen(mark));
    struct error cause = *error;
    uint32_t line = reading->rest_line;

    if (!found)
        return;
    for (const char *at = rest; at < found; at++)
        line += *at == '\n';
    error_set(error, "%s; on line %u, a colon is followed by a no-break space (U+00A0)",
              cause.message, line);
}

static bool read_source(struct source *source, const struct document_visitor *visitor,
                        struct error *error)
{
    if (!source_make_utf8(source, error))
        return false;

    struct reading reading = {.visitor = visitor, .source = source, .rest_line = 1};
    bool ok = read_documents(&reading, error);

    if (!ok)
        mention_no_break_space(&reading, error);
    arena_free(&reading.arena);
    arena_free(&reading.item_arena);
    vector_free(&reading.outline.items);
    return ok;
}

bool document_read_bytes(const char *name, const char *bytes, size_t length,
                         const struct document_visitor *visitor, struct error *error)
{
    struct source source = {.bytes = bytes, .length = length};
    bool ok = read_source(&source, visitor, error);

    source_close(&source);
    return ok || error_in_file(error, name);
}

bool document_read_file(const char *path, const struct document_visitor *visitor,
                        struct error *error)
{
    struct source source = {0};
    bool ok = source_open(&source, path, error) && read_source(&source, visitor, error);

    source_close(&source);
    return ok || error_in_file(error, source_name(path));
}

struct only_document {
    struct arena *arena;
    const struct value *value;
};

static bool keep_only_document(void *context, const struct value *document, struct error *error)
{
    struct only_document *only = context;

    if (only->value)
        return value_fail(document, error, "this file must hold one document, but has a second");
    only->value = value_copy(only->arena, document);
    return true;
}

const struct value *document_load_file(struct arena *arena, const char *path, struct error *error)
{
    struct only_document only = {.arena = arena};
    struct document_visitor visitor = {.visit = keep_only_document, .context = &only};

    if (!document_read_file(path, &visitor, error))
        return NULL;
    return only.value ? only.value : value_create(arena, VALUE_NULL, NULL);
}
