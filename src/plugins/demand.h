/* demand.h - the usual GPU pods, learned from those that the engine has seen.
 *
 * Pods are counted as they come, but the lesson changes only in demand_review, which moves its
 * epoch, so scores that rest on it can be cached until then. Older pods fade, and both the counts
 * and the lesson have a bounded size. It is not stored: a restart learns from the pods that exist.
 */
#pragma once

#include "ledger/cluster.h"

enum {
    MOST_GPU_REACHES = 64
};

/* `count` devices, and `share` thousandths of each. */
struct gpu_need {
    double count;
    int share;
};

/* What decides whether a node's GPUs are any use to a pod, however idle they are. */
struct gpu_reach {
    const struct node_rules *rules;
    atom resource;                        /* of whole GPUs; NULL for shared ones */
    const struct device_request *devices; /* NULL unless it has a filter */
};

struct usual_pod {
    double weight; /* they add up to 1 */
    double cpu;
    double memory;
    struct gpu_need need;
    unsigned reach; /* an index into the lesson's */
};

struct lesson {
    uint64_t epoch;
    VECTOR(struct usual_pod) pods; /* those with one need are adjacent */
    VECTOR(struct gpu_reach) reaches;
    /* What GPU pods ask for beside each thousandth of a GPU, on average. */
    double cpu_per_share;
    double memory_per_share;
    /* The thousandths of a part-used device that will never be used, by how many are free now. */
    double lasting_waste[WHOLE_DEVICE + 1];
    struct remnant_costs remnant_costs;
};

struct demand;

/* The cluster chooses devices by the lesson from now on, and must not once this is destroyed. */
struct demand *demand_create(struct cluster *cluster);
void demand_destroy(struct demand *demand);

/* Call it once for each pod. */
void demand_count(struct demand *demand, const struct pod *pod);
/* Learns afresh if enough pods have come since the last time. */
void demand_review(struct demand *demand);
const struct lesson *demand_lesson(const struct demand *demand);

bool gpu_reach_includes(const struct gpu_reach *reach, const struct node *node);
