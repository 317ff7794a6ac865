/* connections.h - a server's clients, bounded in number, memory and time. For net/ only.
 *
 * libevent 2.1 has no limit on connections, and its time-outs start again at each byte. Here a
 * connection has a deadline whenever it is the client's turn, to send or to take.
 */
#pragma once

#include "net/server.h"

struct connections;
struct connection;
struct bufferevent;
struct evhttp_request;

/* Borrows the TLS, which may be NULL. */
struct connections *connections_create(struct loop *loop, struct tls *tls,
                                       const struct http_limits *limits);
/* Call it once libevent has closed them all. */
void connections_destroy(struct connections *connections);
/* The channel for a socket that is being accepted, which libevent then owns. */
struct bufferevent *connections_open(struct connections *connections);

/* The request's connection, which is busy until connection_release. If it closes before then, the
 * callback is made. NULL if the connection is unknown. */
struct connection *connections_claim(struct connections *connections,
                                     struct evhttp_request *request, loop_callback on_closed,
                                     void *context);
/* The client must now take the rest of the reply and send its next request. */
void connection_release(struct connection *connection);
/* Starts or stops the deadline. */
void connection_await_client(struct connection *connection, bool awaited);
/* For a reply that has begun and may be silent for long: notices at once if the client leaves. */
void connection_watch(struct connection *connection);
/* Calls back before it returns. */
void connection_close(struct connection *connection);
