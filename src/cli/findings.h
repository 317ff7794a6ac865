/* findings.h - what `berth run --dry-run` prints: a line for each finding, and a sum at the end. */
#pragma once

#include "live/dry_run.h"

struct findings {
    bool json;
    uint64_t counts[FINDING_KIND_COUNT];
};

/* A dry run's `report`, whose context is a struct findings. */
void findings_print(void *context, const struct finding *finding);
void findings_log_sum(const struct findings *findings);
