/* Reads a trace's file of nodes. */
#include "base/map.h"
#include "offline/replay/cells.h"

enum column {
    NAME,
    CPU,
    MEMORY,
    GPUS,
    MODEL,
    COLUMN_COUNT,
};

static const struct csv_column columns[COLUMN_COUNT + 1] = {
    [NAME] = {.name = "sn", .required = true, .alias = "name"},
    [CPU] = {.name = "cpu_milli", .required = true},
    [MEMORY] = {.name = "memory_mib", .required = true},
    [GPUS] = {.name = "gpu", .alias = "num_gpu"},
    [MODEL] = {.name = "model"},
};

struct reader {
    struct trace *trace;
    struct map names;
    bool has_gpu_column;
};

static uint32_t line_of(const struct trace *trace, atom name)
{
    VECTOR_EACH (node, &trace->nodes) {
        if (node->name == name)
            return node->line;
    }
    return 0;
}

static bool read_row(void *context, const struct csv_row *row, struct error *error)
{
    struct reader *reader = context;
    struct trace *trace = reader->trace;
    struct trace_node node = {
        .name = arena_atom(&trace->arena, csv_text(row, NAME)),
        .model = arena_atom(&trace->arena, cell_text(row, MODEL)),
        .line = csv_line(row),
    };
    int64_t gpus = 0;

    if (map_get(&reader->names, node.name))
        return csv_fail(row, NAME, error, "\"%.80s\" is on line %u too", node.name,
                        line_of(trace, node.name));
    if (!cells_cpu_and_memory(row, CPU, MEMORY, &node.capacity, error) ||
        !cell_integer(row, GPUS, 0, MOST_DEVICES, &gpus, error))
        return false;
    node.capacity.gpu = gpus * WHOLE_DEVICE;
    reader->has_gpu_column = csv_has_column(row, GPUS);
    map_put(&reader->names, node.name, reader);
    vector_push(&trace->nodes, node);
    return true;
}

bool trace_read_nodes(struct trace *trace, struct trace_file file, struct error *error)
{
    struct reader reader = {.trace = trace};
    bool good = cells_read(file, &(struct csv_visitor){columns, read_row, &reader}, error);

    map_free(&reader.names);
    if (!good)
        return false;
    if (!trace->nodes.count)
        return error_set(error, "%s: there are no nodes below the header", file.path);
    if (!reader.has_gpu_column)
        vector_push(&trace->notes, "The nodes have no column gpu, so they have no GPUs.");
    return true;
}
