/* selector_text.h - a label selector as kubectl takes it: "zone=a,tier in (x,y),!spot". */
#pragma once

#include "base/error.h"
#include "model/instance.h"

/* The territory's text is the same for selectors that differ only in order, spacing, repetition or
 * the spelling of an operator. A blank selector matches everything, and its text is "". */
bool territory_parse(const char *text, struct arena *arena, struct territory *out,
                     struct error *error);
