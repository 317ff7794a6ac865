/* queues.h - what a scheduler owes to Queue objects: their status, the two that must always exist,
 * and a warning about each that is flawed. A zeroed record has seen none. */
#pragma once

#include "live/outlet.h"

struct queue_record {
    bool has_root;
    bool has_default;
    struct map warned;  /* by "UID: warning" */
    struct arena arena; /* holds those keys */
};

void queue_record_see(struct queue_record *record, const struct queue_object *queue);
/* Creates whichever of "root" and "default" the list lacked. */
void queue_record_complete(const struct queue_record *record, struct outlet *outlet);
/* Leaves it zeroed, as for a new list. */
void queue_record_free(struct queue_record *record);
