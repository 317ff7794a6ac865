/* sheets.h - the tables of a report as words, for the terminal and the HTML page alike.
 * A sheet lives in the arena that it was made with. One with no rows is not to be shown. */
#pragma once

#include "cli/replay/comparison.h"

struct sheet_cell {
    const char *text;
    bool is_share; /* it may be drawn as a bar */
    double percent;
};

struct sheet {
    struct arena *arena;
    const char *title;
    SLICE(const char *) headings;
    size_t labels;      /* the first columns name the row; the rest are figures */
    bool ends_in_prose; /* but for the last */
    SLICE(struct sheet_cell) cells;
};

/* For both kinds of replay. */
struct sheet overview_sheet(const struct comparison *comparison, struct arena *arena);
struct sheet sizes_sheet(const struct comparison *comparison, struct arena *arena);
struct sheet queues_sheet(const struct comparison *comparison, struct arena *arena);
struct sheet causes_sheet(const struct comparison *comparison, struct arena *arena);
/* Over time, or in a fill against demand. */
struct sheet allocation_sheet(const struct comparison *comparison, struct arena *arena);
struct sheet losses_sheet(const struct comparison *comparison, struct arena *arena);

/* The two largest units: "0s", "1.5s", "4m10s", "3d4h". */
const char *spell_time(struct arena *arena, millis time);
