/* metrics.h - the answer to /metrics. Its names and labels are a promise: add, but never rename. */
#pragma once

#include "serve/routes.h"

void serve_metrics(const struct website *site, const struct request *request,
                   struct http_reply *reply);

/* The part that tells of nodes, pods and queues. */
void metrics_write_cluster(const struct engine *engine, millis now, struct text *out);
