/* objects.h - facts as the model objects that a dialect would make of them.
 * They are built directly, since decoding would take most of a history's time. */
#pragma once

#include "facts.h"

struct history;

struct sized_shape {
    int workload;
    struct amounts request;
    const struct shape *shape;
};

/* References to the interned values that a workload's pods share, made on demand. Zeroed, it is
 * empty. */
struct templates {
    const struct identity *identities[MOST_WORKLOADS];
    const struct gang_rules *rules[MOST_WORKLOADS];
    VECTOR(struct sized_shape) shapes;
};

/* The caller owns both results. */
struct object *object_of_record(struct history *history, const struct record *record);
struct policy *policy_of_configuration(const struct configuration *configuration);
void templates_free(struct templates *templates);

/* In whole CPUs, GPUs and pods. */
struct amounts amounts_of_resources(const struct resources *resources);

/* Every name and UID is a prefix and a number: "p3" is a pod's UID, "n0" a node, "w2" a workload.
 */
struct name {
    char text[24];
};

struct name name_of(const char *prefix, int number);
/* For a prefix of one letter. NONE for NULL. */
int number_in_name(const char *name);
