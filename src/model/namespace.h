/* namespace.h - a namespace, as selectors see it. Ownership is as in object.h. */
#pragma once

#include "model/object.h"
#include "model/selector.h"

#define NAMESPACE_NAME_LABEL "kubernetes.io/metadata.name"

struct namespace_object {
    struct object object;
    struct labels labels; /* NAMESPACE_NAME_LABEL too */
};
