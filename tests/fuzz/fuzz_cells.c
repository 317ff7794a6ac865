/* The input as a CSV file, and each of its lines as a quantity, a time, a duration, a URL,
 * base64, a label selector and a Lease's bulletin. What berth prints of a value must read back as
 * that value. */
#include <inttypes.h>

#include "codec/binary.h"
#include "codec/csv.h"
#include "codec/time.h"
#include "dialect/berth/instances.h"
#include "dialect/kubernetes/selector_text.h"
#include "model/quantity.h"
#include "net/url.h"
#include "support/fuzz.h"

static const struct csv_column columns[] = {
    {"name", .required = true, .alias = "sn"},
    {.name = "cpu_milli"},
    {.name = "share"},
    {0},
};

/* Writes the row again, with every cell quoted. */
static bool copy_row(void *context, const struct csv_row *row, struct error *error)
{
    struct text *out = context;
    int64_t whole = 0;
    double real = 0;

    if (!csv_as_integer(row, 1, INT64_MIN, INT64_MAX, &whole, error) ||
        !csv_as_double(row, 2, &real, error))
        return false;
    text_append_char(out, '"');
    for (const char *at = csv_text(row, 0); *at; at++)
        text_append_bytes(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    text_format(out, "\",\"%" PRId64 "\",\"%.17g\"\n", whole, real);
    return true;
}

static bool copy_table(const char *bytes, size_t length, struct text *out, struct error *error)
{
    text_append(out, "name,cpu_milli,share\n");
    return csv_read_bytes("f", bytes, length, &(struct csv_visitor){columns, copy_row, out}, error);
}

static void check_table(const char *bytes, size_t length)
{
    struct text first = {0};
    struct text second = {0};
    struct error error;

    copy_table(bytes, length, &first, &error);
    REQUIRE(copy_table(first.bytes, first.length, &second, &error), "%s", error.message);
    require_same("a table read back as", second.bytes, first.bytes);
    text_free(&first);
    text_free(&second);
}

static void check_quantity(const char *text, atom resource)
{
    char printed[QUANTITY_TEXT_SIZE];
    quantity value;

    if (!quantity_parse(text, &value))
        return;

    int64_t amount = quantity_to_amount(value, resource);

    REQUIRE(quantity_parse(amount_format(resource, amount, printed), &value) &&
                quantity_to_amount(value, resource) == amount,
            "%s was printed as %s", text, printed);
    REQUIRE(quantity_parse(amount_format_rounded(resource, amount, printed), &value),
            "%s was rounded to %s", text, printed);
}

static void check_times(const char *text)
{
    char printed[TIME_TEXT_SIZE];
    millis value;
    millis again;

    /* Years are printed with four digits, from 1000. */
    if (time_parse(text, &value) && strcmp(text, "1001") > 0 && strcmp(text, "9999") < 0)
        REQUIRE(time_parse(time_format_micro(value, printed), &again) && again == value,
                "%s was printed as %s", text, printed);
    if (duration_parse(text, &value))
        REQUIRE(duration_parse(duration_format(value, printed), &again) && again == value,
                "%s was printed as %s", text, printed);
}

/* The line after a URL is a NO_PROXY list for it. */
static void check_url(const char *text, const char *rest, struct arena *arena)
{
    struct url url;
    struct error error;

    if (url_parse(text, arena, &url, &error) && rest)
        url_in_host_list(&url, arena_copy_bytes(arena, rest, strcspn(rest, "\n")));
}

static void check_packed(const char *text, struct arena *arena)
{
    const size_t longest = 1 << 16;
    struct error error;
    size_t length;
    const char *packed = base64_decode(arena, text, &length, &error);
    const char *plain = packed ? gunzip_text(arena, packed, length, longest, &error) : NULL;

    REQUIRE(!plain || strlen(plain) <= longest, "gzip unpacked past its limit");
}

static void check_selector(const char *text, struct arena *arena)
{
    struct territory first;
    struct territory second;
    struct error error;

    if (!territory_parse(text, arena, &first, &error))
        return;
    REQUIRE(territory_parse(first.text, arena, &second, &error), "%s: %s", first.text,
            error.message);
    require_same("a selector read back as", second.text, first.text);
}

static void check_bulletin(const char *text, struct arena *arena)
{
    struct bulletin bulletin = bulletin_read(arena, text);
    struct text first = {0};
    struct text second = {0};

    bulletin_write(&first, &bulletin);
    bulletin = bulletin_read(arena, first.bytes);
    bulletin_write(&second, &bulletin);
    require_same("a bulletin read back as", second.bytes, first.bytes);
    text_free(&first);
    text_free(&second);
}

void fuzz_one(const char *bytes, size_t length)
{
    struct arena arena = {0};
    char *rest = arena_copy_bytes(&arena, bytes, length);

    check_table(bytes, length);
    while (rest) {
        const char *line = arena_copy(&arena, strsep(&rest, "\n"));

        check_quantity(line, RESOURCE_CPU);
        check_quantity(line, RESOURCE_MEMORY);
        check_times(line);
        check_url(line, rest, &arena);
        check_packed(line, &arena);
        check_selector(line, &arena);
        if (*line == '{')
            check_bulletin(line, &arena);
    }
    arena_free(&arena);
}
