/* routes.h - what `berth run` answers over HTTP. */
#pragma once

#include "engine/engine.h"
#include "net/server.h"

/* All borrowed. */
struct site {
    const struct engine *engine;     /* NULL until the configuration has been read */
    const struct run_status *status; /* likewise */
    const struct reload_counts *reloads;
    bool (*is_ready)(void *context);
    void *context;
};

/* An http_handler whose context is a struct site. */
void routes_handle(void *context, const char *path, struct http_reply *reply);
