#include "support/test.h"

#include "codec/document.h"
#include "codec/json.h"
#include "codec/json_outline.h"
#include "codec/json_writer.h"
#include "codec/time.h"

/* Writes "LINE JSON;", with ' for " to keep the tables readable. */
static bool record(void *context, const struct value *document, struct error *error)
{
    struct text *out = context;
    size_t start = out->length;

    if (value_at(document, "refuse.this"))
        return value_fail(value_at(document, "refuse.this")->last, error, "no");
    text_format(out, "%u ", document->line);
    json_value(&(struct json_writer){.out = out}, NULL, document);
    text_append_char(out, ';');
    for (char *at = out->bytes + start; *at; at++) {
        if (*at == '"')
            *at = '\'';
    }
    return true;
}

/* What was visited, followed by any error. The caller frees it. */
static char *read_all(const char *bytes, size_t length)
{
    struct text out = {0};
    struct error error;

    if (!document_read_bytes("f", bytes, length, &(struct document_visitor){record, &out, true},
                             &error))
        text_append(&out, error.message);
    return text_take(&out);
}

static void test_documents(void **state)
{
    static const struct {
        const char *input, *want;
    } cases[] = {
        {"", ""},
        {"# note\n---\n---\na: 1\n...\n---\nb: 2\n---\n", "4 {'a':1};7 {'b':2};"},
        {"\xef\xbb\xbf"
         "a: 1\r\nb: x\r\n",
         "1 {'a':1,'b':'x'};"},
        {"{\"a\":1}\n{\"a\":\n2}{\"a\":3}\n---\nb: 4", "1 {'a':1};2 {'a':2};3 {'a':3};5 {'b':4};"},
        {"{a: 1}", "1 {'a':1};"},
        {"a: [yes, Off, ~, 010, 0x1f, 1_000, +.5, 1e3, '1', !!str 1, 1Gi, 1:30, -, 09]",
         "1 {'a':[true,false,null,8,31,1000,0.5,1e3,'1','1','1Gi','1:30','-',9]};"},
        {"on: 1", "1 {'on':1};"},
        {"a: &x {p: 1, q: 2}\nb: {q: 3, <<: [*x, {p: 4, r: 5}]}",
         "1 {'a':{'p':1,'q':2},'b':{'q':3,'p':1,'r':5}};"},
        {"items:\n- {kind: A, v: &v [1]}\n- {kind: B, v: *v}\nkind: List",
         "2 {'kind':'A','v':[1]};3 {'kind':'B','v':[1]};"},
        {"apiVersion: v1\nitems:\n- a: 1\nkind: PodList",
         "3 {'a':1,'kind':'Pod','apiVersion':'v1'};"},
        {"{\"kind\":\"List\",\"items\":[]} {\"kind\":\"List\",\"items\":null} [{\"a\":1}]",
         "1 {'a':1};"},
        {"a: 1\nb: 2\na: 3", "f:3: a: this key is already set on line 1"},
        {"{\"a\":1,\n\"a\":2}", "f:2: a: this key is already set on line 1"},
        {"a:\n\tb: 1", "f:2: invalid syntax: indent with spaces, not tabs"},
        {"```yaml\na: 1", "f:1: invalid syntax: a stray ` (is this Markdown?)"},
        {"a:\u00a01\nb: 2", "1 'a:\u00a01 b';"
                            "f:2: invalid syntax: mapping values are not allowed in this context; "
                            "on line 1, a colon is followed by a no-break space (U+00A0)"},
        {"a: &a [*a]", "f:1: *a names no earlier anchor"},
        {"a: {<<: 1}", "f:1: <<: only mappings can be merged with <<"},
        {"a: 1\nb: {{ .Values.b }}",
         "f:2: a key must be a string (is this an unrendered template?)"},
        {"a: 1\nb: \xff", "f:2: invalid syntax: invalid leading UTF-8 octet"},
        {"{\"refuse\": {\n\"this\": [1,\n\n2]}}", "f:4: refuse.this[1]: no"},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        char *got = read_all(cases[i].input, strlen(cases[i].input));

        if (strcmp(got, cases[i].want) != 0)
            fail_msg("%s\ngave %s", cases[i].input, got);
        free(got);
    }
}

static void expect_part(const char *bytes, size_t length, const char *part)
{
    char *got = read_all(bytes, length);

    assert_contains(got, part);
    free(got);
}

static void test_utf16(void **state)
{
    (void)state;
    expect_part("\xff\xfe"
                "a\0:\0 \0\xe9\0",
                10, "{'a':'\xc3\xa9'}");
    expect_part("\xfe\xff\0{\0}", 6, "1 {}");
    expect_part("\xff\xfe"
                "a",
                3, "f: the file starts as UTF-16LE");
}

static void test_limits(void **state)
{
    struct text input = {0};

    (void)state;
    text_append(&input, "a0: &a0 [x]\n");
    for (int i = 0; i < 40; i++)
        text_format(&input, "a%d: &a%d [*a%d, *a%d]\n", i + 1, i + 1, i, i);
    expect_part(input.bytes, input.length, "aliases expand to too much data");

    text_truncate(&input, 0);
    for (int i = 0; i < 2000; i++)
        text_append_char(&input, i < 1000 ? '[' : ']');
    expect_part(input.bytes, input.length, "nested too deeply");
    text_free(&input);
}

static void test_large_json_list_is_split(void **state)
{
    struct text input = {0};

    (void)state;
    text_append(&input, "{\"note\":[\"items\",[1,2]],\"items\": [\n");
    for (int i = 0; i < 1100; i++)
        text_format(&input, "{\"a\":[%d,\"],\\\"\"]}%1000s,\n", i, "");
    text_append(&input, "{\"refuse\":{\"this\":[0]}}],\"kind\":\"NodeList\"}");
    expect_part(input.bytes, input.length,
                "1101 {'a':[1099,'],\\''],'kind':'Node'};f:1102: refuse.this[0]: no");
    text_free(&input);
}

/* Items are skipped 64 bytes at a time, so the escapes are tried at every place in a block. */
static void test_outline_follows_strings_across_blocks(void **state)
{
    static const char *const strings[] = {"]}", "\\\"]", "\\\\", "\\\\\\\"}", "[{,\\\\\\\\"};
    struct json_outline outline = {0};
    struct text input = {0};

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(strings); i++) {
        for (int indent = 0; indent < 140; indent++) {
            text_truncate(&input, 0);
            text_format(&input, "[{%*s\"%s\":\n[{},\"%s\"]},\n[]]\n[]", indent, "", strings[i],
                        strings[i]);

            struct source source = {.bytes = input.bytes, .length = input.length};

            assert_true(json_outline(&source, 0, 1, &outline));
            assert_int_equal(outline.items.count, 2);
            assert_string_equal(input.bytes + outline.items.items[0].end, ",\n[]]\n[]");
            assert_int_equal(outline.items.items[1].line, 2);
            assert_int_equal(outline.whole.end_line, 3);
            source.length = outline.items.items[0].end - 1;
            assert_false(json_outline(&source, 0, 1, &outline));
        }
    }
    vector_free(&outline.items);
    text_free(&input);
}

static void test_paths_in_a_long_list(void **state)
{
    struct arena arena = {0};
    struct value *list = value_create(&arena, VALUE_ARRAY, NULL);
    struct error error;

    (void)state;
    for (int i = 0; i < UINT16_MAX + 3; i++) {
        const struct value *item = value_add_object(&arena, list, NULL);

        if (i > 2 && i < UINT16_MAX - 2)
            continue;
        value_fail(item, &error, "no");
        assert_string_equal(error.message, arena_format(&arena, "[%d]: no", i));
    }
    arena_free(&arena);
}

static void test_keys_that_look_alike(void **state)
{
    static const int lengths[] = {5, 9, 254, 255, 256, 600};
    struct arena arena = {0};
    struct error error;

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(lengths); i++) {
        const char *first = arena_format(&arena, "k1%0*d", lengths[i] - 2, 0);
        const char *second = arena_format(&arena, "k2%0*d", lengths[i] - 2, 0);
        const char *text = arena_format(&arena, "{\"%s0\": 0, \"%s\" : 1, \"\\u006b%s\": 2}", first,
                                        first, second + 1);
        const struct value *object = json_parse_from_line(&arena, text, strlen(text), 1, &error);

        assert_string_equal(value_text_at(object, first), "1");
        assert_string_equal(value_get(object, second)->text, "2");
        assert_null(value_get(object, arena_format(&arena, "k3%s", first + 2)));
        text = arena_format(&arena, "[{\"%s\": 1,\n\"\\u006b%s\": 2}]", first, first + 1);
        assert_null(json_parse_from_line(&arena, text, strlen(text), 1, &error));
        assert_true(string_starts_with(error.message, "2: [0].k1"));
    }
    arena_free(&arena);
}

static void test_json_round_trip(void **state)
{
    static const char *const valid[] = {
        "{\"\":{},\"a\":[[],null,true,-1.5e+3,100000000000000000000],\"b\":"
        "\"\\\"\\n\\u0001\xc3\xa9\"}",
        "\"x\"",
        "0",
        "null",
    };
    static const char *const invalid[] = {
        "",
        "{",
        "[1,]",
        "{\"a\":}",
        "{\"a\":1,}",
        "{\"a\" 1}",
        "{} {}",
        "[1 2]",
        "[tru]",
        "[01]",
        "{\"a\":[1}}",
        "[\"\\x\"]",
        "1,2",
        "{\"a\":{\"b\":1}",
        "[[]",
        "[,]",
        "{1:2}",
        "[\"a\":1]",
        "{\"a\":\"b\":1}",
        "[\"a\"b]",
        "{\"a\"\"b\"}",
    };
    struct arena arena = {0};
    struct text out = {0};
    struct error error;

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(valid); i++) {
        const struct value *value = json_parse(&arena, valid[i], strlen(valid[i]), &error);

        assert_non_null(value);
        text_truncate(&out, 0);
        json_value(&(struct json_writer){.out = &out}, NULL, value);
        assert_string_equal(out.bytes, valid[i]);
    }
    for (size_t i = 0; i < ARRAY_LEN(invalid); i++) {
        if (json_parse(&arena, invalid[i], strlen(invalid[i]), &error))
            fail_msg("%s was accepted", invalid[i]);
        assert_contains(error.message, "1: invalid JSON");
    }
    text_free(&out);
    arena_free(&arena);
}

static void test_indented_json(void **state)
{
    struct text out = {0};
    struct json_writer json = {.out = &out, .indented = true};

    (void)state;
    json_begin_object(&json, NULL);
    json_begin_array(&json, "a");
    json_end_array(&json);
    json_double(&json, "b", 0.1);
    json_string(&json, "c", "\xff");
    json_end_object(&json);
    assert_string_equal(out.bytes, "{\n  \"a\": [],\n  \"b\": 0.1,\n  \"c\": \"\\ufffd\"\n}");
    text_free(&out);
}

static void test_typed_readers(void **state)
{
    static const char text[] = "{\"count\":\"12\",\"half\":0.5,\n\"wieght\":true}";
    struct arena arena = {0};
    struct error error;
    const struct value *root = json_parse(&arena, text, strlen(text), &error);
    int64_t number = 7;

    (void)state;
    assert_true(value_as_integer(value_get(root, "absent"), 0, 99, &number, &error));
    assert_int_equal(number, 7);
    assert_true(value_as_integer(value_get(root, "count"), 0, 99, &number, &error));
    assert_int_equal(number, 12);
    assert_false(value_as_integer(value_get(root, "count"), 0, 9, &number, &error));
    assert_string_equal(error.message, "1: count: must be at most 9, not 12");
    assert_false(value_as_integer(value_get(root, "half"), 0, 9, &number, &error));
    assert_false(value_check_keys(root, (const char *[]){"count", "half", "weight", NULL}, &error));
    assert_string_equal(error.message, "2: wieght: unknown field; did you mean \"weight\"?");
    arena_free(&arena);
}

static void test_times(void **state)
{
    char buffer[TIME_TEXT_SIZE];
    millis moment;

    (void)state;
    assert_true(time_parse("2024-02-29T01:30:00.678901+01:30", &moment));
    assert_int_equal(moment, 1709164800678);
    assert_string_equal(time_format(moment, buffer), "2024-02-29T00:00:00Z");
    assert_string_equal(time_format_micro(moment, buffer), "2024-02-29T00:00:00.678000Z");
    assert_false(time_parse("2023-02-29T00:00:00Z", &moment));
    assert_false(time_parse("2024-02-29T00:00:00", &moment));
}

static void test_durations(void **state)
{
    static const struct {
        const char *text;
        millis duration;
    } cases[] = {{"0s", 0}, {"1h30m", 5400000}, {"1m1.5s", 61500}, {"-250ms", -250}};
    static const char *const invalid[] = {"", "5", "s", "1d", "1s ", "9999999999h"};
    char buffer[TIME_TEXT_SIZE];
    millis duration;

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        assert_true(duration_parse(cases[i].text, &duration));
        assert_int_equal(duration, cases[i].duration);
        assert_string_equal(duration_format(duration, buffer), cases[i].text);
    }
    for (size_t i = 0; i < ARRAY_LEN(invalid); i++)
        assert_false(duration_parse(invalid[i], &duration));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_documents),
        cmocka_unit_test(test_utf16),
        cmocka_unit_test(test_limits),
        cmocka_unit_test(test_large_json_list_is_split),
        cmocka_unit_test(test_json_round_trip),
        cmocka_unit_test(test_indented_json),
        cmocka_unit_test(test_typed_readers),
        cmocka_unit_test(test_times),
        cmocka_unit_test(test_durations),
        cmocka_unit_test(test_paths_in_a_long_list),
        cmocka_unit_test(test_outline_follows_strings_across_blocks),
        cmocka_unit_test(test_keys_that_look_alike),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
