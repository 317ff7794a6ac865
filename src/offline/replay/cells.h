/* cells.h - what the readers of a trace's two files have in common. */
#pragma once

#include "codec/csv.h"
#include "offline/replay/trace.h"

bool cells_read(struct trace_file file, const struct csv_visitor *visitor, struct error *error);
/* As csv_text, but also NULL for "nan", which is how pandas spells an empty cell. */
const char *cell_text(const struct csv_row *row, int column);
/* As csv_as_integer, but also leaves *out alone for "nan". */
bool cell_integer(const struct csv_row *row, int column, int64_t lowest, int64_t highest,
                  int64_t *out, struct error *error);
/* Reads millicores and MiB from two required columns. */
bool cells_cpu_and_memory(const struct csv_row *row, int cpu_column, int memory_column,
                          struct load *out, struct error *error);
