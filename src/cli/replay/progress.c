#include "cli/replay/progress.h"

#include <stdio.h>

#include "base/text.h"

enum {
    REDRAW_MILLIS = 250,
    LOG_MILLIS = 5000,
    LONGEST_NAME = 24, /* a line that wraps can't be redrawn */
};

#define ERASE_LINE "\r\033[K"

static millis pause_of(const struct progress *progress)
{
    return progress->on_terminal ? REDRAW_MILLIS : LOG_MILLIS;
}

struct progress progress_begin(const char *name, bool on_terminal, millis now)
{
    struct progress progress = {.name = name, .on_terminal = on_terminal};

    progress.next_due = now + pause_of(&progress);
    return progress;
}

void progress_show(struct progress *progress, size_t done, size_t total, millis now)
{
    struct text name = {0};

    if (now < progress->next_due)
        return;
    progress->next_due = now + pause_of(progress);
    progress->drawn = progress->on_terminal;
    text_append_plain(&name, progress->name);
    fprintf(stderr, "%sberth: replaying %.*s: %zu of %zu pods (%zu%%)%s",
            progress->on_terminal ? ERASE_LINE : "", LONGEST_NAME, text_string(&name), done, total,
            100 * done / total, progress->on_terminal ? "" : "\n");
    text_free(&name);
}

void progress_end(struct progress *progress)
{
    if (progress->drawn)
        fputs(ERASE_LINE, stderr);
    progress->drawn = false;
}
