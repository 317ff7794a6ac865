/* ceiling.c - the most that any scheduler could get from an API server.
 *
 * It lists and watches the default namespace, and binds each pod to the next of node-0, node-1...
 * It decides nothing, writes no event, and reads only the three fields that it needs. It runs
 * until it is killed, and exits at the first failure.
 */
#include <curl/curl.h>
#include <stdio.h>

#include "base/map.h"
#include "codec/json.h"

enum {
    BINDS_IN_FLIGHT = 64
};

struct pending {
    char *name;
    char *uid;
};

struct client {
    const char *server;
    const char *authority;
    long node_count;
    struct curl_slist *headers;
    CURLM *transfers;

    CURL *watch;
    struct text partial_line;
    long long resource_version; /* 0 if the pods must be listed */

    VECTOR(struct pending) pods;
    struct map known_uids;
    size_t binds_started;
    VECTOR(CURL *) idle;
};

static _Noreturn void fail(const char *what, const char *why)
{
    fprintf(stderr, "ceiling: %s: %s\n", what, why);
    exit(1);
}

/* The string after the first `prefix`. The server writes metadata first, and with no spaces. */
static char *copy_field(const char *line, const char *prefix)
{
    const char *start = strstr(line, prefix);

    if (!start)
        fail("unexpected watch event", line);
    start += strlen(prefix);
    return xstrndup(start, strcspn(start, "\""));
}

/* Takes both strings. A later list shows the same pods again. */
static void add_pod(struct client *client, char *name, char *uid)
{
    if (map_get_string(&client->known_uids, uid)) {
        free(name);
        free(uid);
        return;
    }
    map_put_string(&client->known_uids, uid, uid);
    vector_push(&client->pods, (struct pending){name, uid});
}

static void read_event(struct client *client, const char *line)
{
    if (string_starts_with(line, "{\"type\":\"ERROR\"")) {
        if (!strstr(line, "\"code\":410"))
            fail("the watch failed", line);
        client->resource_version = 0; /* the server now ends the watch */
        return;
    }

    char *version = copy_field(line, "\"resourceVersion\":\"");

    client->resource_version = strtoll(version, NULL, 10);
    free(version);
    if (string_starts_with(line, "{\"type\":\"ADDED\""))
        add_pod(client, copy_field(line, "\"name\":\""), copy_field(line, "\"uid\":\""));
}

static size_t keep(char *bytes, size_t size, size_t count, void *text)
{
    text_append_bytes(text, bytes, size * count);
    return size * count;
}

static size_t receive_events(char *bytes, size_t size, size_t count, void *context)
{
    struct client *client = context;
    const char *end = bytes + size * count;
    char *newline;

    while ((newline = memchr(bytes, '\n', (size_t)(end - bytes)))) {
        text_append_bytes(&client->partial_line, bytes, (size_t)(newline - bytes));
        read_event(client, text_string(&client->partial_line));
        text_truncate(&client->partial_line, 0);
        bytes = newline + 1;
    }
    text_append_bytes(&client->partial_line, bytes, (size_t)(end - bytes));
    return size * count;
}

static size_t discard(char *bytes, size_t size, size_t count, void *context)
{
    (void)bytes;
    (void)context;
    return size * count;
}

static CURL *create_transfer(struct client *client, curl_write_callback receive)
{
    CURL *transfer = curl_easy_init();

    curl_easy_setopt(transfer, CURLOPT_CAINFO, client->authority);
    curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, client->headers);
    curl_easy_setopt(transfer, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(transfer, CURLOPT_PROXY, "");
    curl_easy_setopt(transfer, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(transfer, CURLOPT_WRITEDATA, client);
    return transfer;
}

/* Replaces the token of the page with that of the next, which is empty after the last. */
static void list_page(struct client *client, CURL *transfer, struct text *token)
{
    struct text url = {0};
    struct text body = {0};
    struct arena arena = {0};
    struct error error;

    text_format(&url, "%s/api/v1/namespaces/default/pods?limit=500&continue=%s", client->server,
                text_string(token));
    curl_easy_setopt(transfer, CURLOPT_URL, text_string(&url));
    curl_easy_setopt(transfer, CURLOPT_WRITEDATA, &body);

    CURLcode result = curl_easy_perform(transfer);

    if (result != CURLE_OK)
        fail("list", curl_easy_strerror(result));

    const struct value *page = json_parse(&arena, text_string(&body), body.length, &error);
    const char *version = value_text_at(page, "metadata.resourceVersion");
    const char *next = value_text_at(page, "metadata.continue");

    if (!version)
        fail("list", "the answer is not a whole list");
    VALUE_EACH (pod, value_get(page, "items"))
        add_pod(client, xstrdup(value_text_at(pod, "metadata.name")),
                xstrdup(value_text_at(pod, "metadata.uid")));
    client->resource_version = strtoll(version, NULL, 10);
    text_truncate(token, 0);
    text_append(token, next ? next : "");
    arena_free(&arena);
    text_free(&url);
    text_free(&body);
}

/* A watch's own first events come in no order, so one that is cut among them can't be resumed. */
static void list_pods(struct client *client)
{
    CURL *transfer = create_transfer(client, keep);
    struct text token = {0};

    do
        list_page(client, transfer, &token);
    while (token.length);
    text_free(&token);
    curl_easy_cleanup(transfer);
}

/* Also resumes a watch that the server ended for falling behind. */
static void start_watch(struct client *client)
{
    struct text url = {0};

    if (!client->resource_version)
        list_pods(client);
    text_format(&url, "%s/api/v1/namespaces/default/pods?watch=true&resourceVersion=%lld",
                client->server, client->resource_version);
    text_truncate(&client->partial_line, 0);
    curl_easy_setopt(client->watch, CURLOPT_URL, text_string(&url));
    curl_multi_add_handle(client->transfers, client->watch);
    text_free(&url);
}

static void start_bind(struct client *client)
{
    size_t index = client->binds_started++;
    const struct pending *pod = &client->pods.items[index];
    CURL *transfer = vector_pop(&client->idle);
    struct text url = {0};
    struct text body = {0};

    text_format(&url, "%s/api/v1/namespaces/default/pods/%s/binding", client->server, pod->name);
    text_format(&body,
                "{\"apiVersion\":\"v1\",\"kind\":\"Binding\","
                "\"metadata\":{\"name\":\"%s\",\"uid\":\"%s\"},"
                "\"target\":{\"kind\":\"Node\",\"name\":\"node-%zu\"}}",
                pod->name, pod->uid, index % (size_t)client->node_count);
    curl_easy_setopt(transfer, CURLOPT_URL, text_string(&url));
    curl_easy_setopt(transfer, CURLOPT_COPYPOSTFIELDS, text_string(&body));
    curl_multi_add_handle(client->transfers, transfer);
    text_free(&url);
    text_free(&body);
}

static void collect_finished(struct client *client)
{
    const CURLMsg *message;
    int left;

    while ((message = curl_multi_info_read(client->transfers, &left))) {
        CURL *transfer = message->easy_handle;
        bool is_watch = transfer == client->watch;

        if (message->data.result != CURLE_OK)
            fail(is_watch ? "watch" : "bind", curl_easy_strerror(message->data.result));
        curl_multi_remove_handle(client->transfers, transfer);
        if (is_watch)
            start_watch(client);
        else
            vector_push(&client->idle, transfer);
    }
}

static _Noreturn void run(struct client *client)
{
    int running;

    start_watch(client);
    for (;;) {
        curl_multi_perform(client->transfers, &running);
        collect_finished(client);
        while (client->idle.count && client->binds_started < client->pods.count)
            start_bind(client);
        curl_multi_poll(client->transfers, NULL, 0, 1000, NULL);
    }
}

int main(int argc, char **argv)
{
    struct client client = {.node_count = argc == 5 ? strtol(argv[4], NULL, 10) : 0};
    struct text authorization = {0};

    if (client.node_count <= 0)
        fail("usage", "ceiling SERVER CA_FILE TOKEN NODE_COUNT");
    client.server = argv[1];
    client.authority = argv[2];
    text_format(&authorization, "Authorization: Bearer %s", argv[3]);

    curl_global_init(CURL_GLOBAL_DEFAULT);
    client.headers = curl_slist_append(NULL, text_string(&authorization));
    client.headers = curl_slist_append(client.headers, "Content-Type: application/json");
    client.transfers = curl_multi_init();
    curl_multi_setopt(client.transfers, CURLMOPT_MAXCONNECTS, BINDS_IN_FLIGHT + 1L);
    client.watch = create_transfer(&client, receive_events);
    for (int i = 0; i < BINDS_IN_FLIGHT; i++)
        vector_push(&client.idle, create_transfer(&client, discard));
    run(&client);
}
