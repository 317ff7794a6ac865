/* node.h - a node as placement sees it. Ownership is as in object.h. */
#pragma once

#include "model/device.h"
#include "model/object.h"
#include "model/resources.h"
#include "model/selector.h"

#define HOSTNAME_LABEL "kubernetes.io/hostname"

enum taint_effect {
    TAINT_ANY_EFFECT, /* in tolerations only */
    TAINT_NO_SCHEDULE,
    TAINT_PREFER_NO_SCHEDULE,
    TAINT_NO_EXECUTE,
};

struct taint {
    atom key;
    atom value; /* "" if it has none */
    enum taint_effect effect;
};

/* One entry for each name of each image. */
struct image {
    atom name;
    int64_t size;
};

struct node {
    struct object object;
    struct labels labels;
    struct resources allocatable;
    SLICE(struct taint) taints;
    SLICE(struct image) images;
    SLICE(struct device) devices; /* those that pods may share; at most MOST_DEVICES */
    bool unschedulable;
    const char *flaw; /* see object_flaw */
};

static inline struct node *node_create(void)
{
    return object_create(OBJECT_NODE, sizeof(struct node));
}

/* The index of the device with this id, or -1. */
int node_find_device(const struct node *node, atom id);
/* True if placement could not tell them apart, as after a mere heartbeat. */
bool node_equal(const struct node *a, const struct node *b);
