/* metrics.h - the answer to /metrics. Its names and labels are a promise: add, but never rename. */
#pragma once

#include "serve/routes.h"

void serve_metrics(const struct site *site, struct http_reply *reply);
