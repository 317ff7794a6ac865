#include "kube/client.h"

#include <assert.h>

#include "base/list.h"
#include "codec/json.h"
#include "kube/credentials.h"

struct kube_client {
    struct loop *loop;
    const struct kube_config *config;
    struct http_client *http;
    struct credentials *credentials;
    struct list waiting; /* for a plugin */
    VECTOR(const char *) headers;
};

struct kube_call {
    struct kube_client *client;
    struct http_request request; /* its path and body are in `copies` while it waits */
    struct arena copies;
    struct link link;
    struct http_call *http; /* NULL while it waits */
    uint64_t generation;
};

static void call_free(struct kube_call *call)
{
    arena_free(&call->copies);
    free(call);
}

static void on_data(void *context, struct text *body)
{
    struct kube_call *call = context;

    call->request.on_data(call->request.context, body);
}

static void on_done(void *context, const struct http_response *response)
{
    struct kube_call *call = context;

    if (response->status == 401)
        credentials_refused(call->client->credentials, call->generation);
    call->request.on_done(call->request.context, response);
    call_free(call);
}

static void transmit(struct kube_call *call)
{
    struct kube_client *client = call->client;
    const char *authorization = credentials_header(client->credentials);
    struct http_request request = call->request;

    client->headers.count = 0;
    vector_push(&client->headers, "Accept: application/json");
    if (authorization)
        vector_push(&client->headers, authorization);
    VECTOR_EACH (header, &client->config->user.impersonation)
        vector_push(&client->headers, *header);
    for (const char *const *header = request.headers; header && *header; header++)
        vector_push(&client->headers, *header);
    vector_push(&client->headers, NULL);

    request.headers = client->headers.items;
    request.on_data = request.on_data ? on_data : NULL;
    request.on_done = on_done;
    request.context = call;
    call->generation = credentials_generation(client->credentials);
    call->http = http_send(client->http, &request);
}

static void on_credentials_fetched(void *context, const char *failure)
{
    struct kube_client *client = context;
    struct text no_body = {0};

    /* Calls that the callbacks add wait for the plugin's next run. */
    for (size_t left = client->waiting.count; left && client->waiting.first; left--) {
        struct kube_call *call = LIST_FIRST_ITEM(&client->waiting, struct kube_call, link);

        assert(!call->link.previous);
        list_remove(&client->waiting, &call->link);
        if (failure)
            on_done(call, &(struct http_response){.failure = failure, .body = &no_body});
        else
            transmit(call);
    }
}

struct kube_client *kube_client_create(struct loop *loop, const struct kube_config *config,
                                       struct error *error)
{
    struct kube_client *client = xcalloc(1, sizeof(*client));

    client->loop = loop;
    client->config = config;
    client->http = http_client_create(loop, &config->http);
    client->credentials = credentials_create(loop, &config->user, client->http,
                                             on_credentials_fetched, client, error);
    if (client->credentials)
        return client;
    kube_client_destroy(client);
    return NULL;
}

void kube_client_destroy(struct kube_client *client)
{
    if (!client)
        return;
    credentials_destroy(client->credentials);
    http_client_destroy(client->http);
    vector_free(&client->headers);
    free(client);
}

struct loop *kube_client_loop(const struct kube_client *client)
{
    return client->loop;
}

struct kube_call *kube_send(struct kube_client *client, const struct http_request *request)
{
    struct kube_call *call = xmalloc(sizeof(*call));

    *call = (struct kube_call){.client = client, .request = *request};
    if (credentials_ready(client->credentials)) {
        transmit(call);
    } else {
        call->request.path = arena_copy(&call->copies, request->path);
        call->request.body = arena_copy(&call->copies, request->body);
        list_append(&client->waiting, &call->link);
    }
    return call;
}

void kube_cancel(struct kube_call *call)
{
    if (!call)
        return;
    if (call->http)
        http_cancel(call->http);
    else
        list_remove(&call->client->waiting, &call->link);
    call_free(call);
}

bool kube_is_transient(const struct http_response *response)
{
    int status = response->status;

    return status == 0 || status == 401 || status == 408 || status == 429 || status >= 500;
}

bool kube_may_have_landed(const struct http_response *response)
{
    return response->sent && response->status != 401 && response->status != 429;
}

void kube_explain(const struct http_response *response, struct error *out)
{
    const char *body = text_string(response->body);
    struct arena scratch = {0};

    if (!response->status) {
        error_set(out, "%s", response->failure);
        return;
    }

    const char *words =
        value_text_at(json_parse(&scratch, body, response->body->length, out), "message");

    if (!words)
        error_set(out, "HTTP %d: %.*s", response->status, (int)MIN(strcspn(body, "\r\n"), 200),
                  body);
    else if (response->status == 401)
        error_set(out, "the API server did not accept the credentials: %s", words);
    else if (response->status == 403 && strstr(words, "\" cannot "))
        error_set(out, "missing permission: %s", words);
    else
        error_set(out, "%s", words);
    arena_free(&scratch);
}
