#include "codec/time.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/bytes.h"
#include "base/text.h"

/* Reads exactly `digits` digits within the range, then one of the separators if there are any. */
static bool read_field(const char **text, int digits, int lowest, int highest,
                       const char *separators, int *out)
{
    const char *next = *text;
    int number = 0;

    for (int i = 0; i < digits; i++, next++) {
        if (!ascii_is_digit(*next))
            return false;
        number = number * 10 + (*next - '0');
    }
    if (*separators) {
        while (*separators && *separators != *next)
            separators++;
        if (!*separators)
            return false;
        next++;
    }
    *text = next;
    *out = number;
    return number >= lowest && number <= highest;
}

static bool read_offset(const char *text, millis *offset)
{
    char sign = *text++;
    int hours;
    int minutes;

    *offset = 0;
    if (sign == 'Z' || sign == 'z')
        return !*text;
    if ((sign != '+' && sign != '-') || !read_field(&text, 2, 0, 23, ":", &hours) ||
        !read_field(&text, 2, 0, 59, "", &minutes))
        return false;
    *offset = SECONDS(hours * 3600 + minutes * 60) * (sign == '-' ? -1 : 1);
    return !*text;
}

static bool read_date_and_time(const char **text, millis *moment)
{
    struct tm fields = {0};

    if (!read_field(text, 4, 0, 9999, "-", &fields.tm_year) ||
        !read_field(text, 2, 1, 12, "-", &fields.tm_mon) ||
        !read_field(text, 2, 1, 31, "Tt ", &fields.tm_mday) ||
        !read_field(text, 2, 0, 23, ":", &fields.tm_hour) ||
        !read_field(text, 2, 0, 59, ":", &fields.tm_min) ||
        !read_field(text, 2, 0, 59, "", &fields.tm_sec))
        return false;
    fields.tm_year -= 1900;
    fields.tm_mon--;

    int day = fields.tm_mday;

    *moment = SECONDS(timegm(&fields));
    return fields.tm_mday == day; /* timegm turns 30 February into a day in March */
}

bool time_parse(const char *text, millis *moment)
{
    millis local;
    millis offset;

    if (!text || !read_date_and_time(&text, &local))
        return false;
    if (*text == '.') {
        if (!ascii_is_digit(*++text))
            return false;
        for (millis scale = 100; ascii_is_digit(*text); text++, scale /= 10)
            local += (*text - '0') * scale;
    }
    if (!read_offset(text, &offset))
        return false;
    *moment = local - offset;
    return true;
}

static const char *format_moment(millis moment, bool micro, char *buffer)
{
    const millis earliest = INT64_C(-30610224000000); /* the years of four digits */
    const millis latest = INT64_C(253402300799999);

    moment = MAX(earliest, MIN(moment, latest));

    int fraction = (int)((moment % 1000 + 1000) % 1000);
    time_t seconds = (moment - fraction) / 1000;
    struct tm fields;
    size_t length =
        strftime(buffer, TIME_TEXT_SIZE, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &fields));

    if (micro)
        snprintf(buffer + length - 1, TIME_TEXT_SIZE - length, ".%03d000Z", fraction);
    return buffer;
}

const char *time_format(millis moment, char buffer[static TIME_TEXT_SIZE])
{
    return format_moment(moment, false, buffer);
}

const char *time_format_micro(millis moment, char buffer[static TIME_TEXT_SIZE])
{
    return format_moment(moment, true, buffer);
}

/* In nanoseconds; 0 if the text doesn't start with a unit. */
static int64_t read_unit(const char **text)
{
    static const struct {
        const char *name;
        int64_t nanoseconds;
    } units[] = {
        {"ns", 1},       {"us", 1000},      {"\u00b5s", 1000},  {"\u03bcs", 1000},
        {"ms", 1000000}, {"s", 1000000000}, {"m", 60000000000}, {"h", 3600000000000},
    };

    for (size_t i = 0; i < ARRAY_LEN(units); i++) {
        if (string_starts_with(*text, units[i].name)) {
            *text += strlen(units[i].name);
            return units[i].nanoseconds;
        }
    }
    return 0;
}

/* Reads one number and its unit, saturating. */
static bool read_duration_part(const char **text, int64_t *nanoseconds)
{
    int64_t whole = 0;
    int64_t fraction = 0;
    int64_t scale = 1;
    bool has_digits = false;

    for (; ascii_is_digit(**text); (*text)++, has_digits = true)
        whole = saturating_add(saturating_multiply(whole, 10), **text - '0');
    *text += **text == '.';
    for (; ascii_is_digit(**text); (*text)++, has_digits = true) {
        if (scale < INT64_MAX / 10) {
            fraction = fraction * 10 + (**text - '0');
            scale *= 10;
        }
    }

    int64_t unit = read_unit(text);

    *nanoseconds = saturating_add(saturating_multiply(whole, unit),
                                  (int64_t)((__int128)fraction * unit / scale));
    return has_digits && unit;
}

bool duration_parse(const char *text, millis *duration)
{
    if (!text)
        return false;

    bool negative = *text == '-';
    int64_t total = 0;

    text += *text == '-' || *text == '+';
    if (strcmp(text, "0") != 0) {
        do {
            int64_t part;

            if (!read_duration_part(&text, &part))
                return false;
            total = saturating_add(total, part);
        } while (*text);
    }
    if (total == INT64_MAX)
        return false;
    *duration = (negative ? -total : total) / 1000000;
    return true;
}

const char *duration_format(millis duration, char buffer[static TIME_TEXT_SIZE])
{
    uint64_t size = duration < 0 ? -(uint64_t)duration : (uint64_t)duration;
    struct text text = {0};

    if (duration < 0)
        text_append_char(&text, '-');
    if (size >= 3600000)
        text_format(&text, "%" PRIu64 "h", size / 3600000);
    if (size / 60000 % 60)
        text_format(&text, "%" PRIu64 "m", size / 60000 % 60);
    if (size && size < 1000)
        text_format(&text, "%" PRIu64 "ms", size);
    else if (!size || size % 60000)
        text_format(&text, "%gs", (double)(size % 60000) / 1000);
    snprintf(buffer, TIME_TEXT_SIZE, "%s", text_string(&text));
    text_free(&text);
    return buffer;
}
