/* decoding.h - what tests of decoders share. */
#pragma once

#include "codec/value.h"
#include "model/object.h"

/* One YAML document. A syntax error fails the test. */
const struct value *parse_yaml(struct arena *arena, const char *yaml);
/* Gives the object back, and owns it until release_kept_objects. Accepts NULL. */
void *keep_object(void *object);
void release_kept_objects(void);
