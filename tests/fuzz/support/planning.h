/* planning.h - a plan made, audited and printed in each form, as `plan` and `explain` would. */
#pragma once

#include "model/policy.h"

/* Takes the policy. The file must be good, and have the pod, unless that is NULL. What is printed
 * must be plain text, and its JSON valid. */
void plan_and_check(const char *path, struct policy *policy, const char *explained);
