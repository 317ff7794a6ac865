/* queues.h - what a scheduler owes to Queue objects: their status, and the two that must always
 * exist. A zeroed record has seen none. */
#pragma once

#include "live/outlet.h"

struct queue_record {
    bool has_root;
    bool has_default;
};

void queue_record_see(struct queue_record *record, const struct queue_object *queue);
/* Creates whichever of "root" and "default" the list lacked. */
void queue_record_complete(const struct queue_record *record, struct outlet *outlet);
