/* quota.h - ResourceQuotas, and the names that they give to resources. */
#pragma once

#include "dialect/kubernetes/decoder.h"

/* Keeps only what pods request, under its plain name: "requests.cpu" becomes "cpu", "count/pods"
 * becomes "pods", and "limits.cpu" and "secrets" go. Of two amounts for one name, the less stays.
 */
struct resources read_quota_resources(struct decoder *decoder, struct arena *arena,
                                      const struct value *value);

/* For the table in kinds.h. A quota with scopes limits only some pods, so it is left empty. */
struct object *resource_quota_decode(const struct value *value,
                                     const struct decode_options *options, struct error *error);
