/* backoff.h - delays that double with each failure, with jitter so that clients spread out. */
#pragma once

#include "base/util.h"

/* A number from lowest to highest, both included, that differs between processes. */
int64_t jitter_between(int64_t lowest, int64_t highest);
/* The delay after this many failures in a row, from 1: between half of and all of the doubled
 * `first`, which stops growing at `longest`. */
millis backoff_delay(int failures, millis first, millis longest);
