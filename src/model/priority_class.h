/* priority_class.h - a PriorityClass, for objects that name one but don't carry its value.
 * Ownership is as in object.h. */
#pragma once

#include "model/object.h"

/* What a pod says of being evicted for another. */
enum consent {
    CONSENT_UNSAID,
    CONSENT_GIVEN,
    CONSENT_RELUCTANT, /* only when no other victim will do */
    CONSENT_REFUSED,
};

struct priority_class_object {
    struct object object;
    int32_t value;
    enum consent consent;
    bool never_preempts;
};
