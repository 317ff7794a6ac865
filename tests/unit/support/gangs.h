/* gangs.h - short ways to put gangs and GPU nodes in a sim. */
#pragma once

#include "support/sim.h"

#define GPUS(count) "nvidia.com/gpu: " #count
#define ONE_PER_HOST(gang)                                                                     \
    "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{"          \
    "topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {berth.dev/gang: " gang \
    "}}}]}}"

/* Adds the pod GANG-INDEX, with berth's own keys on top of the options. */
void sim_add_member(struct sim *sim, const char *gang, int index, int minimum,
                    struct pod_options options);
/* Adds members 0 to count - 1, all of which must start together. */
void sim_add_gang(struct sim *sim, const char *gang, int count, struct pod_options options);
#define sim_member(sim, gang, index, minimum, ...) \
    sim_add_member(sim, gang, index, minimum, (struct pod_options){.requests = __VA_ARGS__})
#define sim_gang(sim, gang, count, ...) \
    sim_add_gang(sim, gang, count, (struct pod_options){.requests = __VA_ARGS__})

/* Adds the lone pods PREFIX0 to PREFIX(count - 1). */
void sim_add_pods(struct sim *sim, const char *prefix, int count, struct pod_options options);
#define sim_pods(sim, prefix, count, ...) \
    sim_add_pods(sim, prefix, count, (struct pod_options){.requests = __VA_ARGS__})

/* Adds the nodes PREFIX0 to PREFIX(count - 1). */
void sim_add_nodes(struct sim *sim, const char *prefix, int count, struct node_options options);
#define sim_nodes(sim, prefix, count, ...) \
    sim_add_nodes(sim, prefix, count, (struct node_options){.allocatable = __VA_ARGS__})
