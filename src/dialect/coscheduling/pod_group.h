/* pod_group.h - coscheduling's PodGroup, for the table in kinds.h, which describes these functions.
 */
#pragma once

#include "dialect/kinds.h"

#define COSCHEDULING_FAMILY "scheduling.x-k8s.io"

struct object *coscheduling_group_decode(const struct value *value,
                                         const struct decode_options *options, struct error *error);
bool coscheduling_group_write_status(struct text *out, const struct gang_object *group,
                                     const struct gang_status *status, millis now);
