/* scalars.h - the strings, names and counts of queues.yaml.
 * As with value.h's readers, an absent value is no fault and leaves *out alone. */
#pragma once

#include "dialect/config.h"

/* YuniKorn reads any scalar as the string that was written, so a queue may be called no or 010. */
bool yunikorn_string(const struct value *value, const char **out, struct error *error);
/* The same in lower case, in the arena. */
bool yunikorn_word(struct arena *arena, const struct value *value, const char **out,
                   struct error *error);
/* A list of strings, in the policy's arena. */
bool yunikorn_names(struct config *config, const struct value *list, struct atoms *out,
                    struct error *error);
/* The mapping's maxapplications, which is reported. */
bool yunikorn_max_applications(struct config *config, const struct value *mapping, int32_t *out,
                               struct error *error);

bool yunikorn_is_user_name(const char *name);
bool yunikorn_is_group_name(const char *name);
/* Fails at `place` unless the bytes can be one part of a queue's path. */
bool yunikorn_check_queue_name(const struct value *place, const char *name, size_t length,
                               struct error *error);
