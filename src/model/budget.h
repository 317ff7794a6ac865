/* budget.h - a PodDisruptionBudget. Ownership is as in object.h. */
#pragma once

#include "model/object.h"
#include "model/selector.h"

struct budget {
    struct object object;
    struct selector selector;
    int32_t allowed;        /* disruptions */
    struct atoms disrupted; /* the names of pods that are already counted against it */
};
