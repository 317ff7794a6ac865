/* pod_set.h - a Service, ReplicaSet, StatefulSet or ReplicationController: something that selects
 * pods, which are then spread by default. Ownership is as in object.h. */
#pragma once

#include "model/object.h"
#include "model/selector.h"

struct pod_set {
    struct object object;
    struct selector selector;
    millis keep_room_for; /* as in a pod, for those of its pods that have none of their own */
};
