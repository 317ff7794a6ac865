/* scheduling_group.h - Kubernetes' own gangs: the Workload of v1alpha1, and the PodGroup since.
 * The decoders and writers are for the table in kinds.h. */
#pragma once

#include "dialect/kubernetes/decoder.h"

#define SCHEDULING_GROUP "scheduling.k8s.io"
/* A Workload may share its name with a PodGroup, so it has a family of its own. */
#define SCHEDULING_WORKLOAD_FAMILY "workloads." SCHEDULING_GROUP

/* Reads spec.workloadRef and spec.schedulingGroup. */
void read_scheduling_group(struct decoder *decoder, const struct value *spec, struct pod *pod);

struct object *scheduling_workload_decode(const struct value *value,
                                          const struct decode_options *options,
                                          struct error *error);
struct object *scheduling_group_decode(const struct value *value,
                                       const struct decode_options *options, struct error *error);
/* True of a Workload since v1alpha2, which is for controllers and means nothing to a scheduler. */
bool scheduling_holds_only_templates(const struct value *object);

/* The condition PodGroupScheduled of v1alpha2, and PodGroupInitiallyScheduled since. */
bool scheduling_write_scheduled(struct text *out, const struct gang_object *gang,
                                const struct gang_status *status, millis now);
bool scheduling_write_initially_scheduled(struct text *out, const struct gang_object *gang,
                                          const struct gang_status *status, millis now);
