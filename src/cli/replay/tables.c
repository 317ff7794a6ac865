/* A report on the terminal. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "cli/replay/sheets.h"
#include "cli/table.h"

enum {
    BAR_COLUMNS = 10
};

static void add_columns(struct table *table, const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->headings.count; i++) {
        char *heading = arena_copy(sheet->arena, sheet->headings.items[i]);
        enum alignment alignment = i < sheet->labels ? ALIGN_LEFT : ALIGN_RIGHT;

        if (sheet->ends_in_prose && i + 1 == sheet->headings.count)
            alignment = ALIGN_WRAPPED;
        for (char *letter = heading; *letter; letter++)
            *letter = (char)toupper((unsigned char)*letter);
        table_add_column(table, heading, alignment);
    }
}

static void append_share(const struct terminal *terminal, struct text *out,
                         const struct sheet_cell *cell)
{
    size_t filled = (size_t)lround(fmin(cell->percent, 100) * BAR_COLUMNS / 100);

    terminal_append_shade(terminal, out, SHADE_ADDED, filled);
    terminal_append_shade(terminal, out, SHADE_FREE, BAR_COLUMNS - filled);
    terminal_paint(terminal, out, COLOUR_NONE, " %6s", cell->text);
}

static void print_sheet(const struct terminal *terminal, struct sheet sheet)
{
    struct table table = {.terminal = terminal};

    if (!sheet.cells.count)
        return;
    putchar('\n');
    print_title(terminal, sheet.title);
    add_columns(&table, &sheet);
    VECTOR_EACH (cell, &sheet.cells) {
        if (cell->is_share)
            append_share(terminal, table_add_cell(&table), cell);
        else
            table_add(&table, COLOUR_NONE, "%s", cell->text);
    }
    table_print(&table);
}

void print_replay_tables(const struct comparison *comparison)
{
    struct terminal terminal = terminal_detect();
    struct arena arena = {0};
    struct text subject = {0};

    terminal_paint(&terminal, &subject, COLOUR_NONE, "%s", comparison->subject);
    print_wrapped(&terminal, 0, &subject);
    print_sheet(&terminal, allocation_sheet(comparison, &arena));
    print_sheet(&terminal, sizes_sheet(comparison, &arena));
    print_sheet(&terminal, queues_sheet(comparison, &arena));
    print_sheet(&terminal, losses_sheet(comparison, &arena));
    print_sheet(&terminal, causes_sheet(comparison, &arena));
    print_sheet(&terminal, overview_sheet(comparison, &arena));
    arena_free(&arena);
}
