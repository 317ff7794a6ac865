/* thousandths.h - users speak of whole GPUs, but a replay's engine counts thousandths of one, so
 * that queues and scores see the fractions that pods take. */
#pragma once

#include "model/policy.h"

#define GPU_RESOURCE "nvidia.com/gpu"

/* Restates a policy's amounts of GPUs in thousandths. */
void policy_count_gpu_thousandths(struct policy *policy);
/* Whether that rounds some headroom, which for a thousandth must be whole millicores. */
bool policy_headroom_gets_rounded(const struct policy *policy);
/* Appends one of the engine's causes for waiting, with its amounts of GPUs as whole ones. */
void append_in_whole_gpus(struct text *out, const char *message);
