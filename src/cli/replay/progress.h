/* progress.h - how far a long run has come, on standard error.
 * A short run shows nothing. A terminal gets one line, which is redrawn and at last erased; a log
 * gets a new line now and then. */
#pragma once

#include "base/util.h"

struct progress {
    const char *name; /* borrowed */
    bool on_terminal;
    bool drawn;
    millis next_due;
};

/* `now` is any clock that doesn't go backwards. */
struct progress progress_begin(const char *name, bool on_terminal, millis now);
void progress_show(struct progress *progress, size_t done, size_t total, millis now);
void progress_end(struct progress *progress);
