/* evictions.h - short ways to set up preemption in a sim, and to see whom it hit. */
#pragma once

#include "support/gangs.h"

#define PRIORITY(value) .spec = "priority: " #value
#define RUNNING_ON(node, value) .spec = "nodeName: " node ", priority: " #value
#define PROTECTED .annotations = "volcano.sh/preemptable: 'false'"
#define AVOIDS(label)                                                                 \
    "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{" \
    "topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {" label "}}}]}}"

/* The pods that have been evicted and still exist, oldest first, with spaces between. */
const char *sim_victims(struct sim *sim);
/* Steps, and then gives them. */
const char *sim_step_victims(struct sim *sim);
/* Deletes them, as their kubelets would, and steps. Returns the number of binds. */
size_t sim_end_victims(struct sim *sim);
/* "" if the pod shows none. */
const char *sim_nomination(const struct sim *sim, const char *pod);
/* What explain says of evicting for a pod that waits. */
const char *sim_preemption_verdict(struct sim *sim, const char *pod);
/* Creates or replaces a disruption budget for the pods with the label `app: NAME`. */
void sim_budget(struct sim *sim, const char *name, int allowed);
