/* template.h - a workload's pod template, decoded once as a manifest and stamped into many pods. */
#pragma once

#include "codec/value.h"
#include "model/pod.h"

/* What the workload's controller adds to the template. The strings are borrowed for the call, and
 * need not be atoms; nor need the labels be sorted. */
struct template_context {
    const char *namespace;
    struct owner owner;
    struct labels labels; /* for every pod, such as pod-template-hash; they beat the template's */
    const struct value *claim_templates; /* a StatefulSet's; else NULL */
};

struct pod_template;

/* The value is the object that holds "metadata" and "spec"; it is not needed afterwards. */
struct pod_template *pod_template_decode(const struct value *value,
                                         const struct template_context *context,
                                         struct error *error);
/* A new pod that shares the template's shape, and its identity too if own_labels is NULL or empty.
 * The UID is "NAMESPACE/NAME". The caller may set `priority` and `object.created` before handing
 * the pod on. The labels are as in template_context. */
struct pod *pod_template_stamp(const struct pod_template *source, const char *name,
                               const struct labels *own_labels);
/* Borrowed; the shape of its pods, unless their own labels change it. */
const struct shape *pod_template_shape(const struct pod_template *source);
/* Accepts NULL. Stamped pods outlive their template. */
void pod_template_free(struct pod_template *source);
