#include "cli/table.h"

#include <stdio.h>

#include "cli/layout.h"

enum {
    MARGIN = 2,
    GAP = 2,
    NARROWEST_WRAP = 24,
};

void table_add_column(struct table *table, const char *heading, enum alignment alignment)
{
    vector_push(&table->columns, alignment);
    table_add(table, *heading ? COLOUR_FAINT : COLOUR_NONE, "%s", heading);
}

struct text *table_add_cell(struct table *table)
{
    vector_push(&table->cells, (struct text){0});
    return &table->cells.items[table->cells.count - 1];
}

static void print_row(const struct table *table, const struct text *cells, const size_t *widths)
{
    struct text line = {0};
    size_t start = MARGIN;

    layout_pad(&line, MARGIN);
    for (size_t i = 0; i < table->columns.count; i++) {
        const char *cell = text_string(&cells[i]);
        size_t slack = widths[i] - layout_width(cell);

        switch (table->columns.items[i]) {
        case ALIGN_LEFT:
            text_append(&line, cell);
            layout_pad(&line, slack + GAP);
            break;
        case ALIGN_RIGHT:
            layout_pad(&line, slack);
            text_append(&line, cell);
            layout_pad(&line, GAP);
            break;
        case ALIGN_WRAPPED:
            layout_wrap(&line, cell, start, MAX(table->terminal->width, start + NARROWEST_WRAP));
            break;
        }
        start += widths[i] + GAP;
    }
    while (line.length && line.bytes[line.length - 1] == ' ')
        text_truncate(&line, line.length - 1);
    puts(text_string(&line));
    text_free(&line);
}

void table_print(struct table *table)
{
    size_t columns = table->columns.count;
    size_t *widths = xcalloc(columns, sizeof(*widths));

    for (size_t row = 0; row < table->cells.count; row += columns) {
        for (size_t i = 0; i < columns; i++) {
            size_t width = layout_width(text_string(&table->cells.items[row + i]));

            widths[i] = MAX(widths[i], width);
        }
    }
    for (size_t row = 0; row < table->cells.count; row += columns)
        print_row(table, &table->cells.items[row], widths);
    VECTOR_EACH (cell, &table->cells)
        text_free(cell);
    vector_free(&table->cells);
    vector_free(&table->columns);
    free(widths);
}

void print_title(const struct terminal *terminal, const char *title)
{
    struct text line = {0};

    terminal_paint(terminal, &line, COLOUR_BOLD, "%s", title);
    print_wrapped(terminal, 0, &line);
}

void print_wrapped(const struct terminal *terminal, size_t indent, struct text *words)
{
    struct text lines = {0};

    layout_pad(&lines, indent);
    layout_wrap(&lines, text_string(words), indent, terminal->width);
    puts(text_string(&lines));
    text_free(&lines);
    text_free(words);
}

void print_left_out(const struct terminal *terminal, size_t count, const char *noun)
{
    struct text line = {0};

    if (!count)
        return;
    terminal_paint(terminal, &line, COLOUR_FAINT, "and %zu more %s%s (--all lists them)", count,
                   noun, plural(count));
    print_wrapped(terminal, MARGIN, &line);
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}
