/* thousandths.h - users speak of whole GPUs, but a replay's engine counts thousandths of one, so
 * that queues and scores see the fractions that pods take. */
#pragma once

#include "model/policy.h"

#define GPU_RESOURCE "nvidia.com/gpu"

/* Restates a policy's amounts of GPUs in thousandths. The engine's messages still tell whole ones.
 */
void policy_count_gpu_thousandths(struct policy *policy);
/* Whether that rounds some headroom, which for a thousandth must be whole millicores. */
bool policy_headroom_gets_rounded(const struct policy *policy);
