#include "codec/yaml_writer.h"

#include <ctype.h>

#include "codec/yaml_scalar.h"

enum {
    INDENT = 2,
    LINE_WIDTH = 100,
    /* YAML looks 1,024 characters ahead for a key's colon, and an escape takes six. */
    LONGEST_BARE_KEY = 1024 / 6,
};

/* Stricter than YAML, so that no reader takes the string for a date, a number or syntax. */
static bool can_be_plain(const char *string)
{
    struct value as_read = {.type = VALUE_STRING, .text = string};

    if (!isalpha((unsigned char)*string))
        return false;
    for (const char *at = string; *at; at++) {
        if (!isalnum((unsigned char)*at) && !strchr("-_./", *at))
            return false;
    }
    /* Only numbers need an arena, and none starts with a letter. */
    yaml_resolve_scalar(NULL, &as_read);
    return as_read.type == VALUE_STRING;
}

/* YAML forbids the last three. */
static bool needs_escape(uint32_t code)
{
    return is_control_character(code) || code == 0xFEFF || code == 0xFFFE || code == 0xFFFF;
}

static void write_string(struct text *out, const char *string)
{
    if (can_be_plain(string)) {
        text_append(out, string);
        return;
    }
    text_append_char(out, '"');
    while (*string) {
        size_t length = utf8_sequence_length(string);
        uint32_t code = length ? utf8_decode(string, length) : 0xFFFD;

        if (code == '"' || code == '\\')
            text_append_char(out, '\\');
        if (!length || needs_escape(code))
            text_format(out, "\\u%04X", code);
        else
            text_append_bytes(out, string, length);
        string += MAX(length, 1);
    }
    text_append_char(out, '"');
}

static void write_flow(struct text *out, const struct value *value)
{
    if (value->type == VALUE_STRING) {
        write_string(out, value->text);
        return;
    }
    if (value->type != VALUE_ARRAY && value->type != VALUE_OBJECT) {
        text_append(out, value->text ? value->text : "null");
        return;
    }
    text_append_char(out, value->type == VALUE_ARRAY ? '[' : '{');
    VALUE_EACH (child, value) {
        if (child->key) {
            write_string(out, child->key);
            text_append(out, ": ");
        }
        write_flow(out, child);
        if (child->next)
            text_append(out, ", ");
    }
    text_append_char(out, value->type == VALUE_ARRAY ? ']' : '}');
}

/* Finishes the line with the value, unless it is too deep or too long for one. */
static bool write_on_line(struct text *out, const struct value *value, size_t line_start)
{
    size_t start = out->length;

    VALUE_EACH (child, value) {
        if (child->first)
            return false;
    }
    text_append_char(out, ' ');
    write_flow(out, value);
    if (value->first && out->length - line_start > LINE_WIDTH) {
        text_truncate(out, start);
        return false;
    }
    text_append_char(out, '\n');
    return true;
}

static void write_block_key(struct text *out, const char *key, int indent)
{
    bool marked = strlen(key) > LONGEST_BARE_KEY;

    text_append(out, marked ? "? " : "");
    write_string(out, key);
    if (marked)
        text_format(out, "\n%*s", indent, "");
}

/* After a dash, the first child goes on the line that is already begun. */
static void write_block(struct text *out, const struct value *container, int indent,
                        bool after_dash)
{
    VALUE_EACH (child, container) {
        if (!after_dash || child != container->first)
            text_format(out, "%*s", indent, "");

        size_t line_start = out->length - (size_t)indent;

        if (child->key)
            write_block_key(out, child->key, indent);
        text_append_char(out, child->key ? ':' : '-');
        if (write_on_line(out, child, line_start))
            continue;
        text_append_char(out, child->key ? '\n' : ' ');
        write_block(out, child, indent + INDENT, !child->key);
    }
}

void yaml_write(struct text *out, const struct value *document)
{
    if (document->first) {
        write_block(out, document, 0, false);
        return;
    }
    write_flow(out, document);
    text_append_char(out, '\n');
}
