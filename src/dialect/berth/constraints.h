/* constraints.h - a profile's node affinity and spread constraints, written as a pod has them. */
#pragma once

#include "dialect/berth/sections.h"

void write_added_affinity(const struct profile *profile, struct arena *arena,
                          struct value *affinity);
void write_default_spread(const struct profile *profile, struct arena *arena, struct value *list);
