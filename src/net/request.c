#include "net/request.h"

#include <event2/buffer.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <strings.h>

static const char *find_field(const struct http_fields *fields, const char *name,
                              int (*compare)(const char *, const char *))
{
    VECTOR_EACH (field, fields) {
        if (compare(field->name, name) == 0)
            return field->value;
    }
    return NULL;
}

const char *request_query(const struct request *request, const char *name)
{
    return find_field(&request->query, name, strcmp);
}

const char *request_header(const struct request *request, const char *name)
{
    return find_field(&request->headers, name, strcasecmp);
}

const char *request_parameter(const struct request *request, const char *name)
{
    return find_field(&request->parameters, name, strcmp);
}

static const char *decode(struct arena *arena, const char *encoded, bool plus_is_space)
{
    char *decoded = evhttp_uridecode(encoded, plus_is_space, NULL);
    const char *copy = arena_copy(arena, decoded);

    free(decoded);
    return copy;
}

static size_t count_parts(const char *string, char separator)
{
    size_t count = 1;

    for (; *string; string++)
        count += *string == separator;
    return count;
}

static void read_path(const char *path, struct arena *arena, struct request *out)
{
    char *rest = arena_copy(arena, path + (*path == '/'));

    out->path = decode(arena, path, false);
    out->segments.items = arena_alloc(arena, count_parts(rest, '/'), sizeof(const char *));
    while (rest)
        out->segments.items[out->segments.count++] = decode(arena, strsep(&rest, "/"), false);
}

/* libevent's own reader refuses a name with no value, such as ?subtree. */
static void read_query(const char *query, struct arena *arena, struct http_fields *out)
{
    char *rest = arena_copy(arena, query);

    out->items = arena_alloc(arena, count_parts(rest, '&'), sizeof(struct http_field));
    while (rest) {
        char *value = strsep(&rest, "&");
        const char *name = strsep(&value, "=");

        out->items[out->count++] = (struct http_field){
            decode(arena, name, true),
            value ? decode(arena, value, true) : "",
        };
    }
}

static void read_headers(const struct evkeyvalq *headers, struct arena *arena,
                         struct http_fields *out)
{
    size_t count = 0;

    for (const struct evkeyval *header = headers->tqh_first; header; header = header->next.tqe_next)
        count++;
    out->items = arena_alloc(arena, count, sizeof(struct http_field));
    for (const struct evkeyval *header = headers->tqh_first; header; header = header->next.tqe_next)
        out->items[out->count++] =
            (struct http_field){arena_copy(arena, header->key), arena_copy(arena, header->value)};
}

bool request_read(struct evhttp_request *source, struct arena *arena, struct request *out)
{
    const struct evhttp_uri *uri = evhttp_request_get_evhttp_uri(source);
    const char *path = evhttp_uri_get_path(uri);
    const char *query = evhttp_uri_get_query(uri);
    struct evbuffer *input = evhttp_request_get_input_buffer(source);
    size_t length = evbuffer_get_length(input);
    char *body = arena_alloc(arena, length + 1, sizeof(char));

    evbuffer_remove(input, body, length);
    *out = (struct request){
        .method = evhttp_request_get_command(source) == EVHTTP_REQ_POST ? "POST" : "GET",
        .body = body,
        .body_length = length,
    };
    read_path(path ? path : "", arena, out);
    if (query)
        read_query(query, arena, &out->query);
    read_headers(evhttp_request_get_input_headers(source), arena, &out->headers);
    return !strstr(evhttp_request_get_uri(source), "%00");
}
