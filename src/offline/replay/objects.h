/* objects.h - a trace's rows as the engine's objects, which the caller owns.
 *
 * Each GPU is a device, named by its number on the node. GPUs are also a resource: see
 * thousandths.h.
 */
#pragma once

#include "model/pod.h"
#include "offline/replay/trace.h"

#define MODEL_LABEL "nvidia.com/gpu.product"

struct node *node_from_trace(const struct trace_node *row);
/* A waiting pod. The mark is that of its gang's start, and may be NULL. */
struct pod *pod_from_trace(const struct trace_pod *row, const char *uid,
                           const struct start_mark *mark);
/* A queue with no limits and a weight of 1. */
struct queue_object *queue_from_trace(atom name);
