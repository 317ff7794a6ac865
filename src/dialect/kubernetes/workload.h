/* workload.h - objects whose controllers make pods, for drivers that have no controllers.
 *
 * Decode a workload, show it the pods that it already has, then ask for the rest one by one. A
 * workload owns all that it points to; the pods that it makes outlive it.
 */
#pragma once

#include "dialect/kubernetes/priority.h"
#include "dialect/kubernetes/template.h"

enum pod_numbering {
    NUMBERED_FREELY,  /* the number only makes a name */
    NUMBERED_BY_NAME, /* a pod called NAME-N is member N, whoever made it */
    NUMBERED_BY_LABEL,
};

struct index_range {
    int64_t first;
    int64_t last;
};

struct workload {
    struct arena arena;
    const struct workload_kind *kind;
    atom namespace;
    const char *name;
    const char *uid;
    millis created;     /* 0 if unknown */
    struct owner owner; /* its own controller, if it has one */
    const char *idle;   /* why it makes no pods for now, such as "suspended"; else NULL */

    int64_t replicas;    /* how many pods it runs at once, at most */
    int64_t completions; /* successes after which it is done; WORKLOAD_ENDLESS or _ANY_SUCCESS */
    struct pod_template *template;
    struct priority_request priority;

    /* What selects its pods, and so spreads them by default: itself or, for a Deployment, the
     * ReplicaSet of `revision`. A Job has no selector here. */
    enum object_kind set_kind;
    struct selector selector;
    atom revision;         /* the pod-template-hash of a Deployment's new pods; else NULL */
    struct owner adoptive; /* the ReplicaSet that they join, if it already has pods */

    enum pod_numbering numbering;
    const char *index_label; /* the keys of its pods' own labels; either may be NULL */
    const char *name_label;

    /* Progress. */
    int64_t active;
    int64_t succeeded_in_status;
    int64_t succeeded_pods;
    int64_t next_index;
    VECTOR(struct index_range) taken; /* indexes that need no pod */
    bool taken_is_sorted;
};

enum {
    WORKLOAD_ENDLESS = -1,
    WORKLOAD_ANY_SUCCESS = -2,
};

struct workload_draft;

struct workload_kind {
    const char *api_version;
    const char *name;
    /* Reads what is special to the kind. */
    bool (*decode)(struct workload_draft *draft, struct error *error);
    const char *const *spec_fields; /* all that its spec may have, ending in NULL */
};

extern const struct workload_kind workload_kinds[];
extern const size_t workload_kind_count;

/* NULL on failure. */
struct workload *workload_decode(const struct workload_kind *kind, const struct value *object,
                                 struct priority_classes *classes, struct error *error);
/* One of several templates within an object, as a workload called NAME-PART whose pods are known by
 * name. The kind needs no `decode`: the caller sets `replicas`. */
struct workload *workload_decode_part(const struct workload_kind *kind, const struct value *object,
                                      const char *part, const struct value *template,
                                      struct priority_classes *classes, struct error *error);
/* Accepts NULL. */
void workload_free(struct workload *workload);

void workload_count_pod(struct workload *workload, const struct pod *pod);
/* How many pods its controller would make now, given those counted. */
int64_t workload_missing_pods(const struct workload *workload);
/* The next index that has no pod, in rising order; -1 when there are no more. */
int64_t workload_take_index(struct workload *workload);
struct pod *workload_make_pod(const struct workload *workload, int64_t index, const char *name);
/* The object that selects a pod of the workload, or with no pod, its new ones. The caller owns it.
 * NULL if there is none. */
struct object *workload_make_pod_set(const struct workload *workload, const struct pod *pod);

/* The length of the Deployment's name that starts the name of the pod's ReplicaSet, or 0 if the pod
 * shows no sign of a Deployment. */
size_t pod_deployment_name_length(const struct pod *pod);
