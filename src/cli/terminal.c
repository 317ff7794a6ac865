#include "cli/terminal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    NARROWEST = 40,
    USUAL_WIDTH = 100,
};

static const char *setting(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

/* Read from the names, since a container often lacks the locale that they ask for. */
static bool locale_is_utf8(void)
{
    static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};

    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        const char *locale = setting(names[i]);

        if (locale)
            return strcasestr(locale, "UTF-8") || strcasestr(locale, "UTF8");
    }
    return false;
}

static size_t output_width(void)
{
    const char *columns = setting("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    struct winsize window;

    if (width <= 0 && ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0)
        width = window.ws_col;
    return width > 0 ? (size_t)MAX(width, NARROWEST) : USUAL_WIDTH;
}

struct terminal terminal_detect(void)
{
    return (struct terminal){
        .colour =
            isatty(STDOUT_FILENO) && !setting("NO_COLOR") && !string_equal(getenv("TERM"), "dumb"),
        .unicode = locale_is_utf8(),
        .width = output_width(),
    };
}

void terminal_paint(const struct terminal *terminal, struct text *out, enum colour colour,
                    const char *format, ...)
{
    static const char *const sequences[] = {
        [COLOUR_BOLD] = "\033[1m",    [COLOUR_FAINT] = "\033[2m", [COLOUR_GREEN] = "\033[32m",
        [COLOUR_YELLOW] = "\033[33m", [COLOUR_RED] = "\033[31m",
    };
    bool coloured = terminal->colour && colour != COLOUR_NONE;
    struct text raw = {0};
    va_list arguments;

    va_start(arguments, format);
    text_vformat(&raw, format, arguments);
    va_end(arguments);
    if (coloured)
        text_append(out, sequences[colour]);
    text_append_plain(out, text_string(&raw));
    if (coloured)
        text_append(out, "\033[0m");
    text_free(&raw);
}

void terminal_append_shade(const struct terminal *terminal, struct text *out, enum shade shade,
                           size_t columns)
{
    static const struct {
        const char *unicode;
        const char *ascii;
        enum colour colour;
    } shades[] = {
        [SHADE_BEFORE] = {"▒", "=", COLOUR_NONE},
        [SHADE_ADDED] = {"█", "#", COLOUR_GREEN},
        [SHADE_FREE] = {"·", ".", COLOUR_FAINT},
    };
    struct text run = {0};

    for (size_t i = 0; i < columns; i++)
        text_append(&run, terminal->unicode ? shades[shade].unicode : shades[shade].ascii);
    if (columns)
        terminal_paint(terminal, out, shades[shade].colour, "%s", text_string(&run));
    text_free(&run);
}

/* The share of `steps`, rounded, but never to none or all of them. */
static double scale_share(double share, double steps)
{
    double scaled = round(share * steps);

    return share > 0 && share < 1 ? fmin(fmax(scaled, 1), steps - 1) : scaled;
}

void terminal_append_bar(const struct terminal *terminal, struct text *out, struct fill fill,
                         size_t columns)
{
    size_t filled = (size_t)scale_share(fmin(fill.total, 1), (double)columns);
    size_t before = (size_t)scale_share(fmin(fill.before, 1), (double)columns);
    enum colour colour = COLOUR_NONE;

    if (fill.total >= 1)
        colour = fill.total > 1 ? COLOUR_RED : COLOUR_YELLOW;
    terminal_append_shade(terminal, out, SHADE_BEFORE, before);
    terminal_append_shade(terminal, out, SHADE_ADDED, filled - before);
    terminal_append_shade(terminal, out, SHADE_FREE, columns - filled);
    terminal_paint(terminal, out, colour, " %3.0f%%", scale_share(fill.total, 100));
}

const char *terminal_times(const struct terminal *terminal)
{
    return terminal->unicode ? "×" : "x";
}
