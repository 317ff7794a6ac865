/* exchange.h - one request to the server, and its reply.
 *
 * The server owns both. They and the reply's arena last until the reply ends: it has been sent,
 * the client has gone, or the server is destroyed. A handler answers in one of three ways:
 *  - whole: it fills in the reply and returns;
 *  - deferred: it calls reply_defer, and later fills in the reply and calls reply_resume;
 *  - in slices: it calls reply_in_slices, for an answer whose size follows the cluster's.
 */
#pragma once

#include "base/arena.h"
#include "base/text.h"
#include "base/vector.h"
#include "net/loop.h"

struct http_field {
    const char *name;
    const char *value;
};

struct http_fields {
    struct http_field *items;
    size_t count;
};

struct request {
    const char *method;           /* HEAD arrives as GET, and its reply's body is dropped */
    const char *path;             /* decoded, without the query */
    SLICE(const char *) segments; /* the path's parts between slashes, each decoded */
    struct http_fields query;
    struct http_fields headers;
    struct http_fields parameters; /* for a router to fill in */
    const char *body;              /* never NULL; a NUL follows it */
    size_t body_length;
};

struct http_reply {
    int status;               /* starts as 200 */
    const char *content_type; /* starts as plain text; borrowed */
    struct text body;
    struct arena arena;
};

typedef void (*http_handler)(void *context, struct request *request, struct http_reply *reply);

/* Each gives the first of that name, or NULL. Headers are named in any case. */
const char *request_query(const struct request *request, const char *name);
const char *request_header(const struct request *request, const char *name);
const char *request_parameter(const struct request *request, const char *name);

/* Copies both. */
void reply_header(struct http_reply *reply, const char *name, const char *value);
/* Calls back when the reply ends, however it does, newest first. Never from inside a call here. */
void reply_on_end(struct http_reply *reply, void (*release)(void *state), void *state);
/* A timer that is freed when the reply ends. */
struct timer *reply_timer(struct http_reply *reply, loop_callback callback, void *context);

/* Nothing is sent until reply_resume. Use reply_on_end to learn that it is too late for that. */
void reply_defer(struct http_reply *reply);
/* Goes on, from the loop, as if the handler had just returned. */
void reply_resume(struct http_reply *reply);
/* Likewise, but first calls back, in the reply's own turn, to do what a handler does. */
void reply_resume_with(struct http_reply *reply, loop_callback handle, void *context);

enum slice_result {
    SLICE_MORE,
    SLICE_LAST,
    SLICE_WAIT,   /* there is no more until reply_resume */
    SLICE_BROKEN, /* cuts the connection, so that the client can't take the answer for whole */
};

/* Does a bounded piece of work, and appends to reply->body, which is emptied as it is sent. */
typedef enum slice_result (*slice_maker)(void *state, struct http_reply *reply);

/* Each slice is made in a turn of the loop of its own, once the client has taken the last one. The
 * cluster changes in between, so the state holds a cursor and no pointer into the engine. The
 * status and headers may change until a slice leaves something in the body or waits. */
void reply_in_slices(struct http_reply *reply, slice_maker make, void *state);
