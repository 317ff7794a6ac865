#include "codec/yaml_writer.h"

#include <ctype.h>

#include "codec/yaml_scalar.h"

enum {
    INDENT = 2,
    LINE_WIDTH = 100,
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

static uint32_t code_point(const char *sequence, size_t length)
{
    uint32_t code = (unsigned char)sequence[0] & (length == 1 ? 0xFFU : 0xFFU >> (length + 1));

    for (size_t i = 1; i < length; i++)
        code = code << 6 | ((unsigned char)sequence[i] & 0x3FU);
    return code;
}

/* Control characters, and those that YAML takes for line breaks or forbids. */
static bool needs_escape(uint32_t code)
{
    return code < ' ' || (code >= 0x7F && code < 0xA0) || code == 0x2028 || code == 0x2029 ||
           code == 0xFEFF || code == 0xFFFE || code == 0xFFFF;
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

        length = MAX(length, 1);

        uint32_t code = code_point(string, length);

        if (code == '"' || code == '\\')
            text_append_char(out, '\\');
        if (needs_escape(code))
            text_format(out, "\\u%04X", code);
        else
            text_append_bytes(out, string, length);
        string += length;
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

/* After a dash, the first child goes on the line that is already begun. */
static void write_block(struct text *out, const struct value *container, int indent,
                        bool after_dash)
{
    VALUE_EACH (child, container) {
        if (!after_dash || child != container->first)
            text_format(out, "%*s", indent, "");

        size_t line_start = out->length - (size_t)indent;

        if (child->key)
            write_string(out, child->key);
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
