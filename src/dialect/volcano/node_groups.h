/* node_groups.h - a Queue's affinity for groups of nodes, as node affinity. */
#pragma once

#include "dialect/kubernetes/decoder.h"

/* Sets the required and preferred nodes. The value may be NULL. */
void volcano_read_node_groups(struct decoder *decoder, struct arena *arena,
                              const struct value *affinity, struct queue_settings *settings);
/* Where a queue with no affinity may run: on nodes in no group or, if strict, on none. */
struct node_selector volcano_nodes_without_affinity(struct arena *arena, bool strict);
