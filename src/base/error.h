/* error.h - why something failed, in words for the user.
 * The caller owns the struct. A function that returns false or NULL has filled it in. */
#pragma once

#include "base/util.h"

struct error {
    char message[1024];
};

/* Both return false, for `return error_set(...)`. Long messages are cut. */
bool error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);
/* Puts the context and ": " before the message. */
bool error_wrap(struct error *error, const char *format, ...) PRINTF_LIKE(2);
