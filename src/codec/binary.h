/* binary.h - base64 and gzip, as ConfigMaps and kubeconfigs use them. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* The bytes, with a NUL after them; NULL if the text is not base64. */
char *base64_decode(struct arena *arena, const char *encoded, size_t *length, struct error *error);
/* The text that the bytes hold. NULL if they are damaged or cut short, or if it has a NUL or is
 * longer than `longest`. */
char *gunzip_text(struct arena *arena, const char *bytes, size_t length, size_t longest,
                  struct error *error);
