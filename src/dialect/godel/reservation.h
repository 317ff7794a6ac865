/* reservation.h - Gödel's mark on a pod, or on a Deployment and so on its ReplicaSets. */
#pragma once

#include "codec/value.h"

/* How long the annotations ask for a deleted pod's room to be kept; 0 if they don't. */
millis godel_room_kept_for(const struct value *annotations);
