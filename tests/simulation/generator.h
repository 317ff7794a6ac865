/* generator.h - draws the things that a history is made of. Clusters are small and full, so that
 * few pods are enough to contend for them. */
#pragma once

#include "history.h"

/* The climate, the configuration, and the first objects. */
void generate_beginning(struct history *history);
void generate_configuration(struct history *history);
struct node_state generate_node(struct history *history);
struct queue_facts generate_queue(struct history *history);
/* Draws a workload and starts its controller, unless there are too many. */
void generate_workload(struct history *history);
