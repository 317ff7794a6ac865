/* pod_group.h - Gödel's PodGroup, for the table in kinds.h, which describes these functions. */
#pragma once

#include "dialect/kinds.h"

#define GODEL_FAMILY "scheduling.godel.kubewharf.io"

struct object *godel_group_decode(const struct value *value, const struct decode_options *options,
                                  struct error *error);
bool godel_group_write_status(struct text *out, const struct gang_object *group,
                              const struct gang_status *status, millis now);
