/* document.h - the one way in for users' files.
 *
 * The input is UTF-8 or UTF-16, with or without a byte-order mark, and with any line ends. It holds
 * YAML documents, or JSON texts one after another, told apart by content. Empty documents are
 * skipped. Errors, the visitor's included, read "FILE:LINE: field.path: cause".
 */
#pragma once

#include "codec/value.h"

struct document_visitor {
    /* The tree lasts only for the call; keep it with value_copy. Return false, usually from
     * value_fail, to stop reading. The file's name is added to the error afterwards. */
    bool (*visit)(void *context, const struct value *document, struct error *error);
    void *context;
    /* Visit a list's items in place of the list, without ever holding them all as one tree. A list
     * is an array, or an object with an array of "items". The items of a typed list, such as a
     * PodList, are given its kind and apiVersion. */
    bool split_lists;
};

/* The path "-" is standard input. */
bool document_read_file(const char *path, const struct document_visitor *visitor,
                        struct error *error);
/* The name is for errors. */
bool document_read_bytes(const char *name, const char *bytes, size_t length,
                         const struct document_visitor *visitor, struct error *error);
/* For a file of one document, such as a kubeconfig. An empty file gives a null value, and a second
 * document is an error. Use error_in_file on errors that are found in the tree later. */
const struct value *document_load_file(struct arena *arena, const char *path, struct error *error);
