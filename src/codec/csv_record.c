#include "codec/csv_record.h"

/* Spreadsheets leave no-break spaces behind, and joined files a byte-order mark. */
static const char *const spaces[] = {" ", "\t", "\n", "\u00a0", "\ufeff"};

struct scan {
    struct csv_cursor cursor; /* ends where the record would become too long */
    struct csv_record *record;
    struct error *error;
};

static bool next_is(const struct csv_cursor *cursor, char character)
{
    return cursor->at < cursor->end && *cursor->at == character;
}

static bool skip(struct csv_cursor *cursor, char character)
{
    bool found = next_is(cursor, character);

    cursor->at += found;
    return found;
}

static bool skip_line_end(struct csv_cursor *cursor)
{
    bool found = skip(cursor, '\r');

    found |= skip(cursor, '\n');
    cursor->line += found;
    return found;
}

static bool at_cell_end(const struct csv_cursor *cursor)
{
    return cursor->at == cursor->end || *cursor->at == cursor->separator || *cursor->at == '\n' ||
           *cursor->at == '\r';
}

static size_t leading_space(const char *text, size_t length)
{
    for (size_t i = 0; i < ARRAY_LEN(spaces); i++) {
        size_t size = strlen(spaces[i]);

        if (size <= length && memcmp(text, spaces[i], size) == 0)
            return size;
    }
    return 0;
}

static void skip_spaces(struct csv_cursor *cursor)
{
    for (size_t size = 1; size && !at_cell_end(cursor); cursor->at += size)
        size = leading_space(cursor->at, (size_t)(cursor->end - cursor->at));
}

/* Trims the last cell, which begins at `start`, and gives its new beginning. */
static size_t trim(struct text *cells, size_t start)
{
    size_t first = SIZE_MAX;
    size_t end = start;

    for (size_t at = start; at < cells->length;) {
        size_t size = leading_space(cells->bytes + at, cells->length - at);

        if (!size) {
            first = MIN(first, at);
            end = at + 1;
        }
        at += MAX(size, 1);
    }
    text_truncate(cells, end);
    return MIN(first, end);
}

static bool read_quoted(struct scan *scan)
{
    struct csv_cursor *cursor = &scan->cursor;
    uint32_t line = cursor->line;

    while (cursor->at < cursor->end) {
        if (skip_line_end(cursor)) {
            text_append_char(&scan->record->cells, '\n');
        } else if (skip(cursor, '"') && !next_is(cursor, '"')) {
            skip_spaces(cursor);
            return at_cell_end(cursor) ||
                   error_set(scan->error,
                             "%u: a quoted cell goes on after its closing quote on line %u; "
                             "write a quote inside it as \"\"",
                             line, cursor->line);
        } else {
            text_append_char(&scan->record->cells, *cursor->at++);
        }
    }
    return error_set(scan->error, "%u: a quote opens here and never closes", line);
}

static bool read_cell(struct scan *scan)
{
    struct csv_cursor *cursor = &scan->cursor;
    struct text *cells = &scan->record->cells;
    size_t start = cells->length;

    skip_spaces(cursor);
    if (skip(cursor, '"') && !read_quoted(scan))
        return false;

    const char *bare = cursor->at;

    while (!at_cell_end(cursor))
        cursor->at++;
    text_append_bytes(cells, bare, (size_t)(cursor->at - bare));
    if (strlen(cells->bytes + start) != cells->length - start)
        return error_set(scan->error, "%u: this is not text: it has a NUL character",
                         scan->record->line);
    vector_push(&scan->record->starts, trim(cells, start));
    text_append_char(cells, '\0');
    return true;
}

static bool read_line(struct csv_record *record, struct csv_cursor *cursor, struct error *error)
{
    struct scan scan = {*cursor, record, error};
    bool ok;

    scan.cursor.end = cursor->at + MIN(cursor->end - cursor->at, CSV_MAX_RECORD_BYTES + 1);
    record->line = cursor->line;
    text_truncate(&record->cells, 0);
    do {
        ok = read_cell(&scan);
    } while (ok && skip(&scan.cursor, cursor->separator));
    if (scan.cursor.at - cursor->at > CSV_MAX_RECORD_BYTES)
        return error_set(error, "%u: the row is longer than 1 MiB%s", record->line,
                         ok ? "" : " (is a quote left open?)");
    cursor->at = scan.cursor.at;
    cursor->line = scan.cursor.line;
    skip_line_end(cursor);
    while (record->starts.count && !*csv_record_cell(record, record->starts.count - 1))
        record->starts.count--;
    return ok;
}

bool csv_record_read(struct csv_record *record, struct csv_cursor *cursor, struct error *error)
{
    record->starts.count = 0;
    while (!record->starts.count && cursor->at < cursor->end) {
        if (!read_line(record, cursor, error))
            return false;
    }
    return true;
}

const char *csv_record_cell(const struct csv_record *record, size_t index)
{
    return index < record->starts.count ? record->cells.bytes + record->starts.items[index] : "";
}

void csv_record_free(struct csv_record *record)
{
    text_free(&record->cells);
    vector_free(&record->starts);
}
