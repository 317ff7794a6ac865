#include "net/server.h"

#include <ctype.h>
#include <errno.h>
#include <event2/event.h>
#include <event2/http.h>
#include <netinet/in.h>

#include "net/exchanges.h"

struct http_server {
    struct evhttp *http;
    struct evhttp_bound_socket *socket;
    struct connections *connections;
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

static struct bufferevent *on_accept(struct event_base *base, void *context)
{
    struct http_server *server = context;

    (void)base;
    return connections_open(server->connections);
}

/* libevent would print its own line about a failure that is reported to the caller. */
static void discard_log(int severity, const char *message)
{
    (void)severity;
    (void)message;
}

struct http_server *http_server_create(struct loop *loop, const struct http_server_options *options,
                                       struct error *error)
{
    const struct listen_address *address = &options->address;
    struct connections *connections = connections_create(loop, options->tls, &options->limits);
    struct http_server *server = xmalloc(sizeof(*server));

    *server = (struct http_server){
        .http = evhttp_new(loop_base(loop)),
        .connections = connections,
        .exchanges = exchanges_create(loop, connections, options->handler, options->context),
    };
    evhttp_set_allowed_methods(server->http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD | EVHTTP_REQ_POST);
    evhttp_set_max_headers_size(server->http, (ev_ssize_t)options->limits.header_bytes);
    evhttp_set_max_body_size(server->http, (ev_ssize_t)options->limits.body_bytes);
    evhttp_set_bevcb(server->http, on_accept, server);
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
    connections_destroy(server->connections);
    free(server);
}

/* It has room for either family, and the port is at the same place in both. */
static struct sockaddr_in6 bound_address(const struct http_server *server)
{
    struct sockaddr_in6 address = {0};
    socklen_t length = sizeof(address);

    getsockname(evhttp_bound_socket_get_fd(server->socket), (struct sockaddr *)&address, &length);
    return address;
}

int http_server_port(const struct http_server *server)
{
    return ntohs(bound_address(server).sin6_port);
}

bool socket_address_is_loopback(const struct sockaddr *address)
{
    struct sockaddr_in four;
    struct sockaddr_in6 six;

    memcpy(&four, address, sizeof(four));
    if (four.sin_family == AF_INET)
        return ntohl(four.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    if (four.sin_family != AF_INET6)
        return false;
    memcpy(&six, address, sizeof(six));
    return IN6_IS_ADDR_LOOPBACK(&six.sin6_addr) ||
           (IN6_IS_ADDR_V4MAPPED(&six.sin6_addr) && six.sin6_addr.s6_addr[12] == IN_LOOPBACKNET);
}

bool http_server_is_on_loopback(const struct http_server *server)
{
    struct sockaddr_in6 address = bound_address(server);

    return socket_address_is_loopback((const struct sockaddr *)&address);
}
