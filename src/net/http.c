#include "net/http.h"

#include <stdio.h>

#include "base/list.h"
#include "net/transfers.h"

enum {
    CONNECT_TIMEOUT_SECONDS = 10,
    KEEPALIVE_IDLE_SECONDS = 15,
    KEEPALIVE_INTERVAL_SECONDS = 3,
    MAX_RETRY_AFTER_SECONDS = 60,
    MAX_BODY_BYTES = 1 << 30,
    KEPT_BODY_BYTES = 16 << 10,
};

struct http_client {
    struct loop *loop;
    const struct http_settings *settings;
    struct transfers *transfers;
    struct arena arena;
    const char *base_url;
    const char *proxy;
    const char *host_header;       /* with a server name only */
    struct curl_slist *connect_to; /* likewise */
    char *certificate;
    char *key;
    struct list idle;   /* finished calls, kept for their configured handles */
    struct list unread; /* streams that have grown since on_data last saw them */
    struct list streams;
    millis last_timeout; /* 0 if there has been none */
    struct text url;
};

struct http_call {
    struct http_client *client;
    struct link link;
    struct link as_stream;
    millis began;
    millis last_heard; /* or when it began */
    CURL *easy;
    struct curl_slist *headers;
    struct text body;
    size_t max_answer;
    millis send_by;
    void (*on_data)(void *context, struct text *body);
    void (*on_done)(void *context, const struct http_response *response);
    void *context;
    char failure[CURL_ERROR_SIZE];
};

static int status_of(const struct http_call *call)
{
    long status = 0;

    curl_easy_getinfo(call->easy, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

/* libcurl may not be re-entered from here, so a stream's reader is called later. */
static size_t receive(char *bytes, size_t size, size_t count, void *context)
{
    struct http_call *call = context;
    struct list *unread = &call->client->unread;

    if (call->body.length + size * count > call->max_answer)
        return 0;
    text_append_bytes(&call->body, bytes, size * count);
    if (call->on_data && !list_holds(unread, &call->link) && status_of(call) == 200) {
        call->last_heard = loop_now(call->client->loop);
        list_append(unread, &call->link);
    }
    return size * count;
}

/* libcurl calls this once it has a connection, just before the request's first byte leaves. */
// NOLINTNEXTLINE(readability-non-const-parameter): libcurl sets the signature
static int check_send_by(void *context, char *remote, char *local, int remote_port, int local_port)
{
    const struct http_call *call = context;
    bool late = call->send_by && loop_now(call->client->loop) >= call->send_by;

    (void)remote;
    (void)local;
    (void)remote_port;
    (void)local_port;
    return late ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

static void set_pem(CURL *easy, CURLoption option, const char *pem)
{
    struct curl_blob blob = {(void *)pem, pem ? strlen(pem) : 0, CURL_BLOB_COPY};

    curl_easy_setopt(easy, option, pem ? &blob : NULL);
}

static void configure_tls(CURL *easy, const struct http_settings *settings)
{
    curl_easy_setopt(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    if (settings->authority || settings->insecure) {
        /* Otherwise the system's authorities would be trusted too. */
        curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
        set_pem(easy, CURLOPT_CAINFO_BLOB, settings->authority);
    }
    if (settings->insecure) {
        curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, 0L);
        curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, 0L);
    }
}

static struct http_call *call_create(struct http_client *client)
{
    struct http_call *call = xcalloc(1, sizeof(*call));
    CURL *easy = curl_easy_init();

    call->client = client;
    call->easy = easy;
    curl_easy_setopt(easy, CURLOPT_PRIVATE, call);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, call);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, check_send_by);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, call);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, call->failure);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "berth/" BERTH_VERSION);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_SECONDS);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPIDLE, (long)KEEPALIVE_IDLE_SECONDS);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPINTVL, (long)KEEPALIVE_INTERVAL_SECONDS);
    curl_easy_setopt(easy, CURLOPT_CONNECT_TO, client->connect_to);
    curl_easy_setopt(easy, CURLOPT_PROXY, client->proxy);
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Otherwise a request that times out while its host is looked up would block the loop. */
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
#endif
    configure_tls(easy, client->settings);
    return call;
}

static void call_detach(struct http_call *call)
{
    struct http_client *client = call->client;

    curl_multi_remove_handle(transfers_multi(client->transfers), call->easy);
    if (list_holds(&client->unread, &call->link))
        list_remove(&client->unread, &call->link);
    list_discard(&client->streams, &call->as_stream);
    curl_slist_free_all(call->headers);
    call->headers = NULL;
}

static void call_recycle(struct http_call *call)
{
    if (call->body.capacity > KEPT_BODY_BYTES)
        text_free(&call->body);
    else
        text_truncate(&call->body, 0);
    list_append(&call->client->idle, &call->link);
}

/* Returns whether the request left, and then timed out. */
static bool call_finish(struct http_call *call, CURLcode result)
{
    struct http_response response = {.body = &call->body};
    curl_off_t retry_after = 0;
    long request_bytes = 0;

    curl_easy_getinfo(call->easy, CURLINFO_RETRY_AFTER, &retry_after);
    curl_easy_getinfo(call->easy, CURLINFO_REQUEST_SIZE, &request_bytes);
    response.retry_after = SECONDS(MIN(MAX(retry_after, 0), MAX_RETRY_AFTER_SECONDS));
    response.sent = result == CURLE_OK || request_bytes > 0;
    if (result == CURLE_OK)
        response.status = status_of(call);
    else if (result == CURLE_ABORTED_BY_CALLBACK)
        response.failure = "no connection was ready in time, so the request was not sent";
    else
        response.failure = call->failure[0] ? call->failure : curl_easy_strerror(result);

    bool unanswered = result == CURLE_OPERATION_TIMEDOUT && response.sent;

    if (unanswered)
        call->client->last_timeout = loop_now(call->client->loop);
    call_detach(call);
    call->on_done(call->context, &response);
    call_recycle(call);
    return unanswered;
}

static struct http_call *find_silent_stream(const struct http_client *client, millis since)
{
    LIST_EACH (call, &client->streams, struct http_call, as_stream) {
        if (call->last_heard < since)
            return call;
    }
    return NULL;
}

static void end_silent_streams(struct http_client *client, millis since)
{
    /* Each callback may cancel others, so the search starts afresh. */
    for (struct http_call *call; (call = find_silent_stream(client, since));) {
        snprintf(call->failure, sizeof(call->failure),
                 "it was silent while another request timed out");
        call_finish(call, CURLE_RECV_ERROR);
    }
}

static void deliver(void *context)
{
    struct http_client *client = context;
    CURLMsg *message;
    int left;

    while (client->unread.first) {
        struct http_call *call = LIST_FIRST_ITEM(&client->unread, struct http_call, link);

        list_remove(&client->unread, &call->link);
        call->on_data(call->context, &call->body);
    }
    while ((message = curl_multi_info_read(transfers_multi(client->transfers), &left))) {
        char *call;

        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &call);

        millis began = ((struct http_call *)call)->began;

        if (call_finish((struct http_call *)call, message->data.result))
            end_silent_streams(client, began);
    }
}

static const char *choose_proxy(const struct http_settings *settings, struct arena *arena)
{
    const char *proxy =
        settings->proxy ? settings->proxy : url_environment_proxy(&settings->server);

    /* Go's clients, for which these settings are written, let a SOCKS proxy resolve names. */
    if (proxy && string_starts_with(proxy, "socks5://"))
        return arena_format(arena, "socks5h%s", strchr(proxy, ':'));
    return arena_copy(arena, proxy ? proxy : "");
}

struct http_client *http_client_create(struct loop *loop, const struct http_settings *settings)
{
    struct http_client *client = xcalloc(1, sizeof(*client));
    const struct url *server = &settings->server;
    struct arena *arena = &client->arena;
    const char *host = server->host;

    client->loop = loop;
    client->settings = settings;
    client->transfers = transfers_create(loop, deliver, client);
    client->proxy = choose_proxy(settings, arena);
    if (server->secure && settings->server_name) {
        /* libcurl verifies the URL's host, so the name goes there and the connection elsewhere. */
        host = strchr(settings->server_name, ':')
                   ? arena_format(arena, "[%s]", settings->server_name)
                   : settings->server_name;
        client->connect_to =
            curl_slist_append(NULL, arena_format(arena, "::%s:%s", server->host, server->port));
        client->host_header = arena_format(arena, "Host: %s:%s", server->host, server->port);
    }
    client->base_url = arena_format(arena, "%s://%s:%s%s", server->secure ? "https" : "http", host,
                                    server->port, server->prefix);
    return client;
}

void http_client_destroy(struct http_client *client)
{
    if (!client)
        return;
    LIST_EACH (call, &client->idle, struct http_call, link) {
        curl_easy_cleanup(call->easy);
        text_free(&call->body);
        free(call);
    }
    transfers_destroy(client->transfers);
    curl_slist_free_all(client->connect_to);
    http_client_set_certificate(client, NULL, NULL);
    text_free(&client->url);
    arena_free(&client->arena);
    free(client);
}

void http_client_set_certificate(struct http_client *client, const char *certificate,
                                 const char *key)
{
    free(client->certificate);
    free(client->key);
    client->certificate = certificate ? xstrdup(certificate) : NULL;
    client->key = key ? xstrdup(key) : NULL;
}

/* In seconds; 0 for no limit. */
static long oldest_trusted_connection(const struct http_client *client, millis now)
{
    return client->last_timeout ? (long)MAX((now - client->last_timeout) / SECONDS(1), 1) : 0;
}

static void set_request(struct http_call *call, const struct http_request *request)
{
    struct http_client *client = call->client;

    text_truncate(&client->url, 0);
    text_append(&client->url, client->base_url);
    text_append(&client->url, request->path);
    curl_easy_setopt(call->easy, CURLOPT_URL, client->url.bytes);
    curl_easy_setopt(call->easy, CURLOPT_POSTFIELDSIZE,
                     request->body_length ? (long)request->body_length : -1L);
    if (request->body)
        curl_easy_setopt(call->easy, CURLOPT_COPYPOSTFIELDS, request->body);
    else
        curl_easy_setopt(call->easy, CURLOPT_HTTPGET, 1L);
    curl_easy_setopt(call->easy, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(call->easy, CURLOPT_TIMEOUT_MS, (long)request->timeout);
    curl_easy_setopt(call->easy, CURLOPT_FRESH_CONNECT, (long)request->new_connection);
    curl_easy_setopt(call->easy, CURLOPT_MAXLIFETIME_CONN,
                     oldest_trusted_connection(client, call->began));

    for (const char *const *header = request->headers; header && *header; header++)
        call->headers = curl_slist_append(call->headers, *header);
    if (client->host_header)
        call->headers = curl_slist_append(call->headers, client->host_header);
    curl_easy_setopt(call->easy, CURLOPT_HTTPHEADER, call->headers);
    set_pem(call->easy, CURLOPT_SSLCERT_BLOB, client->certificate);
    set_pem(call->easy, CURLOPT_SSLKEY_BLOB, client->key);
}

struct http_call *http_send(struct http_client *client, const struct http_request *request)
{
    struct http_call *call = link_owner(client->idle.last, offsetof(struct http_call, link));

    if (call)
        list_remove(&client->idle, &call->link);
    else
        call = call_create(client);
    call->on_data = request->on_data;
    call->on_done = request->on_done;
    call->context = request->context;
    call->max_answer = request->max_answer ? request->max_answer : MAX_BODY_BYTES;
    call->send_by = request->send_by;
    call->failure[0] = '\0';
    call->began = call->last_heard = loop_now(client->loop);
    if (call->on_data)
        list_append(&client->streams, &call->as_stream);
    set_request(call, request);
    curl_multi_add_handle(transfers_multi(client->transfers), call->easy);
    return call;
}

void http_cancel(struct http_call *call)
{
    call_detach(call);
    call_recycle(call);
}
