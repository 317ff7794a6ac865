/* amendment.h - the filters and scores that one pod adds to its profile.
 * An amendment is an interned value, made and released as those of shape.h are. */
#pragma once

#include "model/policy.h"

struct amendment {
    struct shared shared;
    struct atoms filters;
    /* Each gives its weight to the profile's settings with the same plugin and strategy, and is
     * added as it is if there are none. */
    SLICE(struct score_setting) scores;
};

struct amendment *amendment_draft(void);
const struct amendment *amendment_intern(struct amendment *draft);
const struct amendment *amendment_retain(const struct amendment *amendment);
void amendment_release(const struct amendment *amendment);

/* A profile in the arena, which borrows from both the original and the amendment. */
const struct profile *profile_amend(const struct profile *original,
                                    const struct amendment *amendment, struct arena *arena);
