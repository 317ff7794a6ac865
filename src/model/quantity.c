#include "model/quantity.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/bytes.h"
#include "base/text.h"

#define LARGEST ((quantity)INT64_MAX * 1000)

enum {
    LARGEST_EXPONENT = 1 << 20,
    PREFIX_COUNT = 6,
};

static const char binary_prefixes[] = "KMGTPE";
static const char decimal_prefixes[] = "kMGTPE";

/* The suffix multiplies by 10^decimal and 2^binary. */
struct scale {
    int64_t decimal;
    int binary;
};

static bool parse_exponent(const char *text, int64_t *exponent)
{
    bool negative = *text == '-';

    text += *text == '-' || *text == '+';
    if (!*text)
        return false;
    for (*exponent = 0; ascii_is_digit(*text); text++)
        *exponent = MIN(*exponent * 10 + (*text - '0'), LARGEST_EXPONENT);
    if (negative)
        *exponent = -*exponent;
    return !*text;
}

/* From 1; 0 if it is not among them. */
static int place_among(const char *prefixes, char prefix)
{
    for (int i = 0; prefixes[i]; i++) {
        if (prefixes[i] == prefix)
            return i + 1;
    }
    return 0;
}

static bool parse_suffix(const char *suffix, struct scale *scale)
{
    static const char fraction_prefixes[] = "mun";

    if (!*suffix)
        return true;
    if (!suffix[1]) {
        int power =
            place_among(decimal_prefixes, *suffix) - place_among(fraction_prefixes, *suffix);

        scale->decimal = 3 * (int64_t)power;
        return power != 0;
    }
    if (suffix[1] == 'i' && !suffix[2]) {
        scale->binary = 10 * place_among(binary_prefixes, *suffix);
        return scale->binary != 0;
    }
    return (*suffix == 'e' || *suffix == 'E') && parse_exponent(suffix + 1, &scale->decimal);
}

/* The ceiling of digits * factor, a power of two, where the decimal point follows the first `whole`
 * digits. That place may lie outside the digits, and a '.' among them is skipped. */
static quantity scale_digits(const char *digits, const char *end, int64_t whole, uint64_t factor)
{
    quantity value = 0;

    for (; whole > 0 && value <= LARGEST && (digits < end || value); whole--) {
        digits += digits < end && *digits == '.';
        value = value * 10 + (digits < end ? *digits++ - '0' : 0);
    }
    if (value > LARGEST >> __builtin_ctzll(factor))
        return LARGEST;

    /* Long multiplication from the last digit, which leaves the whole part in the carry. */
    uint64_t carry = 0;
    bool inexact = false;

    while (end > digits || (whole++ < 0 && carry)) {
        int digit = end > digits ? *--end : '0';

        if (digit == '.')
            continue;
        carry += (uint64_t)(digit - '0') * factor;
        inexact = inexact || carry % 10;
        carry /= 10;
    }
    return MIN(value * factor + carry + inexact, LARGEST);
}

static const char *skip_digits(const char *text)
{
    while (ascii_is_digit(*text))
        text++;
    return text;
}

bool quantity_parse(const char *text, quantity *out)
{
    const char *digits = text + (*text == '-' || *text == '+');
    const char *point = skip_digits(digits);
    const char *end = *point == '.' ? skip_digits(point + 1) : point;
    struct scale scale = {0};

    if (end - digits == (*point == '.') || !parse_suffix(end, &scale))
        return false;

    quantity size =
        scale_digits(digits, end, point - digits + scale.decimal + 3, UINT64_C(1) << scale.binary);

    *out = *text == '-' ? -size : size;
    return true;
}

int64_t quantity_to_amount(quantity value, atom resource)
{
    if (resource != RESOURCE_CPU)
        value = (value + 999) / 1000;
    return (int64_t)MAX(0, MIN(value, INT64_MAX));
}

static bool counts_bytes(atom resource)
{
    return resource == RESOURCE_MEMORY || string_ends_with(resource, "storage") ||
           string_starts_with(resource, "hugepages-");
}

/* Divides by the base for as long as that is exact, and gives the number of times. */
static int reduce(int64_t *amount, int64_t base)
{
    int power = 0;

    for (; *amount && *amount % base == 0 && power < PREFIX_COUNT; power++)
        *amount /= base;
    return power;
}

const char *amount_format(atom resource, int64_t amount, char buffer[static QUANTITY_TEXT_SIZE])
{
    char suffix[3] = "";

    if (resource == RESOURCE_CPU && amount % 1000) {
        suffix[0] = 'm';
    } else if (resource == RESOURCE_CPU) {
        amount /= 1000;
    } else if (counts_bytes(resource)) {
        int64_t binary = amount;
        int64_t decimal = amount;
        int binary_power = reduce(&binary, 1024);
        int decimal_power = reduce(&decimal, 1000);

        amount = MIN(binary, decimal);
        if (binary_power && amount == binary)
            snprintf(suffix, sizeof(suffix), "%ci", binary_prefixes[binary_power - 1]);
        else if (decimal_power && amount == decimal)
            suffix[0] = decimal_prefixes[decimal_power - 1];
    }
    snprintf(buffer, QUANTITY_TEXT_SIZE, "%" PRId64 "%s", amount, suffix);
    return buffer;
}

const char *amount_format_rounded(atom resource, int64_t amount,
                                  char buffer[static QUANTITY_TEXT_SIZE])
{
    int64_t unit = resource == RESOURCE_CPU && amount >= 1000 ? 1000 : 1;
    char suffix[3] = "";

    for (int i = 0; counts_bytes(resource) && i < PREFIX_COUNT && amount / unit >= 1024; i++) {
        unit *= 1024;
        snprintf(suffix, sizeof(suffix), "%ci", binary_prefixes[i]);
    }
    if (unit == 1)
        return amount_format(resource, amount, buffer);

    int64_t tenths = (int64_t)(((quantity)amount * 10 + unit / 2) / unit);

    if (tenths % 10)
        snprintf(buffer, QUANTITY_TEXT_SIZE, "%" PRId64 ".%d%s", tenths / 10, (int)(tenths % 10),
                 suffix);
    else
        snprintf(buffer, QUANTITY_TEXT_SIZE, "%" PRId64 "%s", tenths / 10, suffix);
    return buffer;
}

void resources_describe(struct text *out, const struct resources *resources)
{
    size_t start = out->length;
    char buffer[QUANTITY_TEXT_SIZE];

    VECTOR_EACH (amount, resources) {
        if (amount->name != RESOURCE_PODS)
            text_format(out, "%s%s %s", out->length > start ? ", " : "", amount->name,
                        amount_format(amount->name, amount->value, buffer));
    }
    if (out->length == start)
        text_append(out, "nothing");
}
