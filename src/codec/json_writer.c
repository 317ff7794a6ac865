#include "codec/json_writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static void write_escape(struct text *out, uint32_t code)
{
    if (code == '"' || code == '\\')
        text_format(out, "\\%c", (char)code);
    else if (code == '\n')
        text_append(out, "\\n");
    else if (code == '\t')
        text_append(out, "\\t");
    else
        text_format(out, "\\u%04x", code);
}

static bool is_plain(char character)
{
    return character >= ' ' && character <= '~' && character != '"' && character != '\\';
}

/* Copies the string's plain start, which is usually all of it, and gives the rest. */
static const char *write_plain_start(struct text *out, const char *string)
{
    enum {
        LONGEST = 64
    };
    size_t length = 0;

    text_reserve(out, LONGEST);

    char *end = out->bytes + out->length;

    for (; length < LONGEST && is_plain(string[length]); length++)
        end[length] = string[length];
    end[length] = '\0';
    out->length += length;
    return string + length;
}

static void write_quoted(struct text *out, const char *string)
{
    text_append_char(out, '"');
    string = write_plain_start(out, string);

    const char *unwritten = string;

    while (*string) {
        if (is_plain(*string)) {
            string++;
            continue;
        }

        size_t length = utf8_sequence_length(string);
        uint32_t code = length ? utf8_decode(string, length) : 0xfffd;

        if (length > 1 && !is_control_character(code)) {
            string += length;
            continue;
        }
        text_append_bytes(out, unwritten, (size_t)(string - unwritten));
        write_escape(out, code);
        string += MAX(length, 1);
        unwritten = string;
    }
    text_append_bytes(out, unwritten, (size_t)(string - unwritten));
    text_append_char(out, '"');
}

static void start_line(const struct json_writer *json)
{
    if (!json->indented)
        return;
    text_append_char(json->out, '\n');
    for (int level = 0; level < json->depth; level++)
        text_append(json->out, "  ");
}

static void start_value(struct json_writer *json, const char *key)
{
    if (json->depth) {
        if (json->after_value)
            text_append_char(json->out, ',');
        start_line(json);
    }
    if (key) {
        write_quoted(json->out, key);
        text_append_char(json->out, ':');
        if (json->indented)
            text_append_char(json->out, ' ');
    }
    json->after_value = true;
}

static void write_word(struct json_writer *json, const char *key, const char *word)
{
    start_value(json, key);
    text_append(json->out, word);
}

static void begin(struct json_writer *json, const char *key, const char *bracket)
{
    write_word(json, key, bracket);
    json->depth++;
    json->after_value = false;
}

static void end(struct json_writer *json, char bracket)
{
    json->depth--;
    if (json->after_value)
        start_line(json);
    text_append_char(json->out, bracket);
    json->after_value = true;
}

void json_begin_object(struct json_writer *json, const char *key)
{
    begin(json, key, "{");
}

void json_end_object(struct json_writer *json)
{
    end(json, '}');
}

void json_begin_array(struct json_writer *json, const char *key)
{
    begin(json, key, "[");
}

void json_end_array(struct json_writer *json)
{
    end(json, ']');
}

void json_string(struct json_writer *json, const char *key, const char *string)
{
    if (!string) {
        json_null(json, key);
        return;
    }
    start_value(json, key);
    write_quoted(json->out, string);
}

void json_integer(struct json_writer *json, const char *key, int64_t number)
{
    start_value(json, key);
    text_format(json->out, "%" PRId64, number);
}

void json_double(struct json_writer *json, const char *key, double number)
{
    char digits[32] = "null";

    for (int precision = 15; isfinite(number) && precision <= 17; precision++) {
        snprintf(digits, sizeof(digits), "%.*g", precision, number);
        if (strtod(digits, NULL) == number)
            break;
    }
    write_word(json, key, digits);
}

void json_bool(struct json_writer *json, const char *key, bool truth)
{
    write_word(json, key, truth ? "true" : "false");
}

void json_null(struct json_writer *json, const char *key)
{
    write_word(json, key, "null");
}

void json_value(struct json_writer *json, const char *key, const struct value *value)
{
    if (!value || value->type == VALUE_NULL) {
        json_null(json, key);
    } else if (value->type == VALUE_STRING) {
        json_string(json, key, value->text);
    } else if (value->text) {
        write_word(json, key, value->text);
    } else {
        begin(json, key, value->type == VALUE_OBJECT ? "{" : "[");
        VALUE_EACH (child, value)
            json_value(json, child->key, child);
        end(json, value->type == VALUE_OBJECT ? '}' : ']');
    }
}
