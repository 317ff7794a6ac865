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
    struct pod *pod; /* owned; NULL once the engine has it */
    struct priority_request priority;
    const struct controller *controller; /* NULL for a bare pod */
    atom gang;                 /* its name, from roster_hand_over; NULL if the pod is in none */
    const struct shape *shape; /* a reference of its own, from roster_hand_over */

    enum outcome outcome;
    enum reason reason;  /* PENDING */
    const char *message; /* PENDING and EVICTED */
    atom node;           /* PLACED, BOUND and EVICTED */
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
    struct map atoms;
    struct text scratch;
};

struct pod_record *roster_find(struct roster *roster, const char *namespace, const char *name);
/* Takes the pod, which must have no namesake in the roster, and puts it last. */
struct pod_record *roster_add(struct roster *roster, struct pod *pod);
/* Gives up the record's pod to the caller, keeping what a report needs of it. */
struct pod *roster_hand_over(struct roster *roster, struct pod_record *record);
/* An atom that lasts as long as the roster, however often it is asked for. NULL for NULL. */
atom roster_atom(struct roster *roster, const char *string);
void roster_free(struct roster *roster);
