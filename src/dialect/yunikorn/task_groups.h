/* task_groups.h - the two annotations that declare a YuniKorn gang. */
#pragma once

#include "base/error.h"
#include "model/gang.h"

#define YUNIKORN_DOMAIN "yunikorn.apache.org"
#define TASK_GROUPS_KEY YUNIKORN_DOMAIN "/task-groups"
#define GANG_PARAMETERS_KEY YUNIKORN_DOMAIN "/schedulingPolicyParameters"

/* A new reference, or NULL with an error that names the annotation. The parameters may be NULL. A
 * text is parsed once, however many pods bear it. */
const struct gang_rules *task_groups_read(atom namespace, const char *groups,
                                          const char *parameters, struct error *error);
