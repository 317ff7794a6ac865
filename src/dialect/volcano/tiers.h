/* tiers.h - the "tiers" of a Volcano scheduler config. */
#pragma once

#include "dialect/config.h"

/* Adds to the profile what each plugin gives, and reports it. The value may be NULL. */
bool volcano_read_tiers(struct config *config, const struct value *tiers, struct profile *profile,
                        struct error *error);
/* Whether any tier lists the plugin. */
bool volcano_tiers_list(const struct value *tiers, const char *plugin);
