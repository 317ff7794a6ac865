/* source.h - the bytes of a user's file, as UTF-8.
 * A source starts zeroed, owns whatever it had to map or convert, and is closed even on failure. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct source {
    const char *bytes; /* with no final NUL */
    size_t length;
    void *mapping;
    size_t mapping_length;
    struct text buffer;
    size_t released; /* how far the memory of this pass over the bytes has been given back */
};

/* The path "-" is standard input. */
bool source_open(struct source *source, const char *path, struct error *error);
/* What messages call the path. */
const char *source_name(const char *path);
/* Drops a byte-order mark and converts UTF-16. */
bool source_make_utf8(struct source *source, struct error *error);
/* These keep a large source from staying resident, and are cheap enough to call for every item.
 * The bytes before `end` won't be read for a while; or, for the second, ever again. */
void source_set_aside(struct source *source, size_t end);
void source_discard(struct source *source, size_t end);
void source_close(struct source *source);
