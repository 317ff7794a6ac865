/* priority_class.h - a PriorityClass, for objects that name one but don't carry its value.
 * Ownership is as in object.h. */
#pragma once

#include "model/object.h"

struct priority_class_object {
    struct object object;
    int32_t value;
};
