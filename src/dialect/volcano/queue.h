/* queue.h - Volcano's Queue: its decoder, for the table in kinds.h, and what a scheduler writes. */
#pragma once

#include "dialect/kinds.h"
#include "model/queue.h"

#define VOLCANO_SCHEDULER_NAME "volcano"
#define VOLCANO_DEFAULT_QUEUE "default"
#define VOLCANO_QUEUES_PATH "/apis/scheduling.volcano.sh/v1beta1/queues"

/* A fault in a queue from the API server becomes its `warning`. So does, in any queue, a
 * contradiction that only Volcano's webhook would refuse. */
struct object *volcano_queue_decode(const struct value *value, const struct decode_options *options,
                                    struct error *error);
/* Appends a JSON merge patch, guarded by UID, of status.allocated; false if the queue shows that
 * usage already. */
bool volcano_queue_write_status(struct text *out, const struct queue_object *queue,
                                const struct resources *usage);
/* Appends a new Queue with no limits, as JSON. */
void volcano_queue_write_new(struct text *out, const char *name);
