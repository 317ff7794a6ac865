/* constraints.h - where a pod's spec lets it go, read as decoder.h describes. */
#pragma once

#include "dialect/kubernetes/decoder.h"
#include "model/shape.h"

/* Fills in the draft's node rules, pod affinity terms and spread constraints. */
void read_constraints(struct decoder *decoder, const struct value *spec,
                      const struct identity *identity, struct shape *draft);
void read_node_affinity(struct decoder *decoder, struct arena *arena, const struct value *affinity,
                        struct node_selector *required, struct node_terms *preferred);
/* A profile's topologySpreadConstraints, which have no selectors. */
struct spread_constraints read_default_spread(struct decoder *decoder, struct arena *arena,
                                              const struct value *list);
/* TAINT_ANY_EFFECT if the value is absent or empty. */
enum taint_effect read_taint_effect(struct decoder *decoder, const struct value *value);
