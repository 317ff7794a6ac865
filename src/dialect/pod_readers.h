/* pod_readers.h - what each dialect reads from a pod's labels and annotations.
 *
 * Pods and pod templates both pass through here. A key that is malformed, or that berth can't
 * honour, is never a decoding fault: it leaves that pod alone waiting, with the reason.
 */
#pragma once

#include "codec/value.h"
#include "model/pod.h"

/* All borrowed. Labels and annotations may be NULL, or of any type. */
struct pod_reading {
    const struct value *labels;
    const struct value *annotations;
    struct pod *pod;
    struct shape *shape; /* a draft, which the pod will get */
};

/* Runs every dialect's reader. The metadata may be NULL. */
void pod_readers_run(const struct value *metadata, struct pod *pod, struct shape *draft);

/* For the readers */

/* NULL if it is absent. */
const char *pod_annotation(const struct pod_reading *reading, const char *key);
/* Says why the pod can't be placed, unless an earlier reason does. */
void pod_refuse(const struct pod_reading *reading, const char *format, ...) PRINTF_LIKE(2);

/* A reader is one of these, and one row in pod_readers.c. */
void godel_read_pod(const struct pod_reading *reading);
