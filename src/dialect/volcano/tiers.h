/* tiers.h - the "tiers" of a Volcano scheduler config. */
#pragma once

#include "dialect/volcano/sharing.h"

/* Adds to the profile and the sharing what each plugin gives, and reports it. The value may be
 * NULL. */
bool volcano_read_tiers(struct config *config, const struct value *tiers, struct profile *profile,
                        struct sharing *sharing, struct error *error);
/* Whether any tier lists the plugin. */
bool volcano_tiers_list(const struct value *tiers, const char *plugin);
