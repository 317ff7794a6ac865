/* start_mark.h - a start mark as an annotation: "v1,MINIMUM,NEWEST,DIGEST". The time is in
 * milliseconds since the epoch, and the digest is 16 hexadecimal digits. */
#pragma once

#include "model/gang.h"

#define START_MARK_KEY "berth.dev/gang-start"

enum {
    START_MARK_TEXT_SIZE = 64
};

/* Returns the buffer. */
const char *start_mark_format(const struct start_mark *mark,
                              char buffer[static START_MARK_TEXT_SIZE]);
/* Zeroed for NULL, and for any text that start_mark_format would not have written. */
struct start_mark start_mark_parse(const char *text);
