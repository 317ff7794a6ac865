/* policy.h - a policy in berth's own format. It is read through dialect/config.h. */
#pragma once

#include "codec/value.h"
#include "model/policy.h"

/* A document that loads back as the same policy. It borrows from the policy. */
const struct value *policy_document(const struct policy *policy, struct arena *arena);
