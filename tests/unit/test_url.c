#include "net/server.h"
#include "net/url.h"
#include "support/test.h"

static void test_host_lists(void **state)
{
    static const struct {
        const char *url;
        const char *list;
        bool covered;
    } cases[] = {
        {"https://api.example.com", "other.test, EXAMPLE.com", true},
        {"https://api.example.com", "*.example.com", true},
        {"https://example.com", ".example.com", false},
        {"https://badexample.com", "example.com", false},
        {"https://example.com", "example.com:443", true},
        {"https://example.com:6443", "example.com:443", false},
        {"https://example.com", "*", true},
        {"https://example.com", ":443,", false},
        {"https://192.0.2.130", "192.0.2.128/25", true},
        {"https://192.0.2.127", "192.0.2.128/25", false},
        {"https://192.0.2.1", "2.1", false},
        {"https://[2001:db8::1]:6443", "2001:db8::/32", true},
        {"https://[2001:db8::1]:6443", "[2001:db8::1]:6443", true},
        {"https://[2001:db8::1]", "2001:db8::2", false},
    };
    struct arena arena = {0};

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct url url;
        struct error error;

        assert_true(url_parse(cases[i].url, &arena, &url, &error));
        if (url_in_host_list(&url, cases[i].list) != cases[i].covered)
            fail_msg("%s in %s", cases[i].url, cases[i].list);
    }
    arena_free(&arena);
}

static void test_the_environment_gives_the_proxy(void **state)
{
    (void)state;
    setenv("HTTPS_PROXY", "http://127.0.0.1:3128", 1);
    setenv("NO_PROXY", "near.test", 1);
    assert_string_equal(url_environment_proxy(&(struct url){true, "far.test", "443", ""}),
                        "http://127.0.0.1:3128");
    assert_null(url_environment_proxy(&(struct url){true, "near.test", "443", ""}));
    assert_null(url_environment_proxy(&(struct url){true, "[::1]", "443", ""}));
}

static void test_listen_addresses(void **state)
{
    static const char *const bad[] = {"", "9080", "host:", "host:65536", "host:-1", "host:80x"};
    struct listen_address address;
    struct error error;

    (void)state;
    assert_true(listen_address_parse("[::1]:80", &address, &error));
    assert_string_equal(address.host, "::1");
    assert_true(listen_address_parse(":9080", &address, &error));
    assert_string_equal(address.host, "0.0.0.0");
    assert_int_equal(address.port, 9080);
    for (size_t i = 0; i < ARRAY_LEN(bad); i++) {
        if (listen_address_parse(bad[i], &address, &error))
            fail_msg("accepted \"%s\"", bad[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_host_lists),
        cmocka_unit_test(test_the_environment_gives_the_proxy),
        cmocka_unit_test(test_listen_addresses),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
