#include "serve/routes.h"

#include "codec/json_writer.h"
#include "serve/access.h"
#include "serve/api/api.h"
#include "serve/events.h"
#include "serve/explain.h"
#include "serve/health.h"
#include "serve/metrics.h"
#include "serve/page.h"
#include "serve/ws/routes.h"

static const struct route metrics_routes[] = {{"/metrics", serve_metrics, .open = true}, {0}};

static const struct route *const tables[] = {
    health_routes, event_routes, ws_routes, metrics_routes, api_routes, explain_routes, page_routes,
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

/* A request on its way to its route, which is NULL if there is none. */
struct visit {
    const struct website *site;
    const struct route *route;
    const struct request *request;
    struct http_reply *reply;
};

static void refuse(const struct visit *visit, int status, const char *message)
{
    if (status == 401)
        reply_header(visit->reply, "WWW-Authenticate", "Bearer realm=\"berth\"");
    if (status == 429 || status == 503)
        reply_header(visit->reply, "Retry-After", "1");
    if (string_starts_with(visit->request->path, "/ws/"))
        ws_error(visit->reply, status, message);
    else
        reply_error(visit->reply, status, "%s", message);
}

static void dispatch(void *context)
{
    const struct visit *visit = context;
    const struct route *route = visit->route;
    const char *path = visit->request->path;
    const char *method = route && route->method ? route->method : "GET";
    struct arena *arena = &visit->reply->arena;

    if (!route) {
        refuse(visit, 404, arena_format(arena, "there is nothing at %s", path));
    } else if (!string_equal(visit->request->method, method)) {
        reply_header(visit->reply, "Allow", method);
        refuse(visit, 405, arena_format(arena, "%s takes only %s", path, method));
    } else if (!route->open && !visit->site->engine) {
        refuse(visit, 503, "berth has yet to read its configuration");
    } else {
        route->serve(visit->site, visit->request, visit->reply);
    }
}

static void on_verdict(void *context, const struct access_verdict *verdict)
{
    struct visit *visit = context;

    if (verdict->status == 200) {
        reply_resume_with(visit->reply, dispatch, visit);
    } else {
        refuse(visit, verdict->status, verdict->message);
        reply_resume(visit->reply);
    }
}

void routes_handle(void *context, struct request *request, struct http_reply *reply)
{
    const struct website *site = context;
    const char *host = request_header(request, "Host");
    struct visit *visit = arena_new(&reply->arena, struct visit);

    *visit = (struct visit){site, find_route(request, &reply->arena), request, reply};
    if (host && site->own_host && !access_host_is_safe(host, site->own_host)) {
        refuse(visit, 403, "on loopback, the Host header must be localhost or an address");
    } else if (!site->access || (visit->route && visit->route->open)) {
        dispatch(visit);
    } else {
        reply_defer(reply);
        access_check(site->access, request, reply, on_verdict, visit);
    }
}
