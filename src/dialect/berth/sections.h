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
void write_duration(struct arena *arena, struct value *parent, const char *key, millis duration);
/* The lists "users" and "groups", each unless it is empty. */
void write_people(struct arena *arena, struct value *parent, const struct atoms *users,
                  const struct atoms *groups);

bool read_switch(struct decoder *decoder, const struct value *mapping, const char *key,
                 bool fallback);
/* Leaves it out if it equals the fallback. */
void write_switch(struct arena *arena, struct value *mapping, const char *key, bool truth,
                  bool fallback);

/* A bool in a struct of settings. A table of these ends with a zeroed row. */
struct switch_key {
    const char *key;
    size_t offset;
};

/* Sets those that the mapping has, and then is read_mapping for them and the other keys. */
const struct value *read_switches(struct decoder *decoder, const struct value *mapping,
                                  const struct switch_key *switches, const char *const *other_keys,
                                  void *settings);
void write_switches(struct arena *arena, struct value *mapping, const struct switch_key *switches,
                    const void *settings);
