#include "cli/commands.h"

#include <stdio.h>

#include "base/text.h"

void command_say(const char *format, ...)
{
    struct text message = {0};
    struct text plain = {0};
    va_list arguments;

    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);
    text_append_plain(&plain, text_string(&message));
    fprintf(stderr, "berth: %s\n", text_string(&plain));
    text_free(&plain);
    text_free(&message);
}
