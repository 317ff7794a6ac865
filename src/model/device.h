/* device.h - GPUs that pods share: what a node has, what a pod asks for, and what it is given.
 *
 * A device has memory, in whatever unit its node's registration uses, and compute, in thousandths.
 * Requests and grants follow shared.h, so equal ones have one address. Retaining and releasing
 * accept NULL.
 */
#pragma once

#include "model/shared.h"

enum {
    WHOLE_DEVICE = 1000,
    MOST_DEVICES = 64, /* on one node */
    MOST_GRANTS = 256, /* to one pod: the sum of its asks' counts */
};

struct device {
    atom id;        /* unique on its node */
    atom model;     /* never NULL */
    int32_t memory; /* above 0 */
    int32_t slots;  /* how many containers may share it */
    bool healthy;   /* else it keeps its pods, and takes no more */
};

/* What its pods take of a device. */
struct device_use {
    int64_t memory;
    int64_t compute;
    int64_t users;
};

/* One container's need: the same part of each of `count` different devices. Whole compute asks for
 * a device to itself, and no compute at all for one that is not fully taken. */
struct device_ask {
    int32_t count;        /* from 1 to MOST_DEVICES */
    int32_t memory;       /* on top of the next */
    int32_t memory_share; /* thousandths of the device's, rounded down */
    int32_t compute;
    int32_t container; /* its position in the pod, which placement doesn't read */
};

/* Empty lists allow all. A model matches if it contains the text, in any case. */
struct device_filter {
    struct atoms ids;
    struct atoms refused_ids;
    struct atoms models;
    struct atoms refused_models;
};

struct device_request {
    struct shared shared;
    SLICE(struct device_ask) asks; /* at least one */
    struct device_filter filter;
};

struct device_grant {
    atom device; /* its id */
    int32_t ask; /* the index of the ask that it answers */
    int32_t memory;
    int32_t compute;
};

struct device_grants {
    struct shared shared;
    SLICE(struct device_grant) list; /* in the order of the asks */
};

struct device_request *device_request_draft(void);
const struct device_request *device_request_intern(struct device_request *draft);
const struct device_request *device_request_retain(const struct device_request *request);
void device_request_release(const struct device_request *request);

struct device_grants *device_grants_draft(void);
const struct device_grants *device_grants_intern(struct device_grants *draft);
const struct device_grants *device_grants_retain(const struct device_grants *grants);
void device_grants_release(const struct device_grants *grants);

bool device_filter_allows(const struct device_filter *filter, const struct device *device);

static inline bool device_filter_is_empty(const struct device_filter *filter)
{
    return !filter->ids.count && !filter->refused_ids.count && !filter->models.count &&
           !filter->refused_models.count;
}

static inline int64_t device_ask_memory(const struct device_ask *ask, const struct device *device)
{
    return ask->memory + (int64_t)device->memory * ask->memory_share / WHOLE_DEVICE;
}
