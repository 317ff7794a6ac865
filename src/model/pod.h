/* pod.h - a pod as last observed. Ownership is as in object.h.
 * berth never writes its own decisions here: an assumed node lives in the ledger's allocation. */
#pragma once

#include "model/gang.h"
#include "model/object.h"
#include "model/priority_class.h"
#include "model/queue.h"
#include "model/shape.h"
#include "model/volume.h"

enum pod_phase {
    POD_PENDING,
    POD_RUNNING, /* Unknown too */
    POD_SUCCEEDED,
    POD_FAILED,
};

/* The controlling owner; all NULL if there is none. */
struct owner {
    atom kind;
    atom name;
    atom uid;
};

struct pod {
    struct object object;
    /* References that the pod owns; never NULL. */
    const struct shape *shape;
    const struct identity *identity;
    void *tag; /* the driver's own, by which it can know the pod in an effect */

    atom scheduler_name;
    atom profile;   /* the one that it asks for by name, else NULL */
    atom node_name; /* NULL while unbound */
    /* A reference: the devices that a bound pod's object says it was given; else NULL. */
    const struct device_grants *grants;
    struct owner owner;
    const struct membership *membership; /* NULL for a pod in no gang */
    const struct pod_volumes *volumes;   /* NULL if none limits where it goes */
    atom application;                    /* the job that it says it is part of; may be NULL */
    millis started;                      /* 0 until a kubelet has taken it */
    millis run_limit;                    /* from then until it is stopped; 0 for none */
    /* When a bound pod with this key goes, its room is kept this long for the next that has it. */
    atom replacement_key;
    millis keep_room_for;
    atom queue;                        /* the one that it names; may be NULL */
    const struct submitter *submitter; /* NULL for "nobody" */

    atom priority_class;  /* may be NULL */
    atom nominated_node;  /* where room was cleared for it; may be NULL */
    millis protected_for; /* from its start, it is no victim for this long */
    enum consent consent; /* CONSENT_UNSAID leaves it to its class */
    bool never_preempts;
    bool is_driver; /* the rest of its job can't go on without it */
    bool terminating;
    int32_t priority;
    enum pod_phase phase;
    millis deletion_due; /* when its grace period ends; 0 if that is unknown */
    const char *gates;   /* the scheduling gates' names, joined by ", "; NULL if there are none */
    /* Why berth can't place this pod at all, as a sentence: a constraint that it can't honour, or a
     * field that it can't read. NULL if there is no such thing. */
    const char *unsupported;
    const char *flaw; /* see object_flaw */
    /* Its PodScheduled=False condition; both NULL if it has none, or is bound. */
    atom shown_reason;
    atom shown_message;
    const struct assignment *assignment; /* NULL unless instances share the cluster */
};

static inline struct pod *pod_create(void)
{
    return object_create(OBJECT_POD, sizeof(struct pod));
}

/* A finished pod holds nothing. */
static inline bool pod_finished(const struct pod *pod)
{
    return pod->phase == POD_SUCCEEDED || pod->phase == POD_FAILED;
}

/* Pods of DaemonSets, and static ones, last as long as their node. */
static inline bool pod_belongs_to_node(const struct pod *pod)
{
    return string_equal(pod->owner.kind, "DaemonSet") || string_equal(pod->owner.kind, "Node");
}

/* By the owner's name, as manifests know it. */
static inline bool pods_share_owner(const struct pod *a, const struct pod *b)
{
    return a->object.namespace == b->object.namespace && a->owner.kind == b->owner.kind &&
           a->owner.name == b->owner.name;
}

/* For two pods of one shape: whether every filter treats them alike. */
static inline bool pods_fare_alike(const struct pod *a, const struct pod *b)
{
    return a == b || (a->identity == b->identity && a->owner.uid == b->owner.uid && !a->volumes &&
                      !b->volumes);
}
