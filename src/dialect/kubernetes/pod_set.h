/* pod_set.h - the decoders of namespaces and of the kinds that select pods, for the table in
 * kinds.h, which describes them. */
#pragma once

#include "dialect/kubernetes/decoder.h"

struct object *namespace_decode(const struct value *value, const struct decode_options *options,
                                struct error *error);
struct object *service_decode(const struct value *value, const struct decode_options *options,
                              struct error *error);
struct object *replica_set_decode(const struct value *value, const struct decode_options *options,
                                  struct error *error);
struct object *stateful_set_decode(const struct value *value, const struct decode_options *options,
                                   struct error *error);
struct object *replication_controller_decode(const struct value *value,
                                             const struct decode_options *options,
                                             struct error *error);

/* The selector in the spec of an object of one of those kinds. A controller that has none selects
 * its template's labels. */
struct selector read_pod_set_selector(struct decoder *decoder, struct arena *arena,
                                      enum object_kind kind, const struct value *spec);
