/* layout.h - measuring and arranging text for a terminal.
 * Strings are valid UTF-8 whose only control sequences are colours. */
#pragma once

#include "base/text.h"

/* In columns; colour sequences take none. */
size_t layout_width(const char *string);
void layout_pad(struct text *out, size_t columns);
/* Appends the words, breaking lines at spaces so that they end by column `width` where they can.
 * The first line is taken to stand at column `indent` already; the others are padded to it. */
void layout_wrap(struct text *out, const char *words, size_t indent, size_t width);
