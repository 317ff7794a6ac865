/* queue_settings.h - the settings of one queue, or of a template, in berth's own format. */
#pragma once

#include "dialect/berth/sections.h"

/* Reads the settings among the mapping's keys. It may also have up to four `other_keys`. */
struct queue_settings read_queue_settings(struct decoder *decoder, struct arena *arena,
                                          const struct value *mapping,
                                          const char *const *other_keys);
/* Leaves out each setting that is zero. */
void write_queue_settings(const struct queue_settings *settings, struct arena *arena,
                          struct value *mapping);

/* Fails at `source` if an amount is past the limit: "SUBJECT cpu 3, more than LIMIT_NAME of 2". */
void check_within(struct decoder *decoder, const struct value *source, const char *subject,
                  const struct resources *amounts, const char *limit_name,
                  const struct resources *limit);

/* Indexed by enum job_order; ends with NULL. */
extern const char *const job_order_names[];
