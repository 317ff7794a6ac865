#include "codec/csv.h"

#include <ctype.h>
#include <strings.h>

#include "codec/csv_number.h"
#include "codec/csv_record.h"
#include "codec/source.h"
#include "codec/value.h"

enum {
    HEADER_SEARCH_ROWS = 20
};

#define ABSENT SIZE_MAX

struct csv_row {
    const struct csv_column *columns;
    VECTOR(size_t) places; /* of each column among the cells, or ABSENT */
    struct csv_cursor cursor;
    struct csv_record header;
    struct csv_record record;
};

static int fold(char character)
{
    return character == ' ' || character == '-' ? '_' : tolower((unsigned char)character);
}

static bool same_name(const char *cell, const char *name)
{
    for (; *cell && fold(*cell) == fold(*name); cell++)
        name++;
    return !*cell && !*name;
}

static size_t find_name(const struct csv_record *header, const char *name, size_t from)
{
    for (size_t i = from; name && i < header->starts.count; i++) {
        if (same_name(csv_record_cell(header, i), name))
            return i;
    }
    return ABSENT;
}

static size_t find_column(const struct csv_record *header, const struct csv_column *column)
{
    size_t place = find_name(header, column->name, 0);

    return place != ABSENT ? place : find_name(header, column->alias, 0);
}

/* Excel's first line "sep=;", which it pads like any row if it saves the file again. */
static bool read_separator_line(struct csv_cursor *cursor)
{
    const char *at = cursor->at + (cursor->at < cursor->end && *cursor->at == '"');
    size_t length = strlen("sep=");

    if ((size_t)(cursor->end - at) <= length || strncasecmp(at, "sep=", length) != 0 ||
        (!ispunct((unsigned char)at[length]) && at[length] != '\t') || at[length] == '"')
        return false;
    cursor->separator = at[length];
    while (cursor->at < cursor->end && *cursor->at != '\n' && *cursor->at != '\r')
        cursor->at++;
    return true;
}

/* Moves the cursor to the first of the early rows that name the most columns, if any does. */
static void find_header(struct csv_row *row)
{
    bool declared = read_separator_line(&row->cursor);
    const struct csv_cursor start = row->cursor;
    const char *separators = declared ? (char[]){start.separator, '\0'} : ",;\t";
    size_t most = 0;

    for (const char *separator = separators; *separator; separator++) {
        struct csv_cursor cursor = start;
        struct error ignored;

        cursor.separator = *separator;
        for (int i = 0; i < HEADER_SEARCH_ROWS; i++) {
            struct csv_cursor before = cursor;
            size_t named = 0;

            if (!csv_record_read(&row->header, &cursor, &ignored))
                break;
            for (const struct csv_column *column = row->columns; column->name; column++)
                named += find_column(&row->header, column) != ABSENT;
            if (named > most) {
                most = named;
                row->cursor = before;
            }
        }
    }
}

static bool fail_missing_column(const struct csv_record *header, const char *name,
                                struct error *error)
{
    struct text found = {0};

    for (size_t i = 0; i < header->starts.count; i++) {
        text_append(&found, i ? ", " : "");
        text_append_plain(&found, csv_record_cell(header, i));
    }
    error_set(error, "%u: the header has no column \"%s\"; it has: %s", header->line, name,
              text_string(&found));
    text_free(&found);
    return false;
}

static bool read_header(struct csv_row *row, struct error *error)
{
    const struct csv_record *header = &row->header;

    find_header(row);
    if (!csv_record_read(&row->header, &row->cursor, error))
        return false;
    if (!header->starts.count)
        return error_set(error, "the file is empty, and needs at least a header row");
    for (const struct csv_column *column = row->columns; column->name; column++) {
        size_t place = find_column(header, column);

        if (place == ABSENT && column->required)
            return fail_missing_column(header, column->name, error);
        if (place != ABSENT &&
            find_name(header, csv_record_cell(header, place), place + 1) != ABSENT)
            return error_set(error, "%u: the header has the column \"%s\" twice", header->line,
                             column->name);
        vector_push(&row->places, place);
    }
    return true;
}

/* As where files were joined. */
static bool repeats_header(const struct csv_row *row)
{
    for (size_t i = 0; i < row->header.starts.count; i++) {
        if (!same_name(csv_record_cell(&row->record, i), csv_record_cell(&row->header, i)))
            return false;
    }
    return true;
}

static bool is_utf8(const char *text)
{
    for (size_t length = 1; *text && length; text += length)
        length = utf8_sequence_length(text);
    return !*text;
}

static bool check_row(const struct csv_row *row, struct error *error)
{
    /* No object's name has a capital letter. */
    static const char *const totals[] = {"Total", "TOTAL", "Totals", "Grand Total", "Sum", NULL};

    if (string_listed(csv_record_cell(&row->record, 0), totals))
        return error_set(error, "%u: this is a row of totals; remove it", row->record.line);
    /* Some cell has been cut in two, and those after it are in the wrong columns. */
    if (row->record.starts.count > row->header.starts.count)
        return error_set(error,
                         "%u: the row has %zu cells, but the header names %zu; a cell that holds "
                         "the separator needs quotes",
                         row->record.line, row->record.starts.count, row->header.starts.count);
    for (int column = 0; row->columns[column].name; column++) {
        const char *text = csv_text(row, column);

        if (!text && row->columns[column].required)
            return csv_fail(row, column, error, "the cell is empty");
        if (text && !is_utf8(text))
            return csv_fail(row, column, error, "\"%.80s\" is not UTF-8; save the file as UTF-8",
                            text);
    }
    return true;
}

static bool visit_rows(struct csv_row *row, const struct csv_visitor *visitor, struct error *error)
{
    while (csv_record_read(&row->record, &row->cursor, error)) {
        if (!row->record.starts.count)
            return true;
        if (repeats_header(row))
            continue;
        if (!check_row(row, error) || !visitor->visit(visitor->context, row, error))
            return false;
    }
    return false;
}

static bool is_workbook(const struct source *source)
{
    return source->length >= 4 && (memcmp(source->bytes, "PK\3\4", 4) == 0 ||
                                   memcmp(source->bytes, "\xd0\xcf\x11\xe0", 4) == 0);
}

static bool read_source(struct source *source, const struct csv_visitor *visitor,
                        struct error *error)
{
    if (is_workbook(source))
        return error_set(error, "this is a workbook or an archive; save the sheet as CSV");
    if (!source_make_utf8(source, error))
        return false;

    struct csv_row row = {
        .columns = visitor->columns,
        .cursor = {source->bytes, source->bytes + source->length, .line = 1, .separator = ','},
    };
    bool ok = read_header(&row, error) && visit_rows(&row, visitor, error);

    vector_free(&row.places);
    csv_record_free(&row.header);
    csv_record_free(&row.record);
    return ok;
}

bool csv_read_bytes(const char *name, const char *bytes, size_t length,
                    const struct csv_visitor *visitor, struct error *error)
{
    struct source source = {.bytes = bytes, .length = length};
    bool ok = read_source(&source, visitor, error);

    source_close(&source);
    return ok || error_in_file(error, name);
}

bool csv_read_file(const char *path, const struct csv_visitor *visitor, struct error *error)
{
    struct source source = {0};
    bool ok = source_open(&source, path, error) && read_source(&source, visitor, error);

    source_close(&source);
    return ok || error_in_file(error, source_name(path));
}

uint32_t csv_line(const struct csv_row *row)
{
    return row->record.line;
}

bool csv_has_column(const struct csv_row *row, int column)
{
    return row->places.items[column] != ABSENT;
}

const char *csv_text(const struct csv_row *row, int column)
{
    const char *cell = csv_record_cell(&row->record, row->places.items[column]);

    return *cell ? cell : NULL;
}

/* A cell as a member of its row, so that value.h's readers and messages serve for it. */
struct member {
    struct value row;
    struct value cell;
    char number[CSV_NUMBER_SIZE];
};

static struct value *as_member(struct member *member, const struct csv_row *row, int column)
{
    const char *heading = csv_record_cell(&row->header, row->places.items[column]);

    member->row = (struct value){.type = VALUE_OBJECT};
    member->cell = (struct value){
        .type = VALUE_STRING,
        .line = row->record.line,
        .spelling = csv_text(row, column),
        .text = "",
    };
    return value_append(&member->row, *heading ? heading : row->columns[column].name,
                        &member->cell);
}

bool csv_fail(const struct csv_row *row, int column, struct error *error, const char *format, ...)
{
    struct member member;
    struct text cause = {0};
    va_list arguments;

    va_start(arguments, format);
    text_vformat(&cause, format, arguments);
    va_end(arguments);
    value_fail(as_member(&member, row, column), error, "%s", text_string(&cause));
    text_free(&cause);
    return false;
}

/* What is no number is left without text, for the typed reader to refuse. */
static bool read_number(struct member *member, const struct csv_row *row, int column,
                        struct error *error)
{
    struct value *cell = as_member(member, row, column);
    enum csv_number_reading reading =
        csv_number_normalise(cell->spelling, row->cursor.separator, member->number);

    if (reading == CSV_NUMBER)
        cell->text = member->number;
    return reading != CSV_AMBIGUOUS_NUMBER ||
           value_fail(cell, error,
                      "\"%s\" may be thousands or a fraction; save numbers without digit grouping, "
                      "and with a decimal %s",
                      cell->spelling, row->cursor.separator == ';' ? "comma" : "point");
}

bool csv_as_integer(const struct csv_row *row, int column, int64_t lowest, int64_t highest,
                    int64_t *out, struct error *error)
{
    struct member member;

    return !csv_text(row, column) || (read_number(&member, row, column, error) &&
                                      value_as_integer(&member.cell, lowest, highest, out, error));
}

bool csv_as_double(const struct csv_row *row, int column, double *out, struct error *error)
{
    struct member member;

    return !csv_text(row, column) ||
           (read_number(&member, row, column, error) && value_as_double(&member.cell, out, error));
}
