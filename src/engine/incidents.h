/* incidents.h - things worth an event, kept until the next step hands them to the driver.
 * They may happen while an event is applied, to a pod that is then gone, so they are copies. */
#pragma once

#include "engine/state.h"

/* The node may be NO_NODE. */
void incident_record(struct engine *engine, enum incident_kind kind, const struct task *task,
                     int node, const char *format, ...) PRINTF_LIKE(5);
/* One for each seat whose pod exists. `why` is for INCIDENT_UNRESERVED. */
void incidents_of_reservation(struct engine *engine, const struct unit_hold *hold,
                              enum incident_kind kind, const char *why);
/* Records it if the task has just been placed on a node that some unit has reserved. */
void incident_if_on_reserved_node(struct engine *engine, const struct task *task);
void incidents_emit(struct engine *engine, struct effects *out);
