/* pod_spec.h - a pod's spec, which pods and pod templates share. Read as decoder.h describes. */
#pragma once

#include "dialect/kubernetes/decoder.h"
#include "model/pod.h"

/* Fills in the shape, and the other fields that come from the "spec" of the value. The pod must
 * have its identity. The claim templates are a StatefulSet's, or NULL. */
void read_pod_spec(struct decoder *decoder, const struct value *value,
                   const struct value *claim_templates, struct pod *pod);
