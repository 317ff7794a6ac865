/* health.h - /healthz and /readyz, and the audit behind the first.
 *
 * The audit looks at every pod, so after each one it rests for many times as long as that took. A
 * request waits for a short rest to end; during a long one it gets the last result.
 */
#pragma once

#include "serve/routes.h"

extern const struct route health_routes[];

/* The fault is NULL if the audit holds. */
typedef void (*health_writer)(struct http_reply *reply, const char *fault);

void health_answer(const struct website *site, struct http_reply *reply, health_writer write);
