#include "kube/watch.h"

#include "codec/json.h"

static enum watch_state read_failure(const struct value *status, struct error *error)
{
    const char *message = value_text_at(status, "message");

    error_set(error, "%s", message ? message : "the server gave no reason");
    /* A version from the future means that the cluster was restored from a backup. */
    if (string_equal(value_text_at(status, "code"), "410") ||
        (message && strstr(message, "Too large resource version")))
        return WATCH_LOST;
    return WATCH_FAILED;
}

static enum watch_state read_event(struct watch_reader *reader, const char *line, size_t length,
                                   struct error *error)
{
    arena_reset(&reader->scratch);

    const struct value *event = json_parse(&reader->scratch, line, length, error);
    const struct value *object = value_get(event, "object");
    const char *type = value_text_at(event, "type");
    const char *version = value_text_at(object, "metadata.resourceVersion");
    bool deleted = string_equal(type, "DELETED");
    bool changed = deleted || string_equal(type, "ADDED") || string_equal(type, "MODIFIED");

    if (string_equal(type, "ERROR"))
        return read_failure(object, error);
    if (!version || !(changed || string_equal(type, "BOOKMARK"))) {
        error_set(error, "a line of the stream is not a watch event");
        return WATCH_LOST;
    }
    value_detach_children(event);
    if (changed)
        reader->on_object(reader->context, object, deleted);
    text_truncate(&reader->version, 0);
    text_append(&reader->version, version);
    reader->events++;
    return WATCH_OPEN;
}

enum watch_state watch_read(struct watch_reader *reader, struct text *bytes, struct error *error)
{
    size_t start = 0;

    while (reader->scanned < bytes->length) {
        const char *line = bytes->bytes + start;
        const char *end =
            memchr(bytes->bytes + reader->scanned, '\n', bytes->length - reader->scanned);

        if (!end)
            break;

        size_t length = (size_t)(end - line);
        enum watch_state state = length ? read_event(reader, line, length, error) : WATCH_OPEN;

        if (state != WATCH_OPEN)
            return state;
        start += length + 1;
        reader->scanned = start;
    }
    reader->scanned = bytes->length - start;
    if (start) {
        memmove(bytes->bytes, bytes->bytes + start, reader->scanned);
        text_truncate(bytes, reader->scanned);
    }
    if (bytes->length <= WATCH_MAX_EVENT_BYTES)
        return WATCH_OPEN;
    error_set(error, "an event is larger than %d MiB", WATCH_MAX_EVENT_BYTES >> 20);
    return WATCH_LOST;
}

void watch_reader_restart(struct watch_reader *reader)
{
    reader->events = 0;
    reader->scanned = 0;
}

void watch_reader_free(struct watch_reader *reader)
{
    text_free(&reader->version);
    arena_free(&reader->scratch);
}
