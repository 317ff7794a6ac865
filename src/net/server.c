#include "net/server.h"

#include <ctype.h>
#include <errno.h>
#include <event2/event.h>
#include <event2/http.h>
#include <netinet/in.h>

#include "net/exchanges.h"

enum {
    MAX_REQUEST_BYTES = 64 << 10,
    IDLE_TIMEOUT_SECONDS = 30,
};

struct http_server {
    struct evhttp *http;
    struct evhttp_bound_socket *socket;
    struct exchanges *exchanges;
};

bool listen_address_parse(const char *string, struct listen_address *out, struct error *error)
{
    const char *colon = strrchr(string, ':');
    char *end = NULL;
    long port = colon && isdigit((unsigned char)colon[1]) ? strtol(colon + 1, &end, 10) : -1;

    if (port < 0 || port > UINT16_MAX || *end || (size_t)(colon - string) >= sizeof(out->host))
        return error_set(error, "\"%s\" is not HOST:PORT", string);

    size_t bracket = string[0] == '[' && colon[-1] == ']';

    *out = (struct listen_address){.host = "0.0.0.0", .port = (uint16_t)port};
    if (colon > string) {
        size_t length = (size_t)(colon - string) - 2 * bracket;

        memcpy(out->host, string + bracket, length);
        out->host[length] = '\0';
    }
    return true;
}

static void on_request(struct evhttp_request *request, void *context)
{
    struct http_server *server = context;

    exchanges_begin(server->exchanges, request);
}

/* libevent would print its own line about a failure that is reported to the caller. */
static void discard_log(int severity, const char *message)
{
    (void)severity;
    (void)message;
}

struct http_server *http_server_create(struct loop *loop, const struct listen_address *address,
                                       http_handler handler, void *context, struct error *error)
{
    struct http_server *server = xmalloc(sizeof(*server));

    *server = (struct http_server){
        .http = evhttp_new(loop_base(loop)),
        .exchanges = exchanges_create(loop, handler, context),
    };
    evhttp_set_allowed_methods(server->http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD | EVHTTP_REQ_POST);
    evhttp_set_max_headers_size(server->http, MAX_REQUEST_BYTES);
    evhttp_set_max_body_size(server->http, MAX_REQUEST_BYTES);
    evhttp_set_timeout(server->http, IDLE_TIMEOUT_SECONDS);
    evhttp_set_gencb(server->http, on_request, server);

    event_set_log_callback(discard_log);
    errno = 0;
    server->socket = evhttp_bind_socket_with_handle(server->http, address->host, address->port);
    event_set_log_callback(NULL);
    if (!server->socket) {
        error_set(error, "can't listen on %s:%d: %s", address->host, address->port,
                  errno ? strerror(errno) : "unknown host");
        http_server_destroy(server);
        return NULL;
    }
    return server;
}

void http_server_destroy(struct http_server *server)
{
    if (!server)
        return;
    evhttp_free(server->http);
    exchanges_destroy(server->exchanges);
    free(server);
}

int http_server_port(const struct http_server *server)
{
    /* The port is at the same place in both families. */
    struct sockaddr_in6 address = {0};
    socklen_t length = sizeof(address);

    getsockname(evhttp_bound_socket_get_fd(server->socket), (struct sockaddr *)&address, &length);
    return ntohs(address.sin6_port);
}
