/* happening.h - what an engine tells its chronicler, for a history.
 * All of it is borrowed for the call. */
#pragma once

#include "model/resources.h"

enum happening_kind {
    HAPPENED_POD_ADDED,
    HAPPENED_POD_WAITING, /* it has begun to wait, or now waits for another cause */
    HAPPENED_POD_PLACED,  /* by this engine, or seen bound without it */
    HAPPENED_BIND_FAILED,
    HAPPENED_POD_EVICTED,
    HAPPENED_POD_FAILED,    /* its gang timed out */
    HAPPENED_POD_ENDED,     /* it finished or was deleted, and had room */
    HAPPENED_POD_WITHDRAWN, /* likewise, but it had none */
    HAPPENED_RESERVED,
    HAPPENED_UNRESERVED,
    HAPPENED_JOB_ADDED,
    HAPPENED_JOB_REJECTED,
    HAPPENED_JOB_STARTED,
    HAPPENED_JOB_ENDED,
    HAPPENED_NODE_ADDED,
    HAPPENED_NODE_RESIZED,
    HAPPENED_NODE_CORDONED,
    HAPPENED_NODE_UNCORDONED,
    HAPPENED_NODE_REMOVED,
    HAPPENING_KIND_COUNT,
};

/* A field that doesn't apply is zero. Other schedulers' pods are not told of. */
struct happening {
    enum happening_kind kind;
    millis time;
    const char *namespace;
    const char *pod_name;
    const char *pod_uid;
    const char *node;
    const char *message;
    struct resources resources; /* the pod's request, or the node's allocatable */

    /* Of the job, or the pod's, as in struct job_view. */
    uint64_t job;
    const char *job_name;
    bool is_application;
    const char *queue;
    const char *user;
};

struct chronicler {
    /* It must not call the engine. */
    void (*tell)(void *context, const struct happening *happening);
    void *context;
};
