/* routes.h - what `berth run` answers over HTTP. Each family of routes has a table of its own,
 * which routes.c lists. */
#pragma once

#include "engine/engine.h"
#include "net/server.h"

/* Kept by serve/health.c. It starts zeroed. */
struct last_audit {
    millis rest_ends;
    bool failed;
    struct error fault;
};

/* All borrowed. */
struct website {
    struct loop *loop;
    struct engine *engine;           /* NULL until the configuration has been read */
    const struct run_status *status; /* likewise */
    const struct activity *activity; /* likewise */
    const struct writer *writer;     /* likewise */
    const char *instance;            /* likewise */
    const struct tracer *tracer;     /* NULL unless traces are on */
    millis started_at;
    const struct reload_counts *reloads;
    struct history *history;
    struct last_audit *last_audit;
    struct access *access; /* NULL if no token is needed */
    const char *own_host;  /* if set, a request must pass access_host_is_safe */
    bool (*is_ready)(void *context);
    void *context;
};

/* A table ends with a zeroed route. The first that matches is taken. */
struct route {
    /* In "/nodes/{name}", request_parameter gives "name". Such a part is never empty. */
    const char *path;
    void (*serve)(const struct website *site, const struct request *request,
                  struct http_reply *reply);
    const char *method; /* NULL for GET */
    bool open;          /* it needs no token, and is served even while the site has no engine */
};

/* An http_handler whose context is a struct website. */
void routes_handle(void *context, struct request *request, struct http_reply *reply);

/* Replaces the reply with {"error": "sentence"}. */
void reply_error(struct http_reply *reply, int status, const char *format, ...) PRINTF_LIKE(3);
