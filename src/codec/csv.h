/* csv.h - tables as programs and spreadsheets save them, read row by row.
 *
 * The input is UTF-8 or UTF-16, with any line ends. Commas, semicolons or tabs part the cells:
 * whichever makes a header of one of the first rows, unless a "sep=" line names one. Titles above
 * the header, repeats of it, blank rows, other columns and the space around a cell are passed over.
 * A short row ends in empty cells. Errors, the visitor's included, read "FILE:LINE: column: cause".
 */
#pragma once

#include "base/error.h"

/* Case is ignored in a header, and a space or '-' may stand for '_'. */
struct csv_column {
    const char *name;
    bool required;     /* the header must have it, and no row may leave it empty */
    const char *alias; /* a second name, or NULL */
};

struct csv_row;

struct csv_visitor {
    /* Ends with a NULL name. The functions below take an index into it. */
    const struct csv_column *columns;
    /* The row lasts only for the call. Return false, usually from csv_fail, to stop reading. */
    bool (*visit)(void *context, const struct csv_row *row, struct error *error);
    void *context;
};

/* The path "-" is standard input. */
bool csv_read_file(const char *path, const struct csv_visitor *visitor, struct error *error);
/* The name is for errors. */
bool csv_read_bytes(const char *name, const char *bytes, size_t length,
                    const struct csv_visitor *visitor, struct error *error);

/* Where the row starts, from 1. */
uint32_t csv_line(const struct csv_row *row);
bool csv_has_column(const struct csv_row *row, int column);
/* Valid UTF-8; NULL if the cell is empty or the file has no such column. */
const char *csv_text(const struct csv_row *row, int column);
/* For an empty cell these succeed and leave *out alone, so set the default first. They take the
 * spellings of csv_number.h. */
bool csv_as_integer(const struct csv_row *row, int column, int64_t lowest, int64_t highest,
                    int64_t *out, struct error *error);
bool csv_as_double(const struct csv_row *row, int column, double *out, struct error *error);
/* Sets the error to "LINE: column: CAUSE", and returns false. */
bool csv_fail(const struct csv_row *row, int column, struct error *error, const char *format, ...)
    PRINTF_LIKE(4);
