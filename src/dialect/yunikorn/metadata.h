/* metadata.h - YuniKorn's annotations on objects other than pods. Annotations may be NULL. */
#pragma once

#include "dialect/kubernetes/decoder.h"
#include "model/namespace.h"

/* A malformed annotation is a fault in a manifest. From a server it is logged and passed over, so
 * that the namespace's labels still count. */
void yunikorn_read_namespace(struct decoder *decoder, const struct value *annotations,
                             struct namespace_object *target);
/* CONSENT_UNSAID unless allow-preemption is true or false. */
enum consent yunikorn_consent(const struct value *annotations);
