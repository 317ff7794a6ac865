/* generate_contest.h - a seeded random contest, and its objects in a sim. */
#pragma once

#include "support/contest.h"
#include "support/generate.h"

enum {
    CONTEST_LAST_ARRIVAL = 60
};

/* It has no pods yet. */
struct contest generate_contest(struct random *random);
/* Resets the sim, and gives it the policy, the nodes and the budget. */
void contest_set_up(const struct contest *contest, struct sim *sim);
/* Adds one to both. Another scheduler's pod needs its node; berth's has NOWHERE. */
void contest_add_pod(struct contest *contest, struct sim *sim, int job, int node);
