#include "net/exchanges.h"

#include <event2/buffer.h>
#include <event2/http.h>

#include "net/request.h"

struct release {
    void (*call)(void *state);
    void *state;
};

struct exchange {
    struct http_reply reply; /* first, so that a reply leads back to its exchange */
    struct request request;
    struct exchanges *owner;
    struct evhttp_request *source;
    struct connection *connection;
    VECTOR(struct release) releases;
    slice_maker make;
    void *state;
    loop_callback handle; /* NULL once it has been called */
    void *handle_context;
    bool waiting;  /* for reply_resume */
    bool draining; /* the client has yet to take the last slice */
    bool started;  /* the status and headers are out */
    bool queued;
};

struct exchanges {
    struct loop *loop;
    struct connections *connections;
    http_handler handler;
    void *context;
    VECTOR(struct exchange *) ready; /* the oldest first */
    struct timer *turn;
};

static struct exchange *exchange_of(struct http_reply *reply)
{
    return (struct exchange *)reply;
}

static void queue_if_ready(struct exchange *exchange)
{
    if (exchange->queued || exchange->waiting || exchange->draining)
        return;
    exchange->queued = true;
    vector_push(&exchange->owner->ready, exchange);
    timer_start(exchange->owner->turn, 0);
}

void reply_header(struct http_reply *reply, const char *name, const char *value)
{
    evhttp_add_header(evhttp_request_get_output_headers(exchange_of(reply)->source), name, value);
}

void reply_on_end(struct http_reply *reply, void (*release)(void *state), void *state)
{
    vector_push(&exchange_of(reply)->releases, (struct release){release, state});
}

static void free_timer(void *timer)
{
    timer_free(timer);
}

struct timer *reply_timer(struct http_reply *reply, loop_callback callback, void *context)
{
    struct timer *timer = timer_new(exchange_of(reply)->owner->loop, callback, context);

    reply_on_end(reply, free_timer, timer);
    return timer;
}

void reply_defer(struct http_reply *reply)
{
    exchange_of(reply)->waiting = true;
}

void reply_resume(struct http_reply *reply)
{
    exchange_of(reply)->waiting = false;
    queue_if_ready(exchange_of(reply));
}

void reply_resume_with(struct http_reply *reply, loop_callback handle, void *context)
{
    exchange_of(reply)->handle = handle;
    exchange_of(reply)->handle_context = context;
    reply_resume(reply);
}

void reply_in_slices(struct http_reply *reply, slice_maker make, void *state)
{
    exchange_of(reply)->make = make;
    exchange_of(reply)->state = state;
}

static void exchange_free(struct exchange *exchange)
{
    while (exchange->releases.count) {
        struct release release = vector_pop(&exchange->releases);

        release.call(release.state);
    }
    vector_remove_value(&exchange->owner->ready, exchange);
    vector_free(&exchange->releases);
    text_free(&exchange->reply.body);
    arena_free(&exchange->reply.arena);
    free(exchange);
}

static void on_closed(void *context)
{
    struct exchange *exchange = context;

    /* When the client leaves, libevent hands the unanswered request over to us. */
    if (!evhttp_request_get_connection(exchange->source))
        evhttp_request_free(exchange->source);
    exchange_free(exchange);
}

static void on_drained(struct evhttp_connection *connection, void *context)
{
    struct exchange *exchange = context;

    (void)connection;
    exchange->draining = false;
    connection_await_client(exchange->connection, false);
    queue_if_ready(exchange);
}

static bool wants_body(const struct exchange *exchange)
{
    return evhttp_request_get_command(exchange->source) != EVHTTP_REQ_HEAD;
}

static struct evbuffer *take_body(struct exchange *exchange)
{
    struct evbuffer *buffer = evbuffer_new();
    struct text *body = &exchange->reply.body;

    if (wants_body(exchange))
        evbuffer_add(buffer, text_string(body), body->length);
    text_truncate(body, 0);
    return buffer;
}

static void add_standard_headers(struct http_reply *reply)
{
    reply_header(reply, "Content-Type", reply->content_type);
    reply_header(reply, "X-Content-Type-Options", "nosniff");
}

static void finish(struct exchange *exchange)
{
    struct evhttp_request *source = exchange->source;
    struct evbuffer *body = take_body(exchange);

    connection_release(exchange->connection);
    if (exchange->started) {
        evhttp_send_reply_chunk(source, body);
        evhttp_send_reply_end(source);
    } else {
        add_standard_headers(&exchange->reply);
        evhttp_send_reply(source, exchange->reply.status, NULL, body);
    }
    evbuffer_free(body);
    exchange_free(exchange);
}

/* HTTP/1.0 has no chunks, and for a kept connection libevent would claim an empty body. */
static void forgo_old_keep_alive(const struct exchange *exchange)
{
    const char *wish = request_header(&exchange->request, "Connection");

    if (wish && strcasestr(wish, "keep-alive"))
        evhttp_remove_header(evhttp_request_get_input_headers(exchange->source), "Connection");
}

static void send_slice(struct exchange *exchange)
{
    struct evbuffer *body = take_body(exchange);

    if (!exchange->started) {
        exchange->started = true;
        forgo_old_keep_alive(exchange);
        add_standard_headers(&exchange->reply);
        evhttp_send_reply_start(exchange->source, exchange->reply.status, NULL);
    }
    exchange->draining = evbuffer_get_length(body) > 0;
    connection_await_client(exchange->connection, exchange->draining);
    evhttp_send_reply_chunk_with_cb(exchange->source, body, on_drained, exchange);
    if (exchange->waiting)
        connection_watch(exchange->connection);
    evbuffer_free(body);
}

static void advance(struct exchange *exchange)
{
    struct http_reply *reply = &exchange->reply;
    loop_callback handle = exchange->handle;

    if (handle) {
        exchange->handle = NULL;
        handle(exchange->handle_context);
        if (exchange->waiting || exchange->handle)
            return;
    }

    enum slice_result result = exchange->make ? exchange->make(exchange->state, reply) : SLICE_LAST;
    bool has_news = reply->body.length || result == SLICE_WAIT;

    if (result == SLICE_BROKEN) {
        connection_close(exchange->connection);
    } else if (result == SLICE_LAST || (has_news && !wants_body(exchange))) {
        finish(exchange);
    } else {
        exchange->waiting = result == SLICE_WAIT;
        if (has_news)
            send_slice(exchange);
        queue_if_ready(exchange);
    }
}

static void take_turn(void *context)
{
    struct exchanges *exchanges = context;

    if (!exchanges->ready.count)
        return;

    struct exchange *exchange = exchanges->ready.items[0];

    vector_remove_value(&exchanges->ready, exchange);
    exchange->queued = false;
    advance(exchange);
    if (exchanges->ready.count)
        timer_start(exchanges->turn, 0);
}

static void call_handler(void *context)
{
    struct exchange *exchange = context;

    exchange->owner->handler(exchange->owner->context, &exchange->request, &exchange->reply);
}

void exchanges_begin(struct exchanges *exchanges, struct evhttp_request *request)
{
    struct exchange *exchange = xmalloc(sizeof(*exchange));

    *exchange = (struct exchange){
        .reply = {.status = HTTP_OK, .content_type = "text/plain; charset=utf-8"},
        .owner = exchanges,
        .source = request,
        .handle = call_handler,
        .handle_context = exchange,
        .connection = connections_claim(exchanges->connections, request, on_closed, exchange),
    };
    if (!exchange->connection) {
        evhttp_send_error(request, HTTP_SERVUNAVAIL, NULL);
        exchange_free(exchange);
        return;
    }
    if (!request_read(request, &exchange->reply.arena, &exchange->request)) {
        exchange->handle = NULL;
        exchange->reply.status = HTTP_BADREQUEST;
        text_append(&exchange->reply.body, "the URL holds a NUL\n");
    }
    queue_if_ready(exchange);
}

struct exchanges *exchanges_create(struct loop *loop, struct connections *connections,
                                   http_handler handler, void *context)
{
    struct exchanges *exchanges = xmalloc(sizeof(*exchanges));

    *exchanges = (struct exchanges){
        .loop = loop,
        .connections = connections,
        .handler = handler,
        .context = context,
    };
    exchanges->turn = timer_new(loop, take_turn, exchanges);
    return exchanges;
}

void exchanges_destroy(struct exchanges *exchanges)
{
    timer_free(exchanges->turn);
    vector_free(&exchanges->ready);
    free(exchanges);
}
