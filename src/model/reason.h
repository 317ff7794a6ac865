/* reason.h - the kinds of cause for which a pod waits. */
#pragma once

enum reason {
    REASON_UNSCHEDULABLE, /* no node takes it; the only reason on which autoscalers act */
    REASON_GATED,         /* never written to the cluster: the API server has said it */
    REASON_UNSUPPORTED,
    REASON_BIND_FAILED,
    REASON_QUEUE_QUOTA, /* a configured maximum or limit; more nodes would not help */
    REASON_QUEUE_MISSING,
    REASON_QUEUE_NOT_LEAF,
    REASON_QUEUE_CLOSED,
    REASON_QUEUE_DENIED,
    REASON_GANG_UNDEFINED,
    REASON_MEMBERS_MISSING,
    REASON_GANG_TIMED_OUT,
    REASON_UNKNOWN_PROFILE,
    REASON_VOLUMES, /* it has its room, and claims are being bound */
    REASON_VICTIMS, /* room is held for it, and pods are leaving that room */
    REASON_COUNT,
};

/* The word in `plan`'s JSON and in the PodScheduled condition. */
const char *reason_name(enum reason reason);
