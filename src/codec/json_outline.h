/* json_outline.h - where a JSON text ends and where its list items lie, found without parsing it.
 * Only brackets and quotes are followed, so each piece must still be parsed. */
#pragma once

#include "base/vector.h"
#include "codec/source.h"

struct json_span {
    size_t start;
    size_t end;
    uint32_t line;     /* of the start */
    uint32_t end_line; /* of the end */
};

/* A zeroed outline is ready for use and reuse. Free its vector afterwards. */
struct json_outline {
    struct json_span whole;
    /* The pieces between the commas of a top-level array, or of a top-level member "items". */
    VECTOR(struct json_span) items;
};

/* Outlines the object or array that opens at `start`. False if it never closes. */
bool json_outline(struct source *source, size_t start, uint32_t line, struct json_outline *outline);
/* Appends the outlined text without its items, of which it must have some. */
void json_outline_envelope(const struct json_outline *outline, const char *text, struct text *out);
