/* generate.h - seeded random nodes and pods that use every placement field.
 * Values come from small sets, so that constraints often meet. Strings live in the sim's arena. */
#pragma once

#include "base/random.h"
#include "support/sim.h"

#define PICK(random, choices) ((choices)[between(random, 0, ARRAY_LEN(choices) - 1)])

/* With `huge`, some nodes have more memory than the vector path can score exactly. */
struct node_options generate_node(struct sim *sim, struct random *random, bool huge);
/* A sociable pod may have labels, an owner, inter-pod terms and spread constraints. */
struct pod_options generate_pod(struct sim *sim, struct random *random, bool sociable);

static inline bool chance(struct random *random, int percent)
{
    return random_between(random, 0, 99) < percent;
}

static inline int between(struct random *random, int lowest, int highest)
{
    return (int)random_between(random, lowest, highest);
}
