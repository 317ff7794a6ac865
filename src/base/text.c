#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"

void text_reserve(struct text *text, size_t extra)
{
    size_t needed = text->length + extra + 1;

    if (text->bytes && needed <= text->capacity)
        return;
    text->capacity = MAX(needed, 2 * text->capacity + 64);
    text->bytes = xrealloc(text->bytes, text->capacity, 1);
    text->bytes[text->length] = '\0';
}

void text_format(struct text *text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    text_vformat(text, format, arguments);
    va_end(arguments);
}

void text_vformat(struct text *text, const char *format, va_list arguments)
{
    va_list again;

    va_copy(again, arguments);
    text_reserve(text, 0);

    size_t room = text->capacity - text->length;
    size_t length = (size_t)vsnprintf(text->bytes + text->length, room, format, arguments);

    if (length >= room) {
        text_reserve(text, length);
        vsnprintf(text->bytes + text->length, length + 1, format, again);
    }
    text->length += length;
    va_end(again);
}

size_t utf8_sequence_length(const char *string)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)string;

    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;

    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;

    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
    }

    uint32_t code = utf8_decode(string, length);
    bool surrogate = code >= 0xd800 && code <= 0xdfff;

    return code < smallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

uint32_t utf8_decode(const char *sequence, size_t length)
{
    uint32_t code = (unsigned char)sequence[0] & (length == 1 ? 0xffU : 0x7fU >> length);

    for (size_t i = 1; i < length; i++)
        code = code << 6 | ((unsigned char)sequence[i] & 0x3fU);
    return code;
}

bool is_control_character(uint32_t code)
{
    return code < ' ' || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

void text_append_plain(struct text *text, const char *string)
{
    while (*string) {
        size_t length = utf8_sequence_length(string);

        if (!length || is_control_character(utf8_decode(string, length))) {
            text_format(text, "\\x%02x", (unsigned char)*string);
            length = 1;
        } else {
            text_append_bytes(text, string, length);
        }
        string += length;
    }
}

void text_truncate(struct text *text, size_t length)
{
    if (length < text->length) {
        text->length = length;
        text->bytes[length] = '\0';
    }
}

const char *text_string(const struct text *text)
{
    return text->bytes ? text->bytes : "";
}

char *text_take(struct text *text)
{
    char *string = text->bytes ? text->bytes : xstrdup("");

    *text = (struct text){0};
    return string;
}

void text_free(struct text *text)
{
    free(text->bytes);
    *text = (struct text){0};
}

bool string_listed(const char *string, const char *const *list)
{
    if (!string)
        return false;

    char first = *string;

    /* The first two characters tell most words apart. */
    while (*list &&
           (**list != first || (first && (*list)[1] != string[1]) || strcmp(string, *list) != 0))
        list++;
    return *list != NULL;
}

bool string_starts_with(const char *string, const char *prefix)
{
    while (*prefix && *prefix == *string) {
        prefix++;
        string++;
    }
    return !*prefix;
}

bool string_ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string);
    size_t suffix_length = strlen(suffix);

    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

char *string_to_lower(char *string)
{
    for (char *letter = string; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return string;
}

int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool parse_whole_number(const char *string, int64_t *number)
{
    char *end;

    *number = strtoll(string, &end, 10);
    return end != string && !end[strspn(end, " \t\r\n")];
}
