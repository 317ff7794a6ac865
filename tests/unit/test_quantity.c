#include "support/test.h"

#include <inttypes.h>

#include "model/quantity.h"

static void test_parses_exactly(void **state)
{
    static const struct {
        const char *text;
        int64_t millicores, units;
    } cases[] = {
        {"0", 0, 0},
        {"1500m", 1500, 2},
        {"+.5", 500, 1},
        {"2.", 2000, 2},
        {"0.1", 100, 1},
        {"1n", 1, 1},
        {"1500u", 2, 1},
        {"1k", 1000000, 1000},
        {"1E3", 1000000, 1000},
        {"12e-1", 1200, 2},
        {"1.5Ki", 1536000, 1536},
        {"0.1Ki", 102400, 103},
        {"0.00001Gi", 10737419, 10738},
        {"1.000000000000000000000000000000000000000001", 1001, 2},
        {"1E", INT64_MAX, 1000000000000000000},
        {"7Ei", INT64_MAX, INT64_C(7) << 60},
        {"9007199254740993", 9007199254740993000, 9007199254740993},
        {"8Ei", INT64_MAX, INT64_MAX},
        {"1e99999999999999999999", INT64_MAX, INT64_MAX},
        {"1e-99999999999", 1, 1},
        {"0e99999999", 0, 0},
        {"-3", 0, 0},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        quantity value;

        assert_true(quantity_parse(cases[i].text, &value));

        int64_t millicores = quantity_to_amount(value, RESOURCE_CPU);
        int64_t units = quantity_to_amount(value, RESOURCE_MEMORY);

        if (millicores != cases[i].millicores || units != cases[i].units)
            fail_msg("%s: %" PRId64 "m, %" PRId64, cases[i].text, millicores, units);
    }
}

static void test_refuses_other_text(void **state)
{
    static const char *const cases[] = {"",     ".",  "Gi",    "1K",  "1GB", "1gi",
                                        "1 Gi", "1e", "1.2.3", "1,5", "--1", "1i"};
    quantity value;

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        if (quantity_parse(cases[i], &value))
            fail_msg("\"%s\" was accepted", cases[i]);
    }
}

static void test_formats(void **state)
{
    const struct {
        atom resource;
        int64_t amount;
        const char *exact, *rounded;
    } cases[] = {
        {RESOURCE_CPU, 250, "250m", "250m"},
        {RESOURCE_CPU, 1500, "1500m", "1.5"},
        {RESOURCE_CPU, 64000, "64", "64"},
        {RESOURCE_MEMORY, 0, "0", "0"},
        {RESOURCE_MEMORY, INT64_C(12) << 30, "12Gi", "12Gi"},
        {RESOURCE_MEMORY, 2000000000, "2G", "1.9Gi"},
        {RESOURCE_MEMORY, 1025, "1025", "1Ki"},
        {RESOURCE_MEMORY, INT64_MAX, "9223372036854775807", "8Ei"},
        {RESOURCE_PODS, 2048, "2048", "2048"},
    };
    char buffer[QUANTITY_TEXT_SIZE];

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        assert_string_equal(amount_format(cases[i].resource, cases[i].amount, buffer),
                            cases[i].exact);
        assert_string_equal(amount_format_rounded(cases[i].resource, cases[i].amount, buffer),
                            cases[i].rounded);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_parses_exactly),
        cmocka_unit_test(test_refuses_other_text),
        cmocka_unit_test(test_formats),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
