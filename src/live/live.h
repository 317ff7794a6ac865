/* live.h - the driver for a cluster: watches become the engine's events, and its effects writes.
 * It borrows the client and the engine, and does its work from the client's loop. */
#pragma once

#include "engine/engine.h"
#include "kube/writer.h"

struct live;

/* Starts listing at once. */
struct live *live_start(struct kube_client *client, struct engine *engine, size_t max_in_flight);
/* Stops deciding, and calls back once what was decided is written, or after a few seconds. */
void live_stop(struct live *live, loop_callback on_stopped, void *context);
/* Accepts NULL. */
void live_destroy(struct live *live);

/* True from when every first list is in until it is told to stop. */
bool live_is_ready(const struct live *live);
const struct writer *live_writer(const struct live *live);
