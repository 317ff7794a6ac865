/* watch.h - reads the body of a watch: one JSON event on each line. It does no I/O. */
#pragma once

#include "codec/value.h"

enum {
    WATCH_MAX_EVENT_BYTES = 64 << 20
};

enum watch_state {
    WATCH_OPEN,
    WATCH_FAILED, /* watch again from the same version */
    WATCH_LOST,   /* changes can't be had or were unreadable: list again */
};

/* The object lasts only for the call. */
typedef void (*object_callback)(void *context, const struct value *object, bool deleted);

struct watch_reader {
    object_callback on_object;
    void *context;
    struct text version; /* the last resourceVersion seen */
    size_t events;       /* since the stream began, bookmarks included */
    size_t scanned;      /* bytes of an unfinished line that hold no newline */
    struct arena scratch;
};

/* Readies the reader for a new stream, keeping the version. */
void watch_reader_restart(struct watch_reader *reader);
/* Handles each whole line and removes it. Any state but WATCH_OPEN ends the stream, and comes with
 * an error. */
enum watch_state watch_read(struct watch_reader *reader, struct text *bytes, struct error *error);
void watch_reader_free(struct watch_reader *reader);
