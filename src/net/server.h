/* server.h - a small HTTP server for GET, HEAD and POST, on the event loop. */
#pragma once

#include "base/error.h"
#include "net/exchange.h"
#include "net/tls.h"

struct http_server;
struct sockaddr;

struct listen_address {
    char host[256];
    uint16_t port; /* 0 for any free one */
};

struct http_limits {
    size_t header_bytes;
    size_t body_bytes;
    size_t connections;
    millis patience; /* for a whole request to arrive, and for a reply or a slice to be taken */
};

#define HTTP_DEFAULT_LIMITS ((struct http_limits){32 << 10, 256 << 10, 256, SECONDS(30)})

struct http_server_options {
    struct listen_address address;
    struct tls *tls; /* borrowed; NULL for plain HTTP */
    struct http_limits limits;
    http_handler handler;
    void *context;
};

/* Reads HOST:PORT, [IPV6]:PORT, or :PORT for every IPv4 address. */
bool listen_address_parse(const char *string, struct listen_address *out, struct error *error);

struct http_server *http_server_create(struct loop *loop, const struct http_server_options *options,
                                       struct error *error);
/* Accepts NULL. */
void http_server_destroy(struct http_server *server);
/* The port that it really listens on. */
int http_server_port(const struct http_server *server);
/* Judged by the address that it is really bound to, whatever name was given. */
bool http_server_is_on_loopback(const struct http_server *server);
bool socket_address_is_loopback(const struct sockaddr *address);
