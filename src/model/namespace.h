/* namespace.h - a namespace, as selectors see it. Ownership is as in object.h. */
#pragma once

#include "model/object.h"
#include "model/resources.h"
#include "model/selector.h"

#define NAMESPACE_NAME_LABEL "kubernetes.io/metadata.name"

struct namespace_object {
    struct object object;
    struct labels labels; /* NAMESPACE_NAME_LABEL too */
    atom parent_queue;    /* for RULE_NAMESPACE_PARENT; may be NULL */
    /* Those that are set apply to a queue that a rule creates for one of its pods. */
    struct resources queue_maximum;
    struct resources queue_guaranteed;
    int32_t queue_max_jobs;
};
