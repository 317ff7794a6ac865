#include "offline/replay/cells.h"

#include <strings.h>

/* A million cores, and a pebibyte. */
#define MOST_MILLICORES INT64_C(1000000000)
#define MOST_MEBIBYTES (INT64_C(1) << 30)

bool cells_read(struct trace_file file, const struct csv_visitor *visitor, struct error *error)
{
    if (file.bytes)
        return csv_read_bytes(file.path, file.bytes, file.length, visitor, error);
    return csv_read_file(file.path, visitor, error);
}

const char *cell_text(const struct csv_row *row, int column)
{
    const char *text = csv_text(row, column);

    return text && strcasecmp(text, "nan") != 0 ? text : NULL;
}

bool cell_integer(const struct csv_row *row, int column, int64_t lowest, int64_t highest,
                  int64_t *out, struct error *error)
{
    return !cell_text(row, column) || csv_as_integer(row, column, lowest, highest, out, error);
}

bool cells_cpu_and_memory(const struct csv_row *row, int cpu_column, int memory_column,
                          struct load *out, struct error *error)
{
    int64_t mebibytes = 0;

    if (!csv_as_integer(row, cpu_column, 0, MOST_MILLICORES, &out->cpu, error) ||
        !csv_as_integer(row, memory_column, 0, MOST_MEBIBYTES, &mebibytes, error))
        return false;
    out->memory = mebibytes << 20;
    return true;
}
