#include "codec/yaml_scalar.h"

#include <ctype.h>
#include <errno.h>

#define DIGITS "0123456789"

enum {
    LONGEST_NUMBER = 128
};

static const struct {
    const char *spellings[3];
    const char *truth; /* NULL for null */
} words[] = {
    {{"null", "Null", "NULL"}, NULL},   {{"", "~", "~"}, NULL},
    {{"true", "True", "TRUE"}, "true"}, {{"false", "False", "FALSE"}, "false"},
    {{"yes", "Yes", "YES"}, "true"},    {{"no", "No", "NO"}, "false"},
    {{"on", "On", "ON"}, "true"},       {{"off", "Off", "OFF"}, "false"},
    {{"y", "Y", "Y"}, "true"},          {{"n", "N", "N"}, "false"},
};

static void become(struct value *value, enum value_type type, const char *text)
{
    if (text && strcmp(text, value->text) != 0)
        value->spelling = value->text;
    value->type = type;
    value->text = text;
}

static void resolve_word(struct value *value)
{
    for (size_t i = 0; i < ARRAY_LEN(words); i++) {
        for (size_t j = 0; j < ARRAY_LEN(words[i].spellings); j++) {
            if (strcmp(value->text, words[i].spellings[j]) == 0) {
                become(value, words[i].truth ? VALUE_BOOL : VALUE_NULL, words[i].truth);
                return;
            }
        }
    }
}

/* These two take a number without its sign, and give NULL if it is not of their form. */
static const char *integer_text(struct arena *arena, const char *sign, const char *digits)
{
    int base = digits[0] == '0' ? 8 : 10;

    if (base == 8 && digits[1] && strchr("xXoObB", digits[1])) {
        int letter = tolower((unsigned char)digits[1]);

        base = letter == 'x' ? 16 : letter == 'o' ? 8 : 2;
        digits += 2;
    }

    char *end;

    errno = 0;

    unsigned long long size = strtoull(digits, &end, base);

    if (!isxdigit((unsigned char)*digits) || *end || errno)
        return NULL;
    return arena_format(arena, "%s%llu", sign, size);
}

static const char *float_text(struct arena *arena, const char *sign, const char *digits)
{
    int whole = (int)strspn(digits, DIGITS);
    const char *fraction = digits + whole + (digits[whole] == '.');
    int decimals = (int)strspn(fraction, DIGITS);
    const char *exponent = fraction + decimals;

    if (!whole && !decimals)
        return NULL;
    if (*exponent) {
        const char *power = exponent + 1 + (exponent[1] == '+' || exponent[1] == '-');

        if (tolower((unsigned char)*exponent) != 'e' || !*power || power[strspn(power, DIGITS)])
            return NULL;
    }
    for (; whole && *digits == '0'; whole--)
        digits++;
    return arena_format(arena, "%s%s%.*s%s%.*s%s", sign, whole ? "" : "0", whole, digits,
                        decimals ? "." : "", decimals, fraction, exponent);
}

static void resolve_number(struct arena *arena, struct value *value)
{
    const char *sign = *value->text == '-' ? "-" : "";
    char digits[LONGEST_NUMBER + 1] = "";
    size_t length = 0;

    for (const char *at = value->text + (*sign || *value->text == '+'); *at; at++) {
        if (length == LONGEST_NUMBER)
            return;
        if (*at != '_')
            digits[length++] = *at;
    }

    const char *text = integer_text(arena, sign, digits);

    if (!text)
        text = float_text(arena, sign, digits);
    if (text)
        become(value, VALUE_NUMBER, text);
}

void yaml_resolve_scalar(struct arena *arena, struct value *value)
{
    char first = *value->text;

    if (first && strchr(DIGITS "+-.", first))
        resolve_number(arena, value);
    else if (strnlen(value->text, sizeof("false")) < sizeof("false"))
        resolve_word(value);
}
