/* status.h - the bodies that tell Kubernetes what became of a pod. Each is appended to `out`. */
#pragma once

#include "base/text.h"
#include "model/gang.h"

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
extern const struct notice_type NOTICE_PREEMPTED;
extern const struct notice_type NOTICE_GANG_RELEASED;
extern const struct notice_type NOTICE_GANG_TIMED_OUT;

/* A Kubernetes Event, named apart from the engine's events. */
struct notice {
    const struct notice_type *type;
    struct pod_reference pod; /* or a node, if the namespace is "" */
    const char *kind;         /* of a core object that is neither; else NULL */
    const char *note;
    const char *controller; /* the scheduler's name */
    const char *host;
    millis time;
    uint64_t serial; /* makes its name, so that sending it twice records it once */
};

/* For POST pods/NAME/binding. The mark may be NULL, and so may the devices, which are as
 * vgpu_format_assignment gives them. */
void status_write_binding(struct text *out, const struct pod_reference *pod, const char *node,
                          const struct start_mark *mark, const char *devices, millis now);
/* A strategic merge patch of pods/NAME/status that sets PodScheduled to False. `since` is 0 if it
 * is False already. A NULL node removes any nomination. */
void status_write_unscheduled(struct text *out, const struct pod_reference *pod, const char *reason,
                              const char *message, millis since, const char *nominated_node);
/* Two more such patches: DisruptionTarget is true, and the phase is Failed. */
void status_write_disrupted(struct text *out, const struct pod_reference *pod, const char *message,
                            millis now);
void status_write_failed(struct text *out, const struct pod_reference *pod, const char *reason,
                         const char *message);
/* For DELETE pods/NAME, with the pod's own grace period. */
void status_write_deletion(struct text *out, const struct pod_reference *pod);
/* The namespace that the Event is kept in. */
const char *notice_namespace(const struct notice *notice);
/* For POST to events.k8s.io/v1. What is too long for the server is cut. */
void status_write_notice(struct text *out, const struct notice *notice);
