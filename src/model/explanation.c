#include "model/explanation.h"

const char *const pod_status_names[STATE_COUNT + 1] = {
    [STATE_NOT_OURS] = "NotOurs", [STATE_WAITING] = "Waiting", [STATE_PLACED] = "Placed",
    [STATE_BOUND] = "Bound",      [STATE_EVICTED] = "Evicted",
};

const char *const obstacle_names[OBSTACLE_COUNT + 1] = {
    [OBSTACLE_NONE] = "None",
    [OBSTACLE_NEVER_FITS] = "NeverFits",
    [OBSTACLE_NO_ROOM] = "NoRoom",
    [OBSTACLE_FRAGMENTATION] = "Fragmentation",
    [OBSTACLE_HELD] = "HeldForOthers",
    [OBSTACLE_OTHER_PODS] = "OtherPods",
    [OBSTACLE_QUOTA] = "Quota",
    [OBSTACLE_QUEUE] = "Queue",
    [OBSTACLE_MEMBERS] = "MissingMembers",
    [OBSTACLE_VOLUME] = "Volume",
    [OBSTACLE_VICTIMS] = "WaitingForVictims",
    [OBSTACLE_GATES] = "Gates",
    [OBSTACLE_BIND] = "BindFailed",
    [OBSTACLE_DEFINITION] = "Definition",
};
