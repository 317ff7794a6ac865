#include "base/error.h"

#include <stdio.h>

#include "base/text.h"

bool error_set(struct error *error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error->message, sizeof(error->message), format, arguments);
    va_end(arguments);
    return false;
}

bool error_wrap(struct error *error, const char *format, ...)
{
    struct text whole = {0};
    va_list arguments;

    va_start(arguments, format);
    text_vformat(&whole, format, arguments);
    va_end(arguments);
    text_format(&whole, ": %s", error->message);
    error_set(error, "%s", text_string(&whole));
    text_free(&whole);
    return false;
}
