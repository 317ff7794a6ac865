#include "codec/csv_number.h"

#include <string.h>

#include "base/text.h"

#define DIGITS "0123456789"

enum {
    GROUP_SIZE = 3
};

static const char *const group_marks[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"};

/* Finds the mark that the text starts with, if a whole group of digits follows it. */
static const char *group_mark(const char *text)
{
    for (size_t i = 0; i < ARRAY_LEN(group_marks); i++) {
        const char *mark = group_marks[i];

        if (string_starts_with(text, mark) && strspn(text + strlen(mark), DIGITS) == GROUP_SIZE)
            return mark;
    }
    return NULL;
}

static bool is_exponent(const char *text)
{
    if (*text != 'e' && *text != 'E')
        return false;
    text += 1 + (text[1] == '+' || text[1] == '-');
    return *text && !text[strspn(text, DIGITS)];
}

/* Appends what follows the whole part. */
static bool append_fraction(char *out, const char *text, const char *mark, bool has_digits)
{
    if ((*text == '.' || *text == ',') && !(mark && *mark == *text)) {
        size_t decimals = strspn(++text, DIGITS);

        *out++ = '.';
        out = mempcpy(out, text, decimals);
        text += decimals;
        has_digits = has_digits || decimals;
    }
    memcpy(out, text, strlen(text) + 1);
    return has_digits && (!*text || is_exponent(text));
}

enum csv_number_reading csv_number_normalise(const char *cell, char separator,
                                             char plain[static CSV_NUMBER_SIZE])
{
    if (strlen(cell) >= CSV_NUMBER_SIZE)
        return CSV_NOT_A_NUMBER;

    const char *digits = cell + (*cell == '-' || *cell == '+');
    size_t leading = strspn(digits, DIGITS);
    const char *rest = digits + leading;
    const char *mark = leading && leading <= GROUP_SIZE && *digits != '0' ? group_mark(rest) : NULL;
    char *out = mempcpy(plain, cell, (size_t)(rest - cell));

    if (mark && (*mark == '.' || *mark == ',')) {
        const char *after = rest + 1 + GROUP_SIZE;
        char usual_decimal_mark = separator == ';' ? ',' : '.';

        if (is_exponent(after) || (!*after && *mark == usual_decimal_mark))
            mark = NULL;
        else if (!*after && separator != ',')
            return CSV_AMBIGUOUS_NUMBER;
    }
    while (mark && group_mark(rest) == mark) {
        rest += strlen(mark);
        out = mempcpy(out, rest, GROUP_SIZE);
        rest += GROUP_SIZE;
    }
    return append_fraction(out, rest, mark, leading > 0) ? CSV_NUMBER : CSV_NOT_A_NUMBER;
}
