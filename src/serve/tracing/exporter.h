/* exporter.h - sends spans to a collector in batches, one request at a time, from the loop.
 * It holds at most the settings' queue_spans, the batch in flight included, and drops the rest. */
#pragma once

#include "serve/tracing/settings.h"

struct exporter;

struct span_counts {
    uint64_t exported;
    uint64_t dropped;
    size_t queued;
};

/* Borrows the settings. */
struct exporter *exporter_create(struct loop *loop, const struct trace_settings *settings);
/* Drops what is left. Accepts NULL. */
void exporter_destroy(struct exporter *exporter);

/* Copies the span. Nothing is sent during the call. */
void exporter_add(struct exporter *exporter, const struct span *span);
/* Sends what it holds, and calls back from the loop once that is done, has failed, or has taken
 * two seconds. Only the first call counts. */
void exporter_flush(struct exporter *exporter, loop_callback on_flushed, void *context);
struct span_counts exporter_counts(const struct exporter *exporter);
