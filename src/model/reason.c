#include "model/reason.h"

const char *reason_name(enum reason reason)
{
    static const char *const names[REASON_COUNT] = {
        [REASON_UNSCHEDULABLE] = "Unschedulable",
        [REASON_GANG_UNDEFINED] = "GangNotFound",
        [REASON_MEMBERS_MISSING] = "WaitingForMembers",
        [REASON_GANG_TIMED_OUT] = "GangTimedOut",
        [REASON_QUEUE_QUOTA] = "QueueQuota",
        [REASON_QUEUE_MISSING] = "QueueNotFound",
        [REASON_QUEUE_NOT_LEAF] = "QueueNotLeaf",
        [REASON_QUEUE_CLOSED] = "QueueClosed",
        [REASON_QUEUE_DENIED] = "QueueAccessDenied",
        [REASON_GATED] = "SchedulingGated",
        [REASON_UNSUPPORTED] = "Unsupported",
        [REASON_BIND_FAILED] = "SchedulerError",
        [REASON_UNKNOWN_PROFILE] = "UnknownProfile",
        [REASON_VOLUMES] = "WaitingForVolumes",
        [REASON_VICTIMS] = "WaitingForVictims",
    };

    return names[reason];
}
