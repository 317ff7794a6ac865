/* yaml_scalar.h - what an unquoted YAML 1.1 scalar means. For the YAML reader and writer. */
#pragma once

#include "codec/value.h"

/* Turns a string value into the null, boolean or number that it spells, if any. A number's text is
 * then valid JSON. Dates, base-60 numbers, .inf and .nan stay strings. */
void yaml_resolve_scalar(struct arena *arena, struct value *value);
