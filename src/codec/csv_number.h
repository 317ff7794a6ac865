/* csv_number.h - numbers as spreadsheets spell them: 1.0, 1E+06, 0,5, 1,234.5, 1 234, 1'234.
 *
 * Only a lone mark before three digits, as in 1,234 or 1.234, can be read in two ways. It is the
 * decimal mark if it is the usual one for the file: a comma between semicolons, otherwise a point.
 * In a file of commas, a comma groups thousands. Any other is refused. For csv.c.
 */
#pragma once

#include "base/util.h"

enum {
    CSV_NUMBER_SIZE = 128
};

enum csv_number_reading {
    CSV_NUMBER,
    CSV_NOT_A_NUMBER,
    CSV_AMBIGUOUS_NUMBER,
};

/* Spells the number as strtod reads it. The separator is the file's. */
enum csv_number_reading csv_number_normalise(const char *cell, char separator,
                                             char plain[static CSV_NUMBER_SIZE]);
