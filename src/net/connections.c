#include "net/connections.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <event2/http.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>

#include "base/list.h"
#include "base/log.h"

struct connection {
    struct connections *owner;
    struct link link;
    struct bufferevent *channel;    /* a reference of our own */
    struct evhttp_connection *http; /* NULL until it is adopted */
    struct evbuffer_cb_entry *input_watch;
    struct timer *timer;     /* to adopt it, and from then on to close it */
    loop_callback on_closed; /* set while it is busy */
    void *context;
    bool overflowed;
};

struct connections {
    struct loop *loop;
    struct tls *tls;
    struct http_limits limits;
    struct list all; /* the one that has been idle longest comes before the other idle ones */
};

static void connection_free(struct connection *connection)
{
    list_remove(&connection->owner->all, &connection->link);
    evbuffer_remove_cb_entry(bufferevent_get_input(connection->channel), connection->input_watch);
    bufferevent_decref(connection->channel);
    timer_free(connection->timer);
    free(connection);
}

static void on_http_closed(struct evhttp_connection *http, void *context)
{
    struct connection *connection = context;

    (void)http;
    if (connection->on_closed)
        connection->on_closed(connection->context);
    connection_free(connection);
}

void connection_close(struct connection *connection)
{
    evhttp_connection_free(connection->http);
}

void connection_await_client(struct connection *connection, bool awaited)
{
    if (connection->overflowed)
        timer_start(connection->timer, 0);
    else if (awaited)
        timer_start(connection->timer, connection->owner->limits.patience);
    else
        timer_stop(connection->timer);
}

/* Idle clients give way, so that they can't keep a probe out. The newcomer is idle too. */
static void shed_one(struct connections *connections)
{
    LIST_EACH (connection, &connections->all, struct connection, link) {
        if (connection->http && !connection->on_closed) {
            connection_close(connection);
            return;
        }
    }
}

/* libevent shows its connection only with a whole request, but makes it the channel's argument. */
static void adopt(struct connection *connection)
{
    struct connections *connections = connection->owner;
    void *http = NULL;

    bufferevent_getcb(connection->channel, NULL, NULL, NULL, &http);
    if (!http) {
        connection_free(connection);
        return;
    }
    connection->http = http;
    evhttp_connection_set_closecb(http, on_http_closed, connection);
    /* A short last slice must not wait for the acknowledgement of the one before. */
    setsockopt(bufferevent_getfd(connection->channel), IPPROTO_TCP, TCP_NODELAY, &(int){1},
               sizeof(int));
    connection_await_client(connection, true);
    if (connections->all.count > connections->limits.connections)
        shed_one(connections);
}

static void on_timer(void *context)
{
    struct connection *connection = context;

    if (connection->http)
        connection_close(connection);
    else
        adopt(connection);
}

/* libevent's limits miss what is sent behind a request, and a chunk's endless first line. */
static void on_input(struct evbuffer *input, const struct evbuffer_cb_info *change, void *context)
{
    struct connection *connection = context;
    const struct http_limits *limits = &connection->owner->limits;

    if (change->n_added && !connection->overflowed &&
        evbuffer_get_length(input) > 2 * (limits->header_bytes + limits->body_bytes)) {
        connection->overflowed = true;
        connection_await_client(connection, true);
    }
}

static struct bufferevent *channel_new(const struct connections *connections)
{
    struct event_base *base = loop_base(connections->loop);

    if (!connections->tls)
        return bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);

    SSL *session = tls_new_session(connections->tls);

    return session ? bufferevent_openssl_socket_new(base, -1, session, BUFFEREVENT_SSL_ACCEPTING,
                                                    BEV_OPT_CLOSE_ON_FREE)
                   : NULL;
}

struct bufferevent *connections_open(struct connections *connections)
{
    struct connection *connection = xmalloc(sizeof(*connection));
    struct bufferevent *channel = channel_new(connections);

    /* Given NULL, libevent would go on without TLS. */
    if (!channel) {
        log_error("the server is out of memory");
        abort();
    }
    bufferevent_incref(channel);
    *connection = (struct connection){
        .owner = connections,
        .channel = channel,
        .input_watch = evbuffer_add_cb(bufferevent_get_input(channel), on_input, connection),
        .timer = timer_new(connections->loop, on_timer, connection),
    };
    list_append(&connections->all, &connection->link);
    timer_defer(connection->timer);
    return channel;
}

struct connection *connections_claim(struct connections *connections,
                                     struct evhttp_request *request, loop_callback on_closed,
                                     void *context)
{
    struct evhttp_connection *http = evhttp_request_get_connection(request);

    LIST_EACH (connection, &connections->all, struct connection, link) {
        if (connection->http != http)
            continue;
        connection->on_closed = on_closed;
        connection->context = context;
        connection_await_client(connection, false);
        return connection;
    }
    return NULL;
}

void connection_release(struct connection *connection)
{
    connection->on_closed = NULL;
    list_remove(&connection->owner->all, &connection->link);
    list_append(&connection->owner->all, &connection->link);
    connection_await_client(connection, true);
}

void connection_watch(struct connection *connection)
{
    bufferevent_enable(connection->channel, EV_READ);
}

struct connections *connections_create(struct loop *loop, struct tls *tls,
                                       const struct http_limits *limits)
{
    struct connections *connections = xmalloc(sizeof(*connections));

    *connections = (struct connections){.loop = loop, .tls = tls, .limits = *limits};
    return connections;
}

void connections_destroy(struct connections *connections)
{
    /* These were never adopted. */
    LIST_EACH (connection, &connections->all, struct connection, link)
        connection_free(connection);
    free(connections);
}
