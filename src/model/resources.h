/* resources.h - amounts of named resources.
 *
 * CPU is counted in millicores and everything else in whole units. Amounts are never negative. A
 * list is sorted by name, names each resource once, and lives in its owner's arena.
 */
#pragma once

#include "base/arena.h"

struct amount {
    atom name;
    int64_t value;
};

struct resources {
    struct amount *items;
    size_t count;
};

/* Names that berth treats specially. They are interned before main and never released. */
extern atom RESOURCE_CPU;
extern atom RESOURCE_MEMORY;
extern atom RESOURCE_PODS;
extern atom RESOURCE_EPHEMERAL_STORAGE;

/* NULL if the list doesn't name the resource. */
const struct amount *resources_find(const struct resources *resources, atom name);
/* 0 if the list doesn't name the resource. */
int64_t resources_get(const struct resources *resources, atom name);
/* Sets one amount, keeping the order. For building short lists: an insertion copies the list. */
void resources_set(struct resources *resources, struct arena *arena, const char *name,
                   int64_t value);
/* The arena holds the names of the copy. */
struct resources resources_copy(struct arena *arena, const struct resources *resources);
void resources_sort(struct resources *resources);
bool resources_equal(const struct resources *a, const struct resources *b);

/* True for a name with a domain other than Kubernetes' own, such as example.com/dongle. */
bool resource_is_extended(const char *name);
/* True for whole accelerators such as nvidia.com/gpu and amd.com/gpu. */
bool resource_is_gpu(const char *name);
bool resources_include_gpus(const struct resources *resources);
/* False for names that only quotas know, such as "limits.cpu" and "count/pods". */
bool resource_is_of_nodes(const char *name);
