/* terminal.h - what standard output can show, and the marks drawn on it. */
#pragma once

#include "base/text.h"

enum colour {
    COLOUR_NONE,
    COLOUR_BOLD,
    COLOUR_FAINT,
    COLOUR_GREEN,
    COLOUR_YELLOW,
    COLOUR_RED,
};

struct terminal {
    bool colour;  /* only on a terminal, and without NO_COLOR */
    bool unicode; /* only in a UTF-8 locale */
    size_t width;
};

/* Shares of a whole, each from 0 to 1 unless the whole is overdrawn. */
struct fill {
    double before; /* drawn in its own shade */
    double total;
};

enum shade {
    SHADE_BEFORE,
    SHADE_ADDED,
    SHADE_FREE,
};

struct terminal terminal_detect(void);
/* Appends the formatted string as plain text, in the colour. */
void terminal_paint(const struct terminal *terminal, struct text *out, enum colour colour,
                    const char *format, ...) PRINTF_LIKE(4);
void terminal_append_shade(const struct terminal *terminal, struct text *out, enum shade shade,
                           size_t columns);
/* Appends a bar and its percentage. Neither looks empty or full unless it is. */
void terminal_append_bar(const struct terminal *terminal, struct text *out, struct fill fill,
                         size_t columns);
/* The sign before a count of repeats. */
const char *terminal_times(const struct terminal *terminal);
