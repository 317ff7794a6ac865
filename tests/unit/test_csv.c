#include "support/test.h"

#include <inttypes.h>

#include "codec/csv.h"
#include "codec/csv_record.h"

enum {
    NAME,
    CPU,
    SHARE,
};

static const struct csv_column columns[] = {
    [NAME] = {"name", .required = true, .alias = "sn"},
    [CPU] = {"cpu_milli"},
    [SHARE] = {"share"},
    {0},
};

/* Writes "LINE name cpu share;", with -1 for an empty cell, and no share without its column. */
static bool record(void *context, const struct csv_row *row, struct error *error)
{
    int64_t cpu = -1;
    double share = -1;

    if (!csv_as_integer(row, CPU, 0, INT64_MAX, &cpu, error) ||
        !csv_as_double(row, SHARE, &share, error))
        return false;
    if (string_equal(csv_text(row, NAME), "refuse"))
        return csv_fail(row, NAME, error, "no\033");
    text_format(context, "%u %s %" PRId64, csv_line(row), csv_text(row, NAME), cpu);
    if (csv_has_column(row, SHARE))
        text_format(context, " %.10g", share);
    text_append_char(context, ';');
    return true;
}

/* What is wanted is the rows, followed by any error. */
static void expect(const char *bytes, size_t length, const char *want)
{
    struct text out = {0};
    struct error error;

    if (!csv_read_bytes("f", bytes, length, &(struct csv_visitor){columns, record, &out}, &error))
        text_append(&out, error.message);
    if (strcmp(text_string(&out), want) != 0)
        fail_msg("%.200s\ngave %s\nwant %s", bytes, text_string(&out), want);
    text_free(&out);
}

static void test_layouts(void **state)
{
    static const struct {
        const char *input, *want;
    } cases[] = {
        {"name,cpu_milli\na,1\nb,2", "2 a 1;3 b 2;"},
        {"name,cpu_milli\n", ""},
        {"name\na;b\n", "2 a;b -1;"},
        {"other, CPU Milli ,\"SN\"\nx,1,a\n", "2 a 1;"},
        {"sn,name\nx,a\n", "2 a -1;"},
        {"\ufeffname,cpu_milli\r\na,1\r\n\r\nb,2\r\n", "2 a 1;4 b 2;"},
        {"name,cpu_milli\ra,1\rb,2\r", "2 a 1;3 b 2;"},
        {"name;cpu_milli\na,b;1\n", "2 a,b 1;"},
        {"\"name\";\"cpu_milli\"\n\"a\";\"1\"\n", "2 a 1;"},
        {"name\tx\tcpu_milli\na\t\t1\n", "2 a 1;"},
        {"sep=|\r\nname|cpu_milli\r\na,;|1\r\n", "3 a,; 1;"},
        {"\"SEP=;\";\nname;cpu_milli\na;1\n", "3 a 1;"},
        {"Pods, by name\nname\n\n;;\nname;cpu_milli\na;1\n", "6 a 1;"},
        {"name,cpu_milli,,\n , ,\na,1,,,,\nb\n,\n", "3 a 1;4 b -1;"},
        {",name,cpu_milli\n0,a,1\n", "2 a 1;"},
        {"name,cpu_milli\na,1\n\ufeffname,cpu_milli\nb,2\n", "2 a 1;4 b 2;"},
        {"name,cpu_milli\n \"a,\"\"b\"\"\r\nc\" , 1\u00a0\n5\" disk,\"\"\n",
         "2 a,\"b\"\nc 1;4 5\" disk -1;"},
        {"name,note\na,caf\xe9\n", "2 a -1;"},

        {" \n", "f: the file is empty, and needs at least a header row"},
        {"PK\3\4", "f: this is a workbook or an archive; save the sheet as CSV"},
        {"Title\nnome;cpu_milli;\033\n",
         "f:2: the header has no column \"name\"; it has: nome, cpu_milli, \\x1b"},
        {"a,1\n", "f:1: the header has no column \"name\"; it has: a, 1"},
        {"name,Name\n", "f:1: the header has the column \"name\" twice"},
        {"SN,cpu_milli\na,1\n,2\n", "2 a 1;f:3: SN: the cell is empty"},
        {"name,cpu_milli\na,1,5\n", "f:2: the row has 3 cells, but the header names 2; a cell that "
                                    "holds the separator needs quotes"},
        {"name\na\n\"b\nc\n", "2 a -1;f:3: a quote opens here and never closes"},
        {"name\n\"a\n\"b\"\n", "f:2: a quoted cell goes on after its closing quote on line 3; "
                               "write a quote inside it as \"\""},
        {"name\ncaf\xe9\n", "f:2: name: \"caf\\xe9\" is not UTF-8; save the file as UTF-8"},
        {"name\ntotal\nTotal\n", "2 total -1;f:3: this is a row of totals; remove it"},
        {"name\nrefuse\n", "f:2: name: no\\x1b"},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        expect(cases[i].input, strlen(cases[i].input), cases[i].want);
}

static void test_encodings(void **state)
{
    static const char little[] = "\xff\xfes\0n\0\r\0\n\0\xe9\0";
    static const char big[] = "\xfe\xff\0s\0n\0\n\0\xe9";
    static const char binary[] = "name\na\0b";

    (void)state;
    expect(little, sizeof(little) - 1, "2 \u00e9 -1;");
    expect(big, sizeof(big) - 1, "2 \u00e9 -1;");
    expect(binary, sizeof(binary) - 1, "f:2: this is not text: it has a NUL character");
}

static void expect_cells(char separator, const char *cpu, const char *share, const char *want)
{
    struct text input = {0};

    text_format(&input, "name%ccpu_milli%cshare\n", separator, separator);
    text_format(&input, "a%c\"%s\"%c\"%s\"\n", separator, cpu, separator, share);
    expect(input.bytes, input.length, want);
    text_free(&input);
}

static void test_numbers(void **state)
{
    static const struct {
        char separator;
        const char *cpu, *share, *want;
    } cases[] = {
        {',', "1.0", ".5", "2 a 1 0.5;"},
        {',', "1E+06", "1.234e-2", "2 a 1000000 0.01234;"},
        {',', "+007", "-5.", "2 a 7 -5;"},
        {',', "9223372036854775807", "1.234", "2 a 9223372036854775807 1.234;"},
        {',', "12,000", "1,234,567.5", "2 a 12000 1234567.5;"},
        {',', "1'000", "0,125", "2 a 1000 0.125;"},
        {';', "1,0", "1,234", "2 a 1 1.234;"},
        {';', "1,234E+03", "1.234,5", "2 a 1234 1234.5;"},
        {';', "1.000.000", "1.5", "2 a 1000000 1.5;"},
        {';', "12\u00a0000", "1 234,567", "2 a 12000 1234.567;"},
        {'\t', "2,00", "1.234", "2 a 2 1.234;"},

        {';', "12.000", "",
         "f:2: cpu_milli: \"12.000\" may be thousands or a fraction; save numbers without digit "
         "grouping, and with a decimal comma"},
        {'\t', "", "1,234",
         "f:2: share: \"1,234\" may be thousands or a fraction; save numbers without digit "
         "grouping, and with a decimal point"},
        {';', "1,5", "", "f:2: cpu_milli: must be a whole number, not \"1,5\""},
        {',', "-1", "", "f:2: cpu_milli: must be at least 0, not -1"},
        {',', "1E+30", "", "f:2: cpu_milli: must be a whole number, not \"1E+30\""},
    };
    static const char *const refused[] = {
        "#N/A", "nan", "inf", "0x10", "1e999", "1e", ".", "-", "1,23,4", "1,234,5", "1 2", "50%",
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        expect_cells(cases[i].separator, cases[i].cpu, cases[i].share, cases[i].want);
    for (size_t i = 0; i < ARRAY_LEN(refused); i++) {
        struct text want = {0};

        text_format(&want, "f:2: share: must be a number, not \"%s\"", refused[i]);
        expect_cells(',', "", refused[i], want.bytes);
        text_free(&want);
    }
}

static void test_a_row_has_a_limit(void **state)
{
    struct text input = {0};

    (void)state;
    text_format(&input, "name\n%*s\r\nb", CSV_MAX_RECORD_BYTES, "a");
    expect(input.bytes, input.length, "2 a -1;3 b -1;");
    text_truncate(&input, 0);
    text_format(&input, "name\n%*s\r\nb", CSV_MAX_RECORD_BYTES + 1, "a");
    expect(input.bytes, input.length, "f:2: the row is longer than 1 MiB");
    input.bytes[strlen("name\n")] = '"';
    expect(input.bytes, input.length, "f:2: the row is longer than 1 MiB (is a quote left open?)");
    text_free(&input);
}

static void test_a_missing_file_is_named(void **state)
{
    struct error error;

    (void)state;
    assert_false(csv_read_file("absent.csv", &(struct csv_visitor){columns, record, NULL}, &error));
    assert_string_equal(error.message, "absent.csv: No such file or directory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_layouts),
        cmocka_unit_test(test_encodings),
        cmocka_unit_test(test_numbers),
        cmocka_unit_test(test_a_row_has_a_limit),
        cmocka_unit_test(test_a_missing_file_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
