#include "base/log.h"

#include <stdio.h>
#include <time.h>

#include "base/text.h"

static enum log_level lowest_shown = LOG_LEVEL_INFO;
static enum log_format line_format = LOG_FORMAT_TEXT;

void log_set_format(enum log_format format)
{
    line_format = format;
}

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

static void append_as_text(struct text *line, const char *level, const char *message)
{
    append_time(line);
    text_format(line, " %-7s ", level);
    text_append_plain(line, message);
}

static void append_as_json(struct text *line, const char *level, const char *message)
{
    struct text plain = {0};

    text_append(line, "{\"time\":\"");
    append_time(line);
    text_format(line, "\",\"level\":\"%s\",\"message\":\"", level);
    /* Plain text is valid UTF-8 with no control character, which leaves two to escape. */
    text_append_plain(&plain, message);
    for (const char *at = text_string(&plain); *at; at++) {
        if (*at == '"' || *at == '\\')
            text_append_char(line, '\\');
        text_append_char(line, *at);
    }
    text_append(line, "\"}");
    text_free(&plain);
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

    if (line_format == LOG_FORMAT_JSON)
        append_as_json(&line, names[level], text_string(&message));
    else
        append_as_text(&line, names[level], text_string(&message));
    text_append_char(&line, '\n');
    fputs(text_string(&line), stderr);
    text_free(&message);
    text_free(&line);
}
