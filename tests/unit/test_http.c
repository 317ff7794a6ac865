/* What the client does about time: requests that are late, and connections that may be dead. */
#include <event2/http.h>

#include "support/fake_api.h"
#include "support/test.h"

struct outcome {
    bool over;
    bool sent;
};

static void note_outcome(void *context, const struct http_response *response)
{
    *(struct outcome *)context = (struct outcome){true, response->sent};
}

static void send_get(struct fake_api *api, struct http_request request, struct outcome *outcome)
{
    request.method = "GET";
    request.path = "/";
    request.on_done = note_outcome;
    request.context = outcome;
    *outcome = (struct outcome){0};
    kube_send(api->client, &request);
}

static void await_outcome(struct fake_api *api, const struct outcome *outcome)
{
    while (!outcome->over)
        fake_api_run_for(api, 5);
}

/* Answers a new request, and gives the port that it came from. */
static int port_of_next_request(struct fake_api *api)
{
    size_t index = api->requests.count;
    struct outcome outcome;
    char *address;
    uint16_t port;

    send_get(api, (struct http_request){0}, &outcome);
    fake_api_await(api, index);
    evhttp_connection_get_peer(evhttp_request_get_connection(api->requests.items[index].pending),
                               &address, &port);
    fake_api_reply(api, index, 200, "");
    await_outcome(api, &outcome);
    return port;
}

static void test_a_late_request_does_not_leave(void **state)
{
    struct fake_api *api = *state;
    struct outcome outcome;

    port_of_next_request(api);
    send_get(api, (struct http_request){.send_by = loop_now(api->loop)}, &outcome);
    await_outcome(api, &outcome);
    assert_false(outcome.sent);
    assert_int_equal(api->requests.count, 1);
}

static void test_a_time_out_retires_the_kept_connections(void **state)
{
    struct fake_api *api = *state;
    int kept = port_of_next_request(api);
    struct outcome outcome;

    assert_int_equal(port_of_next_request(api), kept);
    /* libcurl counts a connection's age in whole seconds. */
    send_get(api, (struct http_request){.timeout = 2100, .new_connection = true}, &outcome);
    await_outcome(api, &outcome);
    assert_int_not_equal(port_of_next_request(api), kept);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_API(test_a_late_request_does_not_leave),
        WITH_API(test_a_time_out_retires_the_kept_connections),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
