#include "kube/throttle.h"
#include "kube/writer.h"
#include "support/fake_api.h"
#include "support/test.h"

struct named_write {
    struct write write;
    const char *path;
};

static void build(struct write *write, struct write_request *request)
{
    request->method = WRITE_GET;
    text_append(&request->path, ((struct named_write *)write)->path);
}

static void submit(struct writer *writer, enum lane lane, const char *key, const char *path)
{
    static struct write_type types[LANE_COUNT];
    struct named_write *write = xmalloc(sizeof(*write));

    types[lane] = (struct write_type){lane, "write", build, write_judge_report};
    *write = (struct named_write){{.type = &types[lane], .key = key}, path};
    writer_submit(writer, &write->write);
}

static void ignore(void *context)
{
    (void)context;
}

static struct writer *create(struct fake_api *api, size_t max_in_flight)
{
    return writer_create(api->client, max_in_flight, ignore, NULL);
}

/* Checks that request `index` is for this path, and that nothing follows it. */
static void expect_last(struct fake_api *api, size_t index, const char *path)
{
    assert_contains(fake_api_await(api, index), path);
    fake_api_run_for(api, 30);
    assert_int_equal(api->requests.count, index + 1);
}

static void test_a_bind_waits_for_the_status_in_flight_and_drops_the_next(void **state)
{
    struct writer *writer = create(*state, 8);

    submit(writer, LANE_STATUS, "pod", "/stale");
    submit(writer, LANE_STATUS, "pod", "/status");
    fake_api_await(*state, 0);
    submit(writer, LANE_STATUS, "pod", "/later");
    submit(writer, LANE_BIND, "pod", "/bind");
    expect_last(*state, 0, "/status");
    fake_api_reply(*state, 0, 500, "");
    expect_last(*state, 1, "/bind");
    assert_int_equal(writer_counts(writer, LANE_STATUS).pending, 0);
    writer_destroy(writer);
}

static void test_nothing_passes_the_cap(void **state)
{
    struct writer *writer = create(*state, 2);

    assert_int_equal(writer_room(writer, LANE_BIND), 4);
    for (int i = 0; i < 5; i++)
        submit(writer, LANE_BIND, NULL, "/bind");
    assert_int_equal(writer_room(writer, LANE_BIND), 0);
    expect_last(*state, 1, "/bind");
    writer_destroy(writer);
}

static void test_writes_wait_for_a_term_and_end_with_it(void **state)
{
    struct fake_api *api = *state;
    struct writer *writer = create(api, 8);
    millis now = loop_now(api->loop);

    writer_set_term(writer, now, now + SECONDS(5));
    submit(writer, LANE_BIND, NULL, "/bind");
    fake_api_run_for(api, 30);
    assert_int_equal(api->requests.count, 0);

    writer_set_term(writer, now + SECONDS(10), now + SECONDS(16));

    const char *timeout = strstr(fake_api_await(api, 0), "timeout=");

    assert_non_null(timeout);
    assert_in_range(strtol(timeout + strlen("timeout="), NULL, 10), SECONDS(6), SECONDS(12));
    writer_destroy(writer);
}

static void test_abandoned_writes_are_never_sent(void **state)
{
    struct writer *writer = create(*state, 1);

    submit(writer, LANE_BIND, "pod", "/sent");
    submit(writer, LANE_BIND, "pod", "/blocked");
    submit(writer, LANE_BIND, NULL, "/queued");
    fake_api_await(*state, 0);
    writer_abandon(writer);
    assert_int_equal(writer_counts(writer, LANE_BIND).dropped, 3);
    submit(writer, LANE_BIND, "pod", "/fresh");
    expect_last(*state, 1, "/fresh");
    writer_destroy(writer);
}

static void test_events_get_a_share_of_a_burst_and_the_rest_afterwards(void **state)
{
    struct fake_api *api = *state;
    struct writer *writer = create(api, 8);
    millis start = loop_now(api->loop);
    size_t answered = 0;

    for (int i = 0; i < 100; i++) {
        submit(writer, LANE_EVENT, NULL, "/event");
        submit(writer, LANE_BIND, NULL, "/bind");
    }
    while (writer_counts(writer, LANE_BIND).sent < 90)
        fake_api_reply(api, answered++, 201, "");
    assert_in_range(writer_counts(writer, LANE_EVENT).sent, 1,
                    1 + (loop_now(api->loop) - start) / 100);
    while (answered < 200)
        fake_api_reply(api, answered++, 201, "");
    assert_int_equal(writer_counts(writer, LANE_EVENT).sent, 100);
    writer_destroy(writer);
}

static void test_refused_events_do_not_slow_binds(void **state)
{
    struct writer *writer = create(*state, 8);

    submit(writer, LANE_EVENT, NULL, "/event");
    fake_api_reply(*state, 0, 429, "");
    assert_contains(fake_api_await(*state, 1), "/event");
    assert_int_equal(writer_counts(writer, LANE_EVENT).failed, 1);
    assert_int_equal(writer_room(writer, LANE_BIND), 16);
    writer_destroy(writer);
}

static void test_a_full_lane_drops_its_oldest(void **state)
{
    struct writer *writer = create(*state, 1);

    submit(writer, LANE_EVENT, "old", "/old");
    for (int i = 0; i < 50000; i++)
        submit(writer, LANE_EVENT, NULL, "/new");
    assert_false(writer_has(writer, "old"));
    assert_int_equal(writer_counts(writer, LANE_EVENT).dropped, 1);
    assert_int_equal(writer_counts(writer, LANE_EVENT).pending, 50000);
    writer_destroy(writer);
}

static bool answer(struct throttle *throttle, int status, millis now)
{
    return throttle_observe(throttle, throttle_ticket(throttle),
                            &(struct http_response){.status = status}, now);
}

static void test_an_outage_pauses_once_and_recovery_is_slow(void **state)
{
    struct throttle throttle;

    (void)state;
    throttle_init(&throttle, 64);

    struct throttle_ticket together = throttle_ticket(&throttle);

    for (int i = 0; i < 64; i++)
        assert_true(throttle_observe(&throttle, together, &(struct http_response){0}, 0));
    assert_in_range(throttle.paused_until, 125, 250);
    for (int i = 0; i < 20; i++)
        answer(&throttle, 503, 0);
    assert_in_range(throttle.paused_until, SECONDS(4), SECONDS(8));
    assert_int_equal(throttle.window, 2);
    for (millis now = SECONDS(10); now < SECONDS(11); now++)
        answer(&throttle, 201, now);
    assert_int_equal(throttle.window, 8);
    for (millis now = SECONDS(11); now < SECONDS(20); now++)
        answer(&throttle, 201, now);
    assert_int_equal(throttle.window, 64);
}

static void test_overload_halves_the_window_and_one_error_does_not(void **state)
{
    struct http_response overload = {.status = 429, .retry_after = SECONDS(3)};
    struct throttle throttle;

    (void)state;
    throttle_init(&throttle, 64);

    struct throttle_ticket early = throttle_ticket(&throttle);

    assert_false(answer(&throttle, 500, 0));
    assert_false(answer(&throttle, 403, 0));
    assert_int_equal(throttle.window, 64);
    assert_true(throttle_observe(&throttle, early, &overload, 0));
    assert_int_equal(throttle.window, 32);
    assert_int_equal(throttle.paused_until, SECONDS(3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_API(test_a_bind_waits_for_the_status_in_flight_and_drops_the_next),
        WITH_API(test_nothing_passes_the_cap),
        WITH_API(test_writes_wait_for_a_term_and_end_with_it),
        WITH_API(test_abandoned_writes_are_never_sent),
        WITH_API(test_events_get_a_share_of_a_burst_and_the_rest_afterwards),
        WITH_API(test_refused_events_do_not_slow_binds),
        WITH_API(test_a_full_lane_drops_its_oldest),
        cmocka_unit_test(test_an_outage_pauses_once_and_recovery_is_slow),
        cmocka_unit_test(test_overload_halves_the_window_and_one_error_does_not),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
