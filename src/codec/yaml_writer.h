/* yaml_writer.h - a value tree as YAML for people to read and edit. */
#pragma once

#include "codec/value.h"

/* Appends one document, which ends in a newline and reads back as the same tree. Invalid UTF-8 is
 * written as U+FFFD. Lists and mappings of scalars that fit on a line are written on one. */
void yaml_write(struct text *out, const struct value *document);
