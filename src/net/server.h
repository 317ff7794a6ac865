/* server.h - a small HTTP server for GET, HEAD and POST, on the event loop. */
#pragma once

#include "base/error.h"
#include "net/exchange.h"
#include "net/loop.h"

struct http_server;

struct listen_address {
    char host[256];
    uint16_t port; /* 0 for any free one */
};

/* Reads HOST:PORT, [IPV6]:PORT, or :PORT for every IPv4 address. */
bool listen_address_parse(const char *string, struct listen_address *out, struct error *error);

struct http_server *http_server_create(struct loop *loop, const struct listen_address *address,
                                       http_handler handler, void *context, struct error *error);
/* Accepts NULL. */
void http_server_destroy(struct http_server *server);
/* The port that it really listens on. */
int http_server_port(const struct http_server *server);
