/* json.h - one JSON text to a value tree.
 *
 * The parser and its buffers are process-wide, reused, and for one thread. The text needs no
 * padding and no final NUL, and the tree does not point into it. Reset one arena between texts, and
 * parsing allocates nothing.
 */
#pragma once

#include "codec/value.h"

/* NULL unless the whole text is one valid value. Errors read "LINE: cause". A NUL in a string
 * becomes the control character SUB, so that the rest of the string is not lost. */
struct value *json_parse(struct arena *arena, const char *text, size_t length, struct error *error);
/* The same, for a text that starts on the given line of a user's file. Its tree may take
 * VALUE_MAX_TREE_BYTES, and no object may have a key twice. */
struct value *json_parse_from_line(struct arena *arena, const char *text, size_t length,
                                   uint32_t line, struct error *error);
