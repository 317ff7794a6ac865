/* amounts.h - resources as queues.yaml writes them: whole numbers, with CPU called vcore. */
#pragma once

#include "dialect/config.h"

/* berth's name for the resource that the entry's key names, in the policy's arena. NULL, with a
 * warning, for one that YuniKorn would never find in a pod. */
atom yunikorn_resource(struct config *config, const struct value *entry);
/* Reads and reports a mapping, which may be NULL, into the policy's arena. */
bool yunikorn_read_amounts(struct config *config, const struct value *mapping,
                           struct resources *out, struct error *error);
/* Fails at `place`, saying that `what` is more than `bound_name`, if any resource that both lists
 * name is. */
bool yunikorn_check_within(const struct value *place, const char *what,
                           const struct resources *amounts, const char *bound_name,
                           const struct resources *bound, struct error *error);
/* Empties a list of nothing but zeros, which sets no limit. True if the list is then empty. */
bool yunikorn_unset_if_zero(struct resources *resources);
