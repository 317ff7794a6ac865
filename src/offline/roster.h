/* roster.h - every pod of a plan, and what became of it.
 * A zeroed roster is empty. It owns its records and their strings, which outlast the pods. */
#pragma once

#include "dialect/kubernetes/priority.h"
#include "model/pod.h"
#include "model/reason.h"

enum outcome {
    OUTCOME_PENDING,
    OUTCOME_PLACED,
    OUTCOME_BOUND, /* it had its node in the input */
    OUTCOME_EVICTED,
    OUTCOME_FINISHED,
    OUTCOME_DELETED, /* before it had a node */
    OUTCOME_FOREIGN, /* it waits for another scheduler */
    OUTCOME_COUNT,
};

/* The outermost known controller of some pods. Each is recorded once, so addresses compare. */
struct controller {
    const char *kind;
    const char *id; /* "NAMESPACE/NAME" */
};

struct pod_record {
    const char *id;  /* "NAMESPACE/NAME" */
    struct pod *pod; /* owned; NULL once the engine has it. Its tag is this record. */
    struct priority_request priority;
    const struct controller *controller; /* NULL for a bare pod */
    atom gang;                           /* its name; NULL if the pod is in none */
    const struct shape *shape;           /* a reference of its own */

    enum outcome outcome;
    enum reason reason;  /* PENDING */
    const char *message; /* PENDING and EVICTED */
    atom node;           /* BOUND and EVICTED; for PLACED, borrowed from the engine */
    SLICE(int) gpus;     /* PLACED: the shared devices that it has parts of, by their numbers */
    const struct pod_record *claimant; /* EVICTED; NULL if its gang is released */
};

struct pod_records {
    struct pod_record **items;
    size_t count;
    size_t capacity;
};

struct roster {
    struct arena arena;
    struct pod_records records; /* in the order of the input */
    struct map by_id;
    struct map atoms;       /* those that it holds, by address */
    struct map controllers; /* by kind and ID */
    /* These are noted as the pods come, which saves a later pass over them all. */
    millis newest;        /* see roster_newest */
    bool newest_replaced; /* so it may be too late */
    bool has_volumes;     /* false if no pod has */
    bool uids_may_clash;
    struct map by_uid; /* until they may */
    struct text scratch;
};

struct pod_record *roster_find(struct roster *roster, const char *namespace, const char *name);
/* Takes the pod, which must have no namesake in the roster, and puts it last. */
struct pod_record *roster_add(struct roster *roster, struct pod *pod);
/* Takes the pod in place of its namesake, the record's. */
void roster_replace(struct roster *roster, struct pod_record *record, struct pod *pod);
/* When the newest pod was created; 0 if none says. */
millis roster_newest(const struct roster *roster);
/* After this, no pod can be added or found. A manifest copied from a dump often keeps the UID of
 * its original, so a later pod with a UID that is taken now gets its ID instead. */
void roster_close(struct roster *roster);
const struct controller *roster_controller(struct roster *roster, const char *kind,
                                           const char *namespace, const char *name);
/* An atom that lasts as long as the roster, however often it is asked for. NULL for NULL. */
atom roster_atom(struct roster *roster, const char *string);
void roster_free(struct roster *roster);
