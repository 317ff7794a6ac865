/* Reads a trace's file of pods. */
#include <math.h>

#include "base/map.h"
#include "codec/time.h"
#include "model/gang.h"
#include "offline/replay/cells.h"

/* Far enough for seconds since 1970, and too near for milliseconds to pass as them. */
#define MOST_SECONDS 1e11
#define UNKNOWN INT64_MIN

enum column {
    NAME,
    CPU,
    MEMORY,
    GPUS,
    GPU_SHARE,
    MODELS,
    QUEUE,
    PRIORITY,
    GANG,
    MINIMUM,
    CREATED,
    SCHEDULED,
    DELETED,
    DURATION,
    COLUMN_COUNT,
};

static const struct csv_column columns[COLUMN_COUNT + 1] = {
    [NAME] = {.name = "name", .required = true},
    [CPU] = {.name = "cpu_milli", .required = true},
    [MEMORY] = {.name = "memory_mib", .required = true},
    [GPUS] = {.name = "num_gpu", .alias = "gpu"},
    [GPU_SHARE] = {.name = "gpu_milli"},
    [MODELS] = {.name = "gpu_spec"},
    [QUEUE] = {.name = "queue"},
    [PRIORITY] = {.name = "priority"},
    [GANG] = {.name = "gang"},
    [MINIMUM] = {.name = "min_members"},
    [CREATED] = {.name = "creation_time"},
    [SCHEDULED] = {.name = "scheduled_time"},
    [DELETED] = {.name = "deletion_time"},
    [DURATION] = {.name = "duration", .alias = "run_time"},
};

/* A pod that had not ended when the trace did. */
struct open_run {
    size_t pod;
    millis start;
};

/* Keyed as the engine will know it. */
struct gang_entry {
    struct gang_key {
        atom namespace;
        atom name;
    } key;
    struct trace_gang gang;
};

struct reader {
    struct trace *trace;
    bool timed;
    bool has_gpu_column;
    struct map names;
    struct map gangs;
    size_t repeated_names;
    size_t never_scheduled;
    VECTOR(struct open_run) open_runs;
    millis latest;
};

static bool read_gpus(const struct csv_row *row, struct trace_pod *pod, struct error *error)
{
    int64_t share = UNKNOWN;

    if (!cell_integer(row, GPU_SHARE, 0, WHOLE_DEVICE, &share, error))
        return false;

    int64_t count = share > 0;

    if (!cell_integer(row, GPUS, 0, MOST_DEVICES, &count, error))
        return false;
    if (share == UNKNOWN)
        share = WHOLE_DEVICE;
    if (count && !share)
        return csv_fail(row, GPU_SHARE, error,
                        "\"%.80s\" asks for no part of a GPU, but num_gpu is %d; a whole one is %d",
                        csv_text(row, GPU_SHARE), (int)count, WHOLE_DEVICE);
    if (!count && share % WHOLE_DEVICE)
        return csv_fail(row, GPU_SHARE, error, "\"%.80s\" asks for part of a GPU, but num_gpu is 0",
                        csv_text(row, GPU_SHARE));
    pod->gpu_count = (int32_t)count;
    pod->request.gpu = count * share;
    return true;
}

static void read_models(const char *list, struct arena *arena, struct atoms *models)
{
    struct text model = {0};

    while (list && *(list += strspn(list, "| \t"))) {
        size_t length = strcspn(list, "|");

        text_truncate(&model, 0);
        text_append_bytes(&model, list, length);
        while (strchr(" \t", model.bytes[model.length - 1]))
            text_truncate(&model, model.length - 1);
        atoms_add(models, arena, text_string(&model));
        list += length;
    }
    text_free(&model);
}

static struct trace_gang *find_gang(struct reader *reader, const char *namespace, const char *name)
{
    struct trace *trace = reader->trace;
    struct gang_key key = {arena_atom(&trace->arena, namespace), arena_atom(&trace->arena, name)};
    struct gang_entry *entry = map_get_bytes(&reader->gangs, &key, sizeof(key));

    if (!entry) {
        entry = arena_new(&trace->arena, struct gang_entry);
        entry->key = key;
        entry->gang = (struct trace_gang){.name = key.name, .index = trace->gangs.count};
        map_put_bytes(&reader->gangs, &entry->key, sizeof(key), entry);
        vector_push(&trace->gangs, &entry->gang);
    }
    return &entry->gang;
}

static bool read_gang(struct reader *reader, const struct csv_row *row, struct trace_pod *pod,
                      struct error *error)
{
    int64_t minimum = 0;

    if (!cell_integer(row, MINIMUM, 0, GANG_MAX_MINIMUM, &minimum, error))
        return false;
    if (!cell_text(row, GANG))
        return minimum <= 1 || csv_fail(row, MINIMUM, error, "\"%.80s\" needs a gang in this row",
                                        csv_text(row, MINIMUM));

    struct trace_gang *gang = find_gang(reader, trace_pod_namespace(pod), cell_text(row, GANG));

    if (gang->members == GANG_MAX_MINIMUM)
        return csv_fail(row, GANG, error, "\"%.80s\" has more than %d members", gang->name,
                        GANG_MAX_MINIMUM);
    if (minimum && gang->minimum_line && minimum != gang->minimum)
        return csv_fail(row, MINIMUM, error, "\"%.80s\" differs from this gang's %d on line %u",
                        csv_text(row, MINIMUM), gang->minimum, gang->minimum_line);
    gang->members++;
    gang->gpu += pod->request.gpu;
    if (!gang->minimum_line) {
        gang->minimum = minimum ? (int32_t)minimum : gang->members;
        gang->minimum_line = minimum ? csv_line(row) : 0;
    }
    pod->gang = gang;
    return true;
}

/* Gives UNKNOWN for an empty cell. */
static bool read_seconds(const struct csv_row *row, int column, millis *out, struct error *error)
{
    double seconds = 0;

    *out = UNKNOWN;
    if (!cell_text(row, column))
        return true;
    if (!csv_as_double(row, column, &seconds, error))
        return false;
    if (!(seconds >= 0 && seconds <= MOST_SECONDS))
        return csv_fail(row, column, error, "\"%.80s\" must be seconds, from 0 to %.0f",
                        csv_text(row, column), MOST_SECONDS);
    *out = llround(seconds * 1000);
    return true;
}

static bool read_moment(struct reader *reader, const struct csv_row *row, int column, millis *out,
                        struct error *error)
{
    const char *text = cell_text(row, column);

    if (text && strchr(text, ':')) {
        if (!time_parse(text, out))
            return csv_fail(row, column, error,
                            "\"%.80s\" must be seconds, or a time such as 2025-01-02T03:04:05Z",
                            text);
    } else if (!read_seconds(row, column, out, error)) {
        return false;
    }
    reader->latest = MAX(reader->latest, *out);
    return true;
}

static bool check_time_columns(const struct csv_row *row, struct error *error)
{
    static const char advice[] = "a trace without times can be replayed with --fill";

    if (!csv_has_column(row, CREATED))
        return error_set(error, "%u: the file has no column creation_time; %s", csv_line(row),
                         advice);
    if (!csv_has_column(row, DELETED) && !csv_has_column(row, DURATION))
        return error_set(error, "%u: the file has no column deletion_time or duration; %s",
                         csv_line(row), advice);
    return true;
}

static bool fail_as_early(const struct csv_row *row, int column, int other, struct error *error)
{
    return csv_fail(row, column, error, "\"%.80s\" is before the %s, \"%.80s\"",
                    csv_text(row, column), columns[other].name, csv_text(row, other));
}

static bool read_times(struct reader *reader, const struct csv_row *row, struct trace_pod *pod,
                       struct error *error)
{
    millis scheduled;
    millis deleted;

    if (!check_time_columns(row, error) ||
        !read_moment(reader, row, CREATED, &pod->arrival, error) ||
        !read_moment(reader, row, SCHEDULED, &scheduled, error) ||
        !read_moment(reader, row, DELETED, &deleted, error) ||
        !read_seconds(row, DURATION, &pod->run_time, error))
        return false;
    if (pod->arrival == UNKNOWN)
        return csv_fail(row, CREATED, error, "is empty; only --fill needs no times");
    if (pod->run_time != UNKNOWN)
        return true;
    if (!csv_has_column(row, DELETED))
        return csv_fail(row, DURATION, error, "is empty; only --fill needs no times");

    millis start = scheduled == UNKNOWN ? pod->arrival : scheduled;

    if (start < pod->arrival)
        return fail_as_early(row, SCHEDULED, CREATED, error);
    if (deleted == UNKNOWN) {
        vector_push(&reader->open_runs, (struct open_run){reader->trace->pods.count, start});
        return true;
    }
    if (deleted < start)
        return fail_as_early(row, DELETED, scheduled == UNKNOWN ? CREATED : SCHEDULED, error);
    reader->never_scheduled += scheduled == UNKNOWN && csv_has_column(row, SCHEDULED);
    pod->run_time = deleted - start;
    return true;
}

static bool read_row(void *context, const struct csv_row *row, struct error *error)
{
    struct reader *reader = context;
    struct arena *arena = &reader->trace->arena;
    struct trace_pod pod = {
        .name = arena_copy(arena, csv_text(row, NAME)),
        .queue = arena_atom(arena, cell_text(row, QUEUE)),
    };
    int64_t priority = 0;

    if (!cells_cpu_and_memory(row, CPU, MEMORY, &pod.request, error) ||
        !read_gpus(row, &pod, error) ||
        !cell_integer(row, PRIORITY, INT32_MIN, INT32_MAX, &priority, error) ||
        !read_gang(reader, row, &pod, error) ||
        (reader->timed && !read_times(reader, row, &pod, error)))
        return false;
    pod.priority = (int32_t)priority;
    read_models(cell_text(row, MODELS), arena, &pod.models);
    reader->has_gpu_column = csv_has_column(row, GPUS) || csv_has_column(row, GPU_SHARE);
    reader->repeated_names += map_get_string(&reader->names, pod.name) != NULL;
    map_put_string(&reader->names, pod.name, reader);
    vector_push(&reader->trace->pods, pod);
    return true;
}

static void settle_times(const struct reader *reader)
{
    struct trace *trace = reader->trace;
    millis first = NEVER;

    VECTOR_EACH (run, &reader->open_runs)
        trace->pods.items[run->pod].run_time = reader->latest - run->start;
    VECTOR_EACH (pod, &trace->pods)
        first = MIN(first, pod->arrival);
    VECTOR_EACH (pod, &trace->pods)
        pod->arrival -= first;
}

static void note_pods(struct trace *trace, size_t count, const char *what)
{
    if (count)
        vector_push(&trace->notes, arena_format(&trace->arena, "%zu %s %s.", count,
                                                count == 1 ? "pod has" : "pods have", what));
}

static void add_notes(const struct reader *reader)
{
    struct trace *trace = reader->trace;

    if (!reader->has_gpu_column)
        vector_push(&trace->notes, "The pods have no column num_gpu, so they ask for no GPUs.");
    note_pods(trace, reader->repeated_names,
              "the name of an earlier row; each row is a pod of its own");
    note_pods(trace, reader->never_scheduled,
              "no scheduled_time, and will run for as long as from creation to deletion");
    note_pods(trace, reader->open_runs.count,
              "no deletion_time, and will run as if deleted at the file's latest time");
}

bool trace_read_pods(struct trace *trace, struct trace_file file, bool timed, struct error *error)
{
    struct reader reader = {.trace = trace, .timed = timed, .latest = UNKNOWN};
    bool good = cells_read(file, &(struct csv_visitor){columns, read_row, &reader}, error);

    if (good && !trace->pods.count)
        good = error_set(error, "%s: there are no pods below the header", file.path);
    if (good) {
        settle_times(&reader);
        add_notes(&reader);
    }
    map_free(&reader.names);
    map_free(&reader.gangs);
    vector_free(&reader.open_runs);
    return good;
}
