/* contenders.h - the policies that one replay compares: that of --config, and one for each name in
 * --compare. A zeroed list is empty. */
#pragma once

#include "cli/flags.h"
#include "model/policy.h"

struct contender {
    const char *name;
    struct words configs;
    struct policy *policy; /* owned until the caller takes it and leaves NULL */
};

struct contenders {
    struct arena arena;
    VECTOR(struct contender) list;
};

/* Reads every policy. False once an error has been printed; the list must be freed either way. */
bool contenders_read(struct contenders *contenders, const struct words *configs,
                     const struct words *compared);
void contenders_free(struct contenders *contenders);
