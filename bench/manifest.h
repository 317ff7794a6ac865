/* manifest.h - objects for the benchmarks that drive the engine themselves. */
#pragma once

#include <stdio.h>

#include "codec/json.h"
#include "dialect/kinds.h"

/* A new object of a core kind, from JSON. Frees the text, which may then be written again. Ends the
 * program if the manifest is bad. */
static inline struct object *manifest_decode(const char *kind, struct text *manifest)
{
    struct arena arena = {0};
    struct error error;
    struct value *tree = json_parse(&arena, manifest->bytes, manifest->length, &error);
    struct decode_options options = {.manifest = true};
    struct object *object =
        tree ? kind_decode(kind_find("v1", kind), tree, &options, &error) : NULL;

    if (!object) {
        fprintf(stderr, "a generated %s is bad: %s\n", kind, error.message);
        exit(1);
    }
    text_free(manifest);
    arena_free(&arena);
    return object;
}
