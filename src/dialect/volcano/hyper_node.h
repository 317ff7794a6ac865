/* hyper_node.h - Volcano's HyperNode, as a network domain. A decoder for the table in kinds.h. */
#pragma once

#include "dialect/kinds.h"

struct object *hyper_node_decode(const struct value *value, const struct decode_options *options,
                                 struct error *error);
