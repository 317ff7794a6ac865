/* The HTTP server's limits and slices, with clients on loopback that share its loop. */
#include <arpa/inet.h>
#include <errno.h>
#include <unistd.h>

#include "net/server.h"
#include "serve/history.h"
#include "support/test.h"

#define ENDLESS_REQUEST "GET /endless HTTP/1.1\r\n\r\n"
#define PLAIN_REQUEST "GET / HTTP/1.1\r\n\r\n"

enum {
    SLICE_BYTES = 64 << 10,
    /* Well above what the kernel buffers for a client that doesn't read. */
    MOST_UNREAD_SLICES = 1000,
};

struct rig {
    struct loop *loop;
    struct timer *pause;
    struct http_server *server;
    size_t slices;
    size_t ended;
};

static enum slice_result make_slice(void *state, struct http_reply *reply)
{
    struct rig *rig = state;

    rig->slices++;
    text_format(&reply->body, "%*s", SLICE_BYTES, "");
    return SLICE_MORE;
}

static void count_end(void *state)
{
    struct rig *rig = state;

    rig->ended++;
}

static void handle(void *context, struct request *request, struct http_reply *reply)
{
    reply_on_end(reply, count_end, context);
    if (string_equal(request->path, "/endless"))
        reply_in_slices(reply, make_slice, context);
}

static void stop_loop(void *loop)
{
    loop_stop(loop);
}

static void rig_start(struct rig *rig, size_t connections, millis patience)
{
    const struct http_server_options options = {
        .address.host = "127.0.0.1",
        .limits = {1024, 1024, connections, patience},
        .handler = handle,
        .context = rig,
    };
    struct error error;

    *rig = (struct rig){.loop = loop_create()};
    rig->pause = timer_new(rig->loop, stop_loop, rig->loop);
    rig->server = http_server_create(rig->loop, &options, &error);
    assert_non_null(rig->server);
    assert_true(http_server_is_on_loopback(rig->server));
    alarm(60); /* only to stop a hang */
}

static void rig_stop(struct rig *rig)
{
    http_server_destroy(rig->server);
    timer_free(rig->pause);
    loop_destroy(rig->loop);
}

static void run_briefly(struct rig *rig)
{
    timer_start(rig->pause, 5);
    loop_run(rig->loop);
}

static void say(int client, const char *words)
{
    (void)send(client, words, strlen(words), MSG_DONTWAIT);
}

static int client_open(struct rig *rig, const char *words)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)http_server_port(rig->server)),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    int client = socket(AF_INET, SOCK_STREAM, 0);

    if (client < 0)
        abort();
    assert_int_equal(connect(client, (const struct sockaddr *)&address, sizeof(address)), 0);
    say(client, words);
    run_briefly(rig);
    return client;
}

static bool is_closed(int client)
{
    char buffer[4096];
    ssize_t length = recv(client, buffer, sizeof(buffer), MSG_DONTWAIT);

    return length == 0 || (length < 0 && errno != EAGAIN);
}

static void test_a_client_that_reads_nothing_gets_few_slices_and_is_dropped(void **state)
{
    struct rig rig;

    (void)state;
    rig_start(&rig, 8, 500);

    int client = client_open(&rig, ENDLESS_REQUEST);

    while (!rig.ended)
        run_briefly(&rig);
    assert_in_range(rig.slices, 1, MOST_UNREAD_SLICES);
    close(client);
    rig_stop(&rig);
}

static void test_a_reply_ends_with_its_client_or_its_server(void **state)
{
    struct rig rig;

    (void)state;
    rig_start(&rig, 8, SECONDS(3600));

    int staying = client_open(&rig, ENDLESS_REQUEST);
    int leaving = client_open(&rig, ENDLESS_REQUEST);

    while (recv(leaving, &(char){0}, 1, MSG_DONTWAIT) != 1)
        run_briefly(&rig);
    close(leaving);
    while (!rig.ended)
        run_briefly(&rig);
    assert_int_equal(rig.ended, 1);
    rig_stop(&rig);
    assert_int_equal(rig.ended, 2);
    close(staying);
}

static void test_a_request_that_never_ends_is_cut_off(void **state)
{
    static const struct {
        const char *start;
        const char *again_and_again;
        millis patience;
    } cases[] = {
        {"", "", 50},
        {"GET / HTTP/1.1\r\nSlow: ", "x", 50},
        {"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n",
         "0000000000000000000000000000000000000000000000000000000000000000", SECONDS(3600)},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct rig rig;

        rig_start(&rig, 8, cases[i].patience);

        int client = client_open(&rig, cases[i].start);

        while (!is_closed(client)) {
            say(client, cases[i].again_and_again);
            run_briefly(&rig);
        }
        assert_int_equal(rig.ended, 0);
        close(client);
        rig_stop(&rig);
    }
}

static void test_the_longest_idle_client_gives_way(void **state)
{
    struct rig rig;

    (void)state;
    rig_start(&rig, 3, SECONDS(3600));

    int busy = client_open(&rig, ENDLESS_REQUEST);

    while (!rig.slices)
        run_briefly(&rig);

    int clients[] = {busy, client_open(&rig, ""), client_open(&rig, ""),
                     client_open(&rig, PLAIN_REQUEST)};

    while (!rig.ended || !is_closed(clients[1]))
        run_briefly(&rig);
    assert_int_equal(rig.ended, 1);
    for (size_t i = 0; i < ARRAY_LEN(clients); i++)
        assert_int_equal(is_closed(clients[i]), i == 1);
    rig_stop(&rig);
    for (size_t i = 0; i < ARRAY_LEN(clients); i++)
        close(clients[i]);
}

static void test_which_addresses_are_loopback(void **state)
{
    static const struct {
        const char *address;
        bool loopback;
    } cases[] = {
        {"127.0.0.1", true},
        {"127.8.9.10", true},
        {"::1", true},
        {"::ffff:127.0.0.1", true},
        {"0.0.0.0", false},
        {"192.0.2.127", false},
        {"::", false},
        {"2001:db8::1", false},
        {"::ffff:192.0.2.1", false},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct sockaddr_in four = {.sin_family = AF_INET};
        struct sockaddr_in6 six = {.sin6_family = AF_INET6};
        const void *address = &four;

        if (inet_pton(AF_INET, cases[i].address, &four.sin_addr) != 1) {
            assert_int_equal(inet_pton(AF_INET6, cases[i].address, &six.sin6_addr), 1);
            address = &six;
        }
        if (socket_address_is_loopback(address) != cases[i].loopback)
            fail_msg("%s is misjudged", cases[i].address);
    }
}

static void test_the_history_keeps_only_the_latest(void **state)
{
    struct loop *loop = loop_create();
    struct history *history = history_create(loop);
    struct text message = {0};

    (void)state;
    text_format(&message, "%*s", 2 * HISTORY_LONGEST_MESSAGE, "");
    assert_null(history_get(history, history_first(history)));
    for (millis time = 1; time <= HISTORY_LENGTH + 5; time++)
        history_add(history, &(struct happening){.time = time, .message = message.bytes});
    text_free(&message);

    assert_int_equal(history_first(history), 6);
    assert_null(history_get(history, 5));
    assert_int_equal(history_get(history, 6)->time, 6);
    assert_int_equal(history_get(history, history_last(history))->time, HISTORY_LENGTH + 5);
    assert_int_equal(strlen(history_get(history, 6)->message), HISTORY_LONGEST_MESSAGE);
    history_destroy(history);
    loop_destroy(loop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_client_that_reads_nothing_gets_few_slices_and_is_dropped),
        cmocka_unit_test(test_a_reply_ends_with_its_client_or_its_server),
        cmocka_unit_test(test_a_request_that_never_ends_is_cut_off),
        cmocka_unit_test(test_the_longest_idle_client_gives_way),
        cmocka_unit_test(test_which_addresses_are_loopback),
        cmocka_unit_test(test_the_history_keeps_only_the_latest),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
