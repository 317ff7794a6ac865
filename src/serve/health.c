#include "serve/health.h"

#include "base/log.h"

enum {
    REST_FACTOR = 50,
    LONGEST_WAIT = 250, /* ms; well within a probe's second */
};

struct health_request {
    const struct website *site;
    struct http_reply *reply;
    health_writer write;
};

static void audit_if_rested(const struct website *site)
{
    struct last_audit *last = site->last_audit;
    millis start = loop_now(site->loop);

    if (!site->engine || start < last->rest_ends)
        return;
    last->failed = !engine_audit(site->engine, &last->fault);

    millis end = loop_now(site->loop);

    last->rest_ends = end + REST_FACTOR * (end - start);
    if (last->failed)
        log_error("the audit failed: %s", last->fault.message);
}

static void answer(void *context)
{
    const struct health_request *pending = context;
    const struct last_audit *last = pending->site->last_audit;

    audit_if_rested(pending->site);
    pending->write(pending->reply, last->failed ? last->fault.message : NULL);
    reply_resume(pending->reply);
}

void health_answer(const struct website *site, struct http_reply *reply, health_writer write)
{
    struct health_request *pending = arena_new(&reply->arena, struct health_request);
    millis rest = site->last_audit->rest_ends - loop_now(site->loop);

    *pending = (struct health_request){site, reply, write};
    reply_defer(reply);
    /* The timers' clock is coarser than ours. */
    timer_start(reply_timer(reply, answer, pending),
                rest > 0 && rest <= LONGEST_WAIT ? rest + 10 : 0);
}

static void write_health(struct http_reply *reply, const char *fault)
{
    if (!fault) {
        text_append(&reply->body, "ok\n");
        return;
    }
    reply->status = 500;
    text_format(&reply->body, "the audit failed: %s\n", fault);
}

static void serve_health(const struct website *site, const struct request *request,
                         struct http_reply *reply)
{
    (void)request;
    health_answer(site, reply, write_health);
}

static void serve_readiness(const struct website *site, const struct request *request,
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
