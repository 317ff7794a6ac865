#include "serve/routes.h"

#include "codec/json_writer.h"
#include "serve/explain.h"
#include "serve/health.h"
#include "serve/metrics.h"
#include "serve/page.h"

static void route_metrics(const struct site *site, const struct request *request,
                          struct http_reply *reply)
{
    (void)request;
    serve_metrics(site, reply);
}

static const struct route metrics_routes[] = {{"/metrics", route_metrics, .open = true}, {0}};

static const struct route *const tables[] = {
    health_routes,
    metrics_routes,
    explain_routes,
    page_routes,
};

void reply_error(struct http_reply *reply, int status, const char *format, ...)
{
    struct json_writer json = {.out = &reply->body};
    struct text message = {0};
    va_list arguments;

    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);
    reply->status = status;
    reply->content_type = "application/json";
    text_truncate(&reply->body, 0);
    json_begin_object(&json, NULL);
    json_string(&json, "error", text_string(&message));
    json_end_object(&json);
    text_append_char(&reply->body, '\n');
    text_free(&message);
}

/* Fills in the request's parameters, which have room for one in each segment. */
static bool match_path(const char *pattern, struct request *request, struct arena *arena)
{
    struct http_fields *parameters = &request->parameters;

    parameters->count = 0;
    VECTOR_EACH (segment, &request->segments) {
        if (*pattern++ != '/')
            return false;

        size_t length = strcspn(pattern, "/");

        if (*pattern == '{' && **segment)
            parameters->items[parameters->count++] = (struct http_field){
                arena_format(arena, "%.*s", (int)length - 2, pattern + 1), *segment};
        else if (strlen(*segment) != length || memcmp(*segment, pattern, length) != 0)
            return false;
        pattern += length;
    }
    return !*pattern;
}

static const struct route *find_route(struct request *request, struct arena *arena)
{
    request->parameters.items =
        arena_alloc(arena, request->segments.count, sizeof(struct http_field));
    for (size_t i = 0; i < ARRAY_LEN(tables); i++) {
        for (const struct route *route = tables[i]; route->path; route++) {
            if (match_path(route->path, request, arena))
                return route;
        }
    }
    return NULL;
}

void routes_handle(void *context, struct request *request, struct http_reply *reply)
{
    const struct site *site = context;
    const struct route *route = find_route(request, &reply->arena);
    const char *method = route && route->method ? route->method : "GET";

    if (!route) {
        reply_error(reply, 404, "there is nothing at %s", request->path);
    } else if (!string_equal(request->method, method)) {
        reply_header(reply, "Allow", method);
        reply_error(reply, 405, "%s takes only %s", request->path, method);
    } else if (!route->open && !site->engine) {
        reply_error(reply, 503, "berth has yet to read its configuration");
    } else {
        route->serve(site, request, reply);
    }
}
