/* preemption.h - Gödel's annotations about eviction, on a pod or on its PriorityClass. */
#pragma once

#include "codec/value.h"
#include "model/priority_class.h"

/* The annotations may be NULL. Anything but "true" refuses. */
enum consent godel_consent(const struct value *annotations);
