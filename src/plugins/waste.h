/* waste.h - how much of a node's free GPU capacity the usual pods could not use.
 * docs/gpus.md explains the measure. It is a function of its arguments alone. */
#pragma once

#include "plugins/demand.h"

/* What a node has free. All bytes up to the last remnant are significant, so it can be hashed. */
struct vacancy {
    double cpu;
    double memory;
    double idle_gpus;
    uint64_t reaches; /* a bit for each of the lesson's that includes the node */
    size_t remnant_count;
    uint16_t remnants[MOST_DEVICES]; /* of the part-used devices, in thousandths, rising */
};

/* Both are in thousandths of a GPU. */
double vacancy_free_gpus(const struct vacancy *vacancy);
double vacancy_waste(const struct vacancy *vacancy, const struct lesson *lesson);
