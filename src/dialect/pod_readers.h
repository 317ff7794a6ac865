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
    const struct value *spec;
};

/* Runs every dialect's reader. The metadata and the spec may be NULL. */
void pod_readers_run(const struct value *metadata, const struct value *spec, struct pod *pod,
                     struct shape *draft);
/* Gives a pod, which has its UID, what the readers found in its template. */
void pod_readers_stamp(const struct pod *model, struct pod *pod);

/* For the readers */

/* NULL if it is absent. */
ALWAYS_INLINE const char *pod_annotation(const struct pod_reading *reading, const char *key)
{
    const struct value *value = value_get(reading->annotations, key);

    return value ? value->text : NULL;
}

/* NULL if it is absent or empty. */
ALWAYS_INLINE const char *pod_label(const struct pod_reading *reading, const char *key)
{
    const struct value *value = value_get(reading->labels, key);

    return value && value->text && *value->text ? value->text : NULL;
}

/* The first that is neither absent nor empty, else NULL. */
ALWAYS_INLINE const char *pod_annotation_or_label(const struct pod_reading *reading,
                                                  const char *key)
{
    const char *annotation = pod_annotation(reading, key);

    return annotation && *annotation ? annotation : pod_label(reading, key);
}

/* Says why the pod can't be placed, unless an earlier reason does. Returns false. */
bool pod_refuse(const struct pod_reading *reading, const char *format, ...) PRINTF_LIKE(2);
/* Makes the pod a member, and takes the reference to the rules. The strings need not be atoms. A
 * pod is in one gang: an optional membership gives way, and a pod with two others is refused. */
void pod_join(const struct pod_reading *reading, const struct membership *membership);

/* A reader is one of these, and one row in pod_readers.c. */
void godel_read_pod(const struct pod_reading *reading);
void godel_read_preemption(const struct pod_reading *reading);
void volcano_read_pod(const struct pod_reading *reading);
void volcano_read_shared_gpus(const struct pod_reading *reading);
void volcano_read_membership(const struct pod_reading *reading);
void godel_read_membership(const struct pod_reading *reading);
void coscheduling_read_membership(const struct pod_reading *reading);
void berth_read_start_mark(const struct pod_reading *reading);
void berth_read_queue(const struct pod_reading *reading);
void berth_read_gang(const struct pod_reading *reading);
void yunikorn_read_pod(const struct pod_reading *reading);
void yunikorn_read_application(const struct pod_reading *reading);
void godel_read_reservation(const struct pod_reading *reading);

/* The name of an application as an atom, made the pod's own if it asks to be. NULL for NULL. */
atom yunikorn_own_application(struct pod *pod, const char *name);
