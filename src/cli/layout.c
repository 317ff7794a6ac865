#include "cli/layout.h"

#include <string.h>

static size_t width_of(const char *bytes, size_t length)
{
    size_t width = 0;
    bool in_colour = false;

    for (size_t i = 0; i < length; i++) {
        if (in_colour)
            in_colour = bytes[i] != 'm';
        else if (bytes[i] == '\033')
            in_colour = true;
        else if (((unsigned char)bytes[i] & 0xc0) != 0x80)
            width++;
    }
    return width;
}

size_t layout_width(const char *string)
{
    return width_of(string, strlen(string));
}

void layout_pad(struct text *out, size_t columns)
{
    text_format(out, "%*s", (int)columns, "");
}

void layout_wrap(struct text *out, const char *words, size_t indent, size_t width)
{
    size_t column = indent;

    while (*words) {
        size_t length = strcspn(words, " ");
        size_t word_width = width_of(words, length);

        if (column > indent && column + 1 + word_width > width) {
            text_append_char(out, '\n');
            layout_pad(out, indent);
            column = indent;
        } else if (column > indent) {
            text_append_char(out, ' ');
            column++;
        }
        text_append_bytes(out, words, length);
        column += word_width;
        words += length + strspn(words + length, " ");
    }
}
