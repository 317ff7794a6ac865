/* table.h - aligned columns on standard output.
 *
 * Add every column, then the cells row by row. A table owns its cells and borrows its terminal.

 */
#pragma once

#include "base/vector.h"
#include "cli/terminal.h"

enum alignment {
    ALIGN_LEFT,
    ALIGN_RIGHT,
    ALIGN_WRAPPED, /* for the last column only */
};

struct table {
    const struct terminal *terminal;
    VECTOR(enum alignment) columns;
    VECTOR(struct text) cells;
};

void table_add_column(struct table *table, const char *heading, enum alignment alignment);
/* An empty cell to paint in, valid until the next is added. */
struct text *table_add_cell(struct table *table);
/* Prints the table and frees what it holds. */
void table_print(struct table *table);

/* Adds a cell that holds the formatted string as plain text. */
#define table_add(table, colour, ...) \
    terminal_paint((table)->terminal, table_add_cell(table), colour, __VA_ARGS__)

/* Prints a section's title. */
void print_title(const struct terminal *terminal, const char *title);
/* Prints painted text, wrapped and indented, and empties it. */
void print_wrapped(const struct terminal *terminal, size_t indent, struct text *words);
/* Says how many rows a summary has left out, if any. */
void print_left_out(const struct terminal *terminal, size_t count, const char *noun);
/* "s" unless the count is one. */
const char *plural(size_t count);
