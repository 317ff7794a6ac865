#include "base/log.h"

#include <stdio.h>
#include <time.h>

#include "base/text.h"

static enum log_level lowest_shown = LOG_LEVEL_INFO;

void log_set_level(enum log_level level)
{
    lowest_shown = level;
}

static void append_time(struct text *line)
{
    struct timespec now;
    struct tm utc;
    char seconds[32];

    clock_gettime(CLOCK_REALTIME, &now);
    strftime(seconds, sizeof(seconds), "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));
    text_format(line, "%s.%03ldZ", seconds, now.tv_nsec / 1000000);
}

void log_write(enum log_level level, const char *format, ...)
{
    static const char *const names[] = {"debug", "info", "warning", "error"};
    struct text message = {0};
    struct text line = {0};
    va_list arguments;

    if (level < lowest_shown)
        return;
    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);

    append_time(&line);
    text_format(&line, " %-7s ", names[level]);
    text_append_plain(&line, text_string(&message));
    text_append_char(&line, '\n');
    fputs(text_string(&line), stderr);
    text_free(&message);
    text_free(&line);
}
