/* objects.h - the decoders of the core kinds, for the table in kinds.h, which describes them. */
#pragma once

#include "dialect/kinds.h"

struct object *pod_decode(const struct value *value, const struct decode_options *options,
                          struct error *error);
struct object *node_decode(const struct value *value, const struct decode_options *options,
                           struct error *error);
