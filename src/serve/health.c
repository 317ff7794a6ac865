#include "serve/health.h"

#include "base/log.h"

static void serve_health(const struct site *site, const struct request *request,
                         struct http_reply *reply)
{
    struct error fault;

    (void)request;
    if (!site->engine || engine_audit(site->engine, &fault)) {
        text_append(&reply->body, "ok\n");
        return;
    }
    log_error("the audit failed: %s", fault.message);
    reply->status = 500;
    text_format(&reply->body, "the audit failed: %s\n", fault.message);
}

static void serve_readiness(const struct site *site, const struct request *request,
                            struct http_reply *reply)
{
    bool ready = site->is_ready(site->context);

    (void)request;
    reply->status = ready ? 200 : 503;
    text_append(&reply->body, ready ? "ok\n" : "not ready\n");
}

const struct route health_routes[] = {
    {"/healthz", serve_health, .open = true},
    {"/readyz", serve_readiness, .open = true},
    {0},
};
