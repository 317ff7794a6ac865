#include "kube/reflector.h"
#include "support/fake_api.h"
#include "support/test.h"

#define OBJECT(name, version) \
    "{\"metadata\":{\"name\":\"" name "\",\"resourceVersion\":\"" version "\"}}"
#define EVENT(type, object) "{\"type\":\"" type "\",\"object\":" object "}\n"
#define PAGE(next, items) \
    "{\"metadata\":{\"resourceVersion\":\"7\",\"continue\":\"" next "\"},\"items\":[" items "]}"

static void note_begin(void *seen)
{
    text_append(seen, "[");
}

static void note_end(void *seen)
{
    text_append(seen, "]");
}

static void note_object(void *seen, const struct value *object, bool deleted)
{
    text_format(seen, "%c%s", deleted ? '-' : '+', value_text_at(object, "metadata.name"));
}

static void note_caught_up(void *seen)
{
    text_append(seen, "!");
}

static struct reflector *start(struct fake_api *api, struct text *seen,
                               struct reflector_options options)
{
    options.api_version = "example.com/v1";
    options.plural = "things";
    options.on_list_begin = note_begin;
    options.on_object = note_object;
    options.on_list_end = note_end;
    options.on_caught_up = note_caught_up;
    options.context = seen;
    return reflector_start(api->client, &options);
}

static void finish(struct reflector *reflector, struct text *seen, const char *wanted)
{
    assert_string_equal(text_string(seen), wanted);
    reflector_destroy(reflector);
    text_free(seen);
}

static void test_an_expired_page_starts_the_list_again(void **state)
{
    struct text seen = {0};
    struct reflector *reflector = start(
        *state, &seen, (struct reflector_options){.namespace = "team", .label_selector = "a=b"});
    const char *first = "/apis/example.com/v1/namespaces/team/things?labelSelector=a%3Db&limit=500";

    assert_string_equal(fake_api_await(*state, 0), first);
    fake_api_reply(*state, 0, 200, PAGE("x+y", OBJECT("a", "1")));
    assert_contains(fake_api_await(*state, 1), "continue=x%2By&");
    fake_api_reply(*state, 1, 410, PAGE("inconsistent", ""));
    assert_string_equal(fake_api_await(*state, 2), first);
    fake_api_reply(*state, 2, 200, PAGE("more", ""));
    fake_api_reply(*state, 3, 200, "{\"items\":[" OBJECT("cut", "1"));
    fake_api_reply(*state, 4, 200, PAGE("", OBJECT("b", "2")));
    assert_contains(fake_api_await(*state, 5), "resourceVersion=7&watch=true");
    finish(reflector, &seen, "[+a[+b]");
}

static void test_a_page_with_a_bad_item_is_asked_for_again(void **state)
{
    struct text seen = {0};
    struct reflector *reflector = start(*state, &seen, (struct reflector_options){0});

    fake_api_reply(*state, 0, 200, PAGE("", OBJECT("a", "1") ",{bad}," OBJECT("b", "2")));
    fake_api_reply(*state, 1, 200, PAGE("", OBJECT("a", "1") "," OBJECT("b", "2")) "\n");
    assert_contains(fake_api_await(*state, 2), "watch=true");
    finish(reflector, &seen, "[+a+a+b]");
}

static void test_a_silent_watch_resumes_from_its_bookmark(void **state)
{
    struct text seen = {0};
    struct reflector *reflector =
        start(*state, &seen, (struct reflector_options){.silence_limit = SECONDS(1)});

    fake_api_reply(*state, 0, 200, PAGE("", ""));
    fake_api_stream(*state, 1,
                    EVENT("DELETED", OBJECT("a", "8")) EVENT("BOOKMARK", OBJECT("", "9")) "{\"ty");
    assert_contains(fake_api_await(*state, 2), "resourceVersion=9&watch=true");
    finish(reflector, &seen, "[]-a");
}

static void test_an_optional_kind_is_empty_while_absent(void **state)
{
    struct text seen = {0};
    struct reflector *reflector =
        start(*state, &seen, (struct reflector_options){.optional = true, .probe_interval = 1});

    fake_api_reply(*state, 0, 503, "{\"message\":\"starting\"}");
    fake_api_await(*state, 1);
    assert_string_equal(text_string(&seen), "[");
    fake_api_reply(*state, 1, 404, "404 page not found");
    fake_api_reply(*state, 2, 404, "404 page not found");
    fake_api_reply(*state, 3, 200, PAGE("", OBJECT("a", "1")));
    fake_api_reply(*state, 4, 404, "404 page not found");
    assert_contains(fake_api_await(*state, 5), "limit=");
    finish(reflector, &seen, "[[][+a][]");
}

static void test_an_optional_kind_that_is_forbidden_holds_nothing_up(void **state)
{
    struct text seen = {0};
    struct reflector *reflector =
        start(*state, &seen, (struct reflector_options){.optional = true, .probe_interval = 1});

    fake_api_reply(*state, 0, 403, "{\"message\":\"forbidden\"}");
    fake_api_await(*state, 1);
    assert_string_equal(text_string(&seen), "[[]");
    fake_api_reply(*state, 1, 200, PAGE("", OBJECT("a", "1")));
    /* What was listed outlasts a refused watch, and a refused list after that. */
    fake_api_reply(*state, 2, 403, "{\"message\":\"forbidden\"}");
    fake_api_reply(*state, 3, 403, "{\"message\":\"forbidden\"}");
    assert_contains(fake_api_await(*state, 4), "limit=");
    finish(reflector, &seen, "[[][+a]");
}

/* Lists at version 7, and is then told that a long list stands at version 20. */
static struct reflector *fall_behind(struct fake_api *api, struct text *seen)
{
    struct reflector *reflector = start(api, seen, (struct reflector_options){0});

    fake_api_reply(api, 0, 200, PAGE("", ""));
    fake_api_await(api, 1);
    reflector_catch_up(reflector);
    assert_contains(fake_api_await(api, 2), "limit=");
    fake_api_reply(api, 2, 200, "{\"metadata\":{\"resourceVersion\":\"20\",\"continue\":\"x\"}}");
    assert_contains(fake_api_await(api, 3), "resourceVersion=7&watch=true");
    assert_true(reflector_is_behind(reflector));
    return reflector;
}

static void test_a_watch_catches_up_with_the_version_of_a_page(void **state)
{
    struct text seen = {0};
    struct reflector *reflector = fall_behind(*state, &seen);

    fake_api_reply(*state, 3, 200, EVENT("ADDED", OBJECT("a", "9")));
    fake_api_await(*state, 4);
    assert_true(reflector_is_behind(reflector));
    fake_api_reply(*state, 4, 200, EVENT("BOOKMARK", OBJECT("", "20")));
    assert_contains(fake_api_await(*state, 5), "resourceVersion=20&watch=true");
    finish(reflector, &seen, "[]+a!");
}

static void test_a_watch_that_cannot_catch_up_gives_way_to_a_list(void **state)
{
    struct text seen = {0};
    struct reflector *reflector = fall_behind(*state, &seen);

    fake_api_reply(*state, 3, 200, EVENT("BOOKMARK", OBJECT("", "8")));
    fake_api_reply(*state, 4, 200, EVENT("BOOKMARK", OBJECT("", "8")));
    assert_contains(fake_api_await(*state, 5), "limit=");
    fake_api_reply(*state, 5, 200, PAGE("more", OBJECT("a", "1")));
    fake_api_reply(*state, 6, 200, PAGE("", OBJECT("b", "2")));
    fake_api_await(*state, 7);
    finish(reflector, &seen, "[][+a+b]!");
}

static void test_a_list_that_began_earlier_proves_nothing(void **state)
{
    struct text seen = {0};
    struct reflector *reflector = start(*state, &seen, (struct reflector_options){0});

    fake_api_reply(*state, 0, 200, PAGE("more", OBJECT("old", "1")));
    fake_api_await(*state, 1);
    reflector_catch_up(reflector);
    assert_null(strstr(fake_api_await(*state, 2), "continue="));
    fake_api_reply(*state, 2, 200, PAGE("", OBJECT("new", "2")));
    fake_api_await(*state, 3);
    finish(reflector, &seen, "[+old[+new]!");
}

static void test_events_may_be_split_anywhere(void **state)
{
    static const char stream[] =
        EVENT("ADDED", OBJECT("a", "1")) "\n" EVENT("MODIFIED", OBJECT("b", "2"))
            EVENT("DELETED", OBJECT("a", "3"));

    (void)state;
    for (size_t step = 1; step < sizeof(stream); step++) {
        struct text seen = {0};
        struct text bytes = {0};
        struct watch_reader reader = {.on_object = note_object, .context = &seen};
        struct error error;

        for (size_t at = 0; at < strlen(stream); at += step) {
            text_append_bytes(&bytes, stream + at, MIN(step, strlen(stream) - at));
            assert_int_equal(watch_read(&reader, &bytes, &error), WATCH_OPEN);
        }
        assert_string_equal(text_string(&reader.version), "3");
        assert_int_equal(bytes.length, 0);
        finish(NULL, &seen, "+a+b-a");
        text_free(&bytes);
        watch_reader_free(&reader);
    }
}

static void test_what_ends_a_watch(void **state)
{
    static const struct {
        const char *line;
        enum watch_state wanted;
    } cases[] = {
        {EVENT("ERROR", "{\"code\":410}"), WATCH_LOST},
        {EVENT("ERROR", "{\"code\":504,\"message\":\"Too large resource version\"}"), WATCH_LOST},
        {EVENT("ERROR", "{\"code\":429}"), WATCH_FAILED},
        {EVENT("ADDED", "{}"), WATCH_LOST},
        {"<html>\n", WATCH_LOST},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct watch_reader reader = {0};
        struct text bytes = {0};
        struct error error;

        text_append(&bytes, cases[i].line);
        if (watch_read(&reader, &bytes, &error) != cases[i].wanted)
            fail_msg("wrong state after %s", cases[i].line);
        text_free(&bytes);
        watch_reader_free(&reader);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_API(test_an_expired_page_starts_the_list_again),
        WITH_API(test_a_page_with_a_bad_item_is_asked_for_again),
        WITH_API(test_a_silent_watch_resumes_from_its_bookmark),
        WITH_API(test_an_optional_kind_is_empty_while_absent),
        WITH_API(test_an_optional_kind_that_is_forbidden_holds_nothing_up),
        WITH_API(test_a_watch_catches_up_with_the_version_of_a_page),
        WITH_API(test_a_watch_that_cannot_catch_up_gives_way_to_a_list),
        WITH_API(test_a_list_that_began_earlier_proves_nothing),
        cmocka_unit_test(test_events_may_be_split_anywhere),
        cmocka_unit_test(test_what_ends_a_watch),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
