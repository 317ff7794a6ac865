/* csv_record.h - a text cut into records and cells, by RFC 4180's quoting. For csv.c. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/vector.h"

enum {
    CSV_MAX_RECORD_BYTES = 1 << 20
};

/* A place in a borrowed text. Copy it to look ahead. */
struct csv_cursor {
    const char *at;
    const char *end;
    uint32_t line;
    char separator;
};

/* A zeroed record is ready for use and reuse. */
struct csv_record {
    uint32_t line;
    struct text cells;     /* each ends in a NUL */
    VECTOR(size_t) starts; /* of the cells, up to the last that is not empty */
};

/* Reads the next record that is not blank. It has no cells if the text has ended. Errors read
 * "LINE: cause". */
bool csv_record_read(struct csv_record *record, struct csv_cursor *cursor, struct error *error);
/* Without quotes and the space around it; "" past the record's end. */
const char *csv_record_cell(const struct csv_record *record, size_t index);
void csv_record_free(struct csv_record *record);
