/* profiles.h - which of the policy's profiles places a pod.
 *
 * In order: the one that the pod names, the first that matches an entry of its node selector, the
 * first that lists its scheduler name, and the policy's first.
 */
#pragma once

#include "engine/state.h"

/* NULL for another scheduler's pod. */
const struct pipeline *profiles_choose(const struct engine *engine, const struct pod *pod);
/* True if the pod names a profile that doesn't exist. It is still berth's, and must wait. */
bool profiles_lack(const struct engine *engine, const struct pod *pod);
void profiles_describe_lack(const struct engine *engine, const struct pod *pod, struct text *out);
