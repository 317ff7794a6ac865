/* reconfigure.h - puts a new policy, or changed queues, into effect.
 * Every unit stops waiting, the queues and jobs are worked out again, and all wait afresh. What
 * pods have been told is remembered, so a change that alters nothing writes nothing. */
#pragma once

#include "engine/state.h"

/* For a change of queue objects or namespaces, which only marks `queues_stale`. */
void reconfigure_if_stale(struct engine *engine);
/* The profile's pipeline with the queue's node affinity added, if it has any. */
const struct pipeline *pipeline_in_queue(struct engine *engine, const struct pipeline *pipeline,
                                         const struct queue *queue);
/* Frees what the present policy's pipelines and rules use. */
void forget_derived(struct engine *engine);
