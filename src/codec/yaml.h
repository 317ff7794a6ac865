/* yaml.h - YAML documents to value trees, read as kubectl reads them.
 *
 * Aliases and merge keys are expanded, scalars follow YAML 1.1, and a repeated key is an error.
 * Users' files come in through document.h, which calls this.
 */
#pragma once

#include "codec/document.h"

enum {
    /* What aliases may add to a whole input: this, and a multiple of the input's size. */
    YAML_ALIAS_BYTES = 32 << 20,
    YAML_ALIAS_BYTES_FOR_EACH_INPUT_BYTE = 200,
};

/* Visits each document of a UTF-8 text that starts on the given line, empty ones too. With
 * split_lists, leading items that name their own kind are visited as they are read, and are left
 * out of their list, which is visited last. Errors read "LINE: cause". */
bool yaml_read(const char *text, size_t length, uint32_t line,
               const struct document_visitor *visitor, struct error *error);
