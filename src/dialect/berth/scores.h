/* scores.h - a profile's list of scores, in berth's own format. */
#pragma once

#include "dialect/berth/sections.h"

/* Replaces the profile's scores. */
void read_scores(struct decoder *decoder, struct config *config, const struct value *list,
                 struct profile *profile);
void write_scores(const struct profile *profile, struct arena *arena, struct value *list);
