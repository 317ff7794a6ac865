/* event.h - what a driver tells the engine.
 *
 * A source is one list-and-watch, numbered by the driver from 0. Between its LIST_BEGIN and
 * LIST_END the engine decides nothing; at LIST_END it deletes that source's objects that the list
 * didn't mention. A second LIST_BEGIN starts the list again. A driver with no lists uses source 0
 * and sends neither.
 */
#pragma once

#include "model/object.h"

enum {
    EVENT_MAX_SOURCES = 64
};

enum event_type {
    EVENT_UPSERT,
    EVENT_DELETE, /* only the object's kind, family, namespace, name and UID are read */
    EVENT_LIST_BEGIN,
    EVENT_LIST_END,
    /* The two answers to a bind effect. While its outcome is unknown the driver sends neither, and
     * the pod keeps its room. Either may come after the watch has shown the pod bound or gone. */
    EVENT_BIND_DONE,
    EVENT_BIND_FAILED,
    EVENT_EVICT_FAILED,
    EVENT_CLAIM_FAILED,
    /* These two are only for an engine that shares the cluster: see model/instance.h. */
    EVENT_LINEUP,
    EVENT_ASSIGN_FAILED, /* it has certainly not landed, though the pod has not changed */
};

struct event {
    enum event_type type;
    int source;
    struct object *object; /* UPSERT and DELETE: the engine takes it */
    struct lineup *lineup; /* LINEUP: likewise */
    /* These are borrowed for the call. */
    const char *pod_uid;
    const char *node;    /* BIND_DONE: where the pod really is; NULL for where it was sent */
    const char *message; /* BIND_FAILED and CLAIM_FAILED: the server's words */
    const char *claim_namespace;
    const char *claim_name;
};
