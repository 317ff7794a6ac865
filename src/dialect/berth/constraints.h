/* constraints.h - node affinity and spread constraints, written as a pod has them. */
#pragma once

#include "dialect/berth/sections.h"

/* These two write nothing for what constrains nothing. */
void write_node_selector(struct arena *arena, struct value *parent, const char *key,
                         const struct node_selector *selector);
void write_node_affinity(struct arena *arena, struct value *parent, const char *key,
                         const struct node_selector *required,
                         const struct node_terms *preferences);
void write_default_spread(const struct profile *profile, struct arena *arena, struct value *list);
