/* constraints.h - where a pod's spec lets it go, read as decoder.h describes. */
#pragma once

#include "dialect/kubernetes/decoder.h"
#include "model/shape.h"

/* Fills in the draft's node rules, pod affinity terms and spread constraints. */
void read_constraints(struct decoder *decoder, const struct value *spec,
                      const struct identity *identity, struct shape *draft);
/* TAINT_ANY_EFFECT if the value is absent or empty. */
enum taint_effect read_taint_effect(struct decoder *decoder, const struct value *value);
