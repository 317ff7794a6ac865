/* tracer.h - a trace for each unit, made from what the driver shows its witness.
 *
 * A pod has a journey from the first effect that concerns it. It joins a trace when its bind is
 * sent, or when it ends without one. Members of a gang that do so by the end of one step share the
 * trace, whose root span ends with the last of them.
 *
 * Invariant: a journey's pod is one that the engine has yet to see bound, or whose bind is in
 * flight.
 */
#pragma once

#include "engine/engine.h"
#include "model/witness.h"
#include "serve/tracing/exporter.h"

struct tracer;

/* NULL unless the environment asks for traces. Borrows the engine. */
struct tracer *tracer_create(struct loop *loop, const struct engine *engine);
/* Accepts NULL. */
void tracer_destroy(struct tracer *tracer);

/* Valid as long as the tracer; NULL for NULL. */
const struct witness *tracer_witness(const struct tracer *tracer);
/* Ends the traces of binds in flight, and then is as exporter_flush. */
void tracer_stop(struct tracer *tracer, loop_callback on_stopped, void *context);
/* Zeros for NULL. */
struct span_counts tracer_counts(const struct tracer *tracer);
