#include "support/fake_api.h"

#include <event2/buffer.h>
#include <event2/http.h>
#include <netinet/in.h>

#include "support/test.h"

static void on_request(struct evhttp_request *request, void *context)
{
    struct fake_api *api = context;

    vector_push(&api->requests,
                (struct fake_request){xstrdup(evhttp_request_get_uri(request)), request});
    if (api->requests.count == api->awaited)
        loop_stop(api->loop);
}

int fake_api_setup(void **state)
{
    struct fake_api *api = xcalloc(1, sizeof(*api));
    struct arena *arena = &api->config.arena;
    struct sockaddr_in address = {0};
    socklen_t length = sizeof(address);
    struct error error;

    api->loop = loop_create();
    api->server = evhttp_new(loop_base(api->loop));
    evhttp_set_allowed_methods(api->server, UINT16_MAX);
    evhttp_set_gencb(api->server, on_request, api);
    getsockname(
        evhttp_bound_socket_get_fd(evhttp_bind_socket_with_handle(api->server, "127.0.0.1", 0)),
        (struct sockaddr *)&address, &length);
    assert_true(url_parse(arena_format(arena, "http://127.0.0.1:%d", ntohs(address.sin_port)),
                          arena, &api->config.http.server, &error));
    api->client = kube_client_create(api->loop, &api->config, &error);
    *state = api;
    return 0;
}

int fake_api_teardown(void **state)
{
    struct fake_api *api = *state;

    for (size_t i = 0; i < api->requests.count; i++) {
        if (api->requests.items[i].pending)
            fake_api_reply(api, i, 503, "");
        free(api->requests.items[i].target);
    }
    vector_free(&api->requests);
    kube_client_destroy(api->client);
    evhttp_free(api->server);
    arena_free(&api->config.arena);
    loop_destroy(api->loop);
    free(api);
    return 0;
}

static void stop(void *loop)
{
    loop_stop(loop);
}

void fake_api_run_for(struct fake_api *api, millis duration)
{
    struct timer *timer = timer_new(api->loop, stop, api->loop);

    timer_start(timer, duration);
    loop_run(api->loop);
    timer_free(timer);
}

const char *fake_api_await(struct fake_api *api, size_t index)
{
    api->awaited = index + 1;
    if (api->requests.count <= index)
        fake_api_run_for(api, SECONDS(60));
    assert_true(index < api->requests.count);
    return api->requests.items[index].target;
}

static struct evhttp_request *take(struct fake_api *api, size_t index)
{
    fake_api_await(api, index);

    struct evhttp_request *request = api->requests.items[index].pending;

    api->requests.items[index].pending = NULL;
    return request;
}

void fake_api_reply(struct fake_api *api, size_t index, int status, const char *body)
{
    struct evhttp_request *request = take(api, index);

    evbuffer_add(evhttp_request_get_output_buffer(request), body, strlen(body));
    evhttp_send_reply(request, status, NULL, NULL);
}

static void end_stream(struct evhttp_connection *connection, void *request)
{
    (void)connection;
    /* Once its client has gone, an unfinished request is the handler's to free. */
    if (!evhttp_request_get_connection(request))
        evhttp_send_reply_end(request);
}

void fake_api_stream(struct fake_api *api, size_t index, const char *body)
{
    struct evhttp_request *request = take(api, index);
    struct evbuffer *chunk = evbuffer_new();

    evhttp_connection_set_closecb(evhttp_request_get_connection(request), end_stream, request);
    evbuffer_add(chunk, body, strlen(body));
    evhttp_send_reply_start(request, HTTP_OK, NULL);
    evhttp_send_reply_chunk(request, chunk);
    evbuffer_free(chunk);
}
