/* text.h - a growing string, which may also hold arbitrary bytes.
 * A zeroed text is empty. It owns its bytes, and keeps a NUL after them once it has any. */
#pragma once

#include <stdarg.h>
#include <string.h>

#include "base/util.h"

struct text {
    char *bytes;
    size_t length;
    size_t capacity;
};

/* Makes room for `extra` more bytes and a NUL. */
void text_reserve(struct text *text, size_t extra);

static inline void text_append_bytes(struct text *text, const void *bytes, size_t length)
{
    if (!text->bytes || text->length + length >= text->capacity)
        text_reserve(text, length);

    char *end = text->bytes + text->length;

    text->length += length;
    if (length)
        memcpy(end, bytes, length);
    end[length] = '\0';
}

static inline void text_append(struct text *text, const char *string)
{
    text_append_bytes(text, string, strlen(string));
}

static inline void text_append_char(struct text *text, char character)
{
    text_append_bytes(text, &character, 1);
}

void text_format(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vformat(struct text *text, const char *format, va_list arguments);
/* Appends a string from outside with its control characters and invalid UTF-8 written as \xNN,
 * so that it cannot drive a terminal or forge a log line. */
void text_append_plain(struct text *text, const char *string);
void text_truncate(struct text *text, size_t length);

/* Borrowed until the text changes; never NULL. */
const char *text_string(const struct text *text);
/* Empties the text and hands its string to the caller, who frees it. */
char *text_take(struct text *text);
void text_free(struct text *text);

/* True if both are NULL or both have the same characters. */
static inline bool string_equal(const char *a, const char *b)
{
    if (a == b || !a || !b)
        return a == b;
    /* Most are short or soon differ, so this beats a call of strcmp. */
    while (*a && *a == *b) {
        a++;
        b++;
    }
    return *a == *b;
}

/* The list ends with NULL. */
bool string_listed(const char *string, const char *const *list);
bool string_starts_with(const char *string, const char *prefix);
bool string_ends_with(const char *string, const char *suffix);
/* In place, and only ASCII letters. Returns the string. */
char *string_to_lower(char *string);
/* For sorting an array of strings. */
int compare_strings(const void *a, const void *b);
/* The length of the valid UTF-8 sequence that starts the string, or 0 if it is invalid. */
size_t utf8_sequence_length(const char *string);
/* The character that a valid sequence of this length stands for. */
uint32_t utf8_decode(const char *sequence, size_t length);
/* Whether showing the character could drive a terminal, break a line or reorder its text. */
bool is_control_character(uint32_t code);
/* Reads a decimal number that, but for spaces around it, is the whole string. It saturates. */
bool parse_whole_number(const char *string, int64_t *number);
