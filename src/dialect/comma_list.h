/* comma_list.h - lists that are written in one string: "a, b,c". */
#pragma once

#include "base/text.h"

/* Sets `item` to the next item that is not blank, without the space around it, and moves *rest
 * past it. False if there is none. */
bool comma_list_next(const char **rest, struct text *item);
