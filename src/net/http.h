/* http.h - an HTTP client for one server, on the event loop.
 *
 * It speaks HTTP/1.1, with a connection for each request in flight: a dead connection then costs
 * one request, and a cut body is always seen to be cut. Redirects are not followed. A request that
 * meets a kept connection closing is sent again at once, so the server may see any request twice.
 *
 * What kills one connection in silence usually kills them all. So when a request times out, no
 * connection from before then is used again, and the streams that were silent all that while fail.
 *
 * Callbacks come from the loop, never from inside a call here, and may send and cancel.
 */
#pragma once

#include "net/loop.h"
#include "net/url.h"

struct http_client;
struct http_call;

struct http_settings {
    struct url server;
    const char *authority;   /* PEM certificates to trust; NULL for the system's */
    const char *server_name; /* sent and verified in place of the host; may be NULL */
    const char *proxy;       /* NULL for the environment's */
    bool insecure;
};

struct http_response {
    int status;          /* 0 if no whole answer came */
    const char *failure; /* why, if status is 0 */
    bool sent;           /* false only if the server can't have seen the request */
    millis retry_after;
    struct text *body;
};

struct http_request {
    const char *method;
    const char *path;           /* with its query; it follows the server's prefix */
    const char *const *headers; /* "Name: value", ended by NULL; may be NULL */
    const char *body;           /* may be NULL */
    size_t body_length;         /* 0 if the body is a string */
    size_t max_answer;          /* a longer body fails the request; 0 for 1 GiB */
    millis timeout;
    millis send_by;      /* by loop_now: from then on it fails unsent; 0 for no limit */
    bool new_connection; /* for when the kept ones may be dead */
    /* If set, gets the body of a 200 answer as it grows, and removes what it has used. */
    void (*on_data)(void *context, struct text *body);
    /* Called once, unless the call is cancelled. The call is over by then. */
    void (*on_done)(void *context, const struct http_response *response);
    void *context;
};

/* Borrows the settings. */
struct http_client *http_client_create(struct loop *loop, const struct http_settings *settings);
/* Every call must be over. Accepts NULL. */
void http_client_destroy(struct http_client *client);
/* Copies a PEM certificate and key, or NULLs, for later requests. Those use no connection that was
 * made with another certificate. */
void http_client_set_certificate(struct http_client *client, const char *certificate,
                                 const char *key);

/* Copies the request. */
struct http_call *http_send(struct http_client *client, const struct http_request *request);
void http_cancel(struct http_call *call);
