/* status.h - the bodies that tell Kubernetes what became of a pod. Each is appended to `out`. */
#pragma once

#include "base/text.h"

struct pod_reference {
    const char *namespace;
    const char *name;
    const char *uid;
};

/* The part that events of one sort have in common. */
struct notice_type {
    const char *type;
    const char *reason;
    const char *action;
};

extern const struct notice_type NOTICE_SCHEDULED;
extern const struct notice_type NOTICE_FAILED_SCHEDULING;

/* A Kubernetes Event, named apart from the engine's events. */
struct notice {
    const struct notice_type *type;
    struct pod_reference pod;
    const char *note;
    const char *controller; /* the scheduler's name */
    const char *host;
    millis time;
    uint64_t serial; /* makes its name, so that sending it twice records it once */
};

/* For POST pods/NAME/binding. */
void status_write_binding(struct text *out, const struct pod_reference *pod, const char *node);
/* A strategic merge patch of pods/NAME/status that sets PodScheduled to False. `since` is 0 if it
 * is False already. */
void status_write_unscheduled(struct text *out, const struct pod_reference *pod, const char *reason,
                              const char *message, millis since);
/* For POST to events.k8s.io/v1. What is too long for the server is cut. */
void status_write_notice(struct text *out, const struct notice *notice);
