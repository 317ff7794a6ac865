/* generate_neighbours.h - seeded random rules between pods, and the labels and objects that those
 * rules read. Pods live in the default namespace or in FAR_NAMESPACE. */
#pragma once

#include "support/generate.h"

#define FAR_NAMESPACE "far"

/* These append fields, each with its comma, to a pod's affinity and to its spec. */
void generate_pod_affinity(struct text *text, struct random *random);
void generate_spread(struct text *text, struct random *random);
/* For pod_options. The labels also serve as a patch, since they always have the same keys. */
const char *generate_pod_labels(struct sim *sim, struct random *random);
const char *generate_owner(struct sim *sim, struct random *random);

void generate_node_relabelling(struct sim *sim, struct random *random, const char *node);
/* Each creates, replaces or deletes one object. */
void generate_namespace_change(struct sim *sim, struct random *random);
void generate_pod_set_change(struct sim *sim, struct random *random);
