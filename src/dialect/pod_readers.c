#include "dialect/pod_readers.h"

static void (*const readers[])(const struct pod_reading *reading) = {
    godel_read_pod,
};

void pod_readers_run(const struct value *metadata, struct pod *pod, struct shape *draft)
{
    struct pod_reading reading = {value_get(metadata, "labels"), value_get(metadata, "annotations"),
                                  pod, draft};

    for (size_t i = 0; i < ARRAY_LEN(readers); i++)
        readers[i](&reading);
}

const char *pod_annotation(const struct pod_reading *reading, const char *key)
{
    const struct value *value = value_get(reading->annotations, key);

    return value ? value->text : NULL;
}

void pod_refuse(const struct pod_reading *reading, const char *format, ...)
{
    struct text reason = {0};
    va_list arguments;

    if (reading->pod->unsupported)
        return;
    va_start(arguments, format);
    text_vformat(&reason, format, arguments);
    va_end(arguments);
    reading->pod->unsupported = arena_copy(&reading->pod->object.arena, text_string(&reason));
    text_free(&reason);
}
