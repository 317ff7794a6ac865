#include "serve/routes.h"

#include "base/log.h"
#include "serve/metrics.h"

static void serve_health(const struct site *site, struct http_reply *reply)
{
    struct error fault;

    if (!site->engine || engine_audit(site->engine, &fault)) {
        text_append(&reply->body, "ok\n");
        return;
    }
    log_error("the audit failed: %s", fault.message);
    reply->status = 500;
    text_format(&reply->body, "the audit failed: %s\n", fault.message);
}

static void serve_readiness(const struct site *site, struct http_reply *reply)
{
    bool ready = site->is_ready(site->context);

    reply->status = ready ? 200 : 503;
    text_append(&reply->body, ready ? "ok\n" : "not ready\n");
}

void routes_handle(void *context, const char *path, struct http_reply *reply)
{
    static const struct {
        const char *path;
        void (*serve)(const struct site *site, struct http_reply *reply);
    } routes[] = {
        {"/healthz", serve_health},
        {"/readyz", serve_readiness},
        {"/metrics", serve_metrics},
    };

    for (size_t i = 0; i < ARRAY_LEN(routes); i++) {
        if (string_equal(path, routes[i].path)) {
            routes[i].serve(context, reply);
            return;
        }
    }
    reply->status = 404;
    text_append(&reply->body, "not found\n");
}
