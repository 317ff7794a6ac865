/* sections.h - the top-level keys of berth's own format.
 * A section is one file, with its reader beside its writer, and one row in policy.c. */
#pragma once

#include "dialect/config.h"
#include "dialect/kubernetes/decoder.h"

struct section {
    const char *key;
    /* Changes only what the value sets, and reports it. Not called for an absent section. */
    void (*read)(struct decoder *decoder, struct config *config, const struct value *value);
    /* Adds the section to the document under the key. */
    void (*write)(const struct policy *policy, struct arena *arena, struct value *document,
                  const char *key);
};

/* Reports each member or item as kept. */
void keep_each(struct config *config, const struct value *container);
/* Never negative. */
millis read_duration(struct decoder *decoder, const struct value *value, millis fallback);
void write_atoms(struct arena *arena, struct value *parent, const char *key,
                 const struct atoms *atoms);
