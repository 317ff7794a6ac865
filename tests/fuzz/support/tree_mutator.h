/* tree_mutator.h - mutations that keep an input well formed, and so get past the syntax checks.
 * Now and then, and if the input doesn't parse, libFuzzer's own mutations are used. */
#pragma once

#include "support/fuzz.h"

enum tree_syntax {
    TREE_YAML,
    TREE_JSON_LINES,
};

/* For LLVMFuzzerCustomMutator. */
size_t tree_mutate(uint8_t *bytes, size_t length, size_t room, unsigned seed,
                   enum tree_syntax syntax);
