/* manifests.h - users' files, read into the objects that an API server would hold.
 *
 * Zeroed manifests are empty. Read every path, then expand once. Objects may come in any order, and
 * a later one replaces its namesake where that stood. The manifests own all that they point to.
 */
#pragma once

#include "dialect/kubernetes/workload.h"
#include "offline/notes.h"
#include "offline/roster.h"

enum {
    /* Of all workloads together, so that a slip of the finger cannot use up memory. */
    MANIFESTS_MAX_REPLICAS = 2000000
};

/* An object that is not a pod: exactly one of `object` and `workload` is set. */
struct manifest {
    struct object *object; /* NULL once the engine has it */
    struct workload *workload;
    bool implied;       /* the input has not the object, but one whose controller would make it */
    size_t pods_before; /* how many pods came earlier in the input */
};

struct manifests {
    struct arena arena;
    struct roster roster;
    VECTOR(struct manifest *) others; /* in the order of the input */
    struct map others_by_key;
    VECTOR(struct object *) derived; /* from workloads and classes, until the engine has them */
    struct priority_classes classes;
    struct notes notes;
    int64_t replicas;
    struct text scratch;
};

/* The path is a file, a folder or "-". */
bool manifests_read(struct manifests *manifests, const char *path, struct error *error);
/* The namespace is NULL for a cluster-wide kind. Pods are in the roster instead. */
struct manifest *manifests_find(struct manifests *manifests, const char *kind,
                                const char *namespace, const char *name);
/* Takes an object that has no namesake and no family. */
void manifests_add(struct manifests *manifests, const char *kind, struct object *object);
/* Plays the controllers: adds the pods that workloads lack to the roster, each where its workload
 * stood in the input, and tells each record the outermost of its controllers. */
void manifests_expand(struct manifests *manifests);
/* Then adds the claims that pods' templates call for, and binds those that wait for no pod. */
void manifests_settle_claims(struct manifests *manifests);
void manifests_free(struct manifests *manifests);
