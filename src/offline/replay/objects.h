/* objects.h - a trace's rows as the engine's objects, which the caller owns.
 *
 * Each GPU is a device, named by its number on the node. So that queues and scores see fractions
 * too, GPUs are also the resource nvidia.com/gpu, which a replay counts in thousandths.
 */
#pragma once

#include "model/pod.h"
#include "model/policy.h"
#include "offline/replay/trace.h"

#define GPU_RESOURCE "nvidia.com/gpu"
#define MODEL_LABEL "nvidia.com/gpu.product"

struct node *node_from_trace(const struct trace_node *row);
/* A waiting pod. The mark is that of its gang's start, and may be NULL. */
struct pod *pod_from_trace(const struct trace_pod *row, const char *uid,
                           const struct start_mark *mark);
/* Restates a policy's amounts of whole GPUs in thousandths. */
void policy_count_gpu_thousandths(struct policy *policy);
