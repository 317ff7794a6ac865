/* json_outline.h - where a JSON text ends and where its list items lie, found without parsing it.
 * Only brackets and quotes are followed, so each piece must still be parsed. For document.c. */
#pragma once

#include "base/util.h"
#include "base/vector.h"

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
bool json_outline(const char *text, size_t length, size_t start, uint32_t line,
                  struct json_outline *outline);
