/* time.h - moments and durations as Kubernetes writes them. */
#pragma once

#include "base/util.h"

enum {
    TIME_TEXT_SIZE = 32
};

/* RFC 3339, with any offset. Digits below a millisecond are dropped. False for NULL. */
bool time_parse(const char *text, millis *moment);
/* Both return the buffer. "2025-01-02T03:04:05Z": */
const char *time_format(millis moment, char buffer[static TIME_TEXT_SIZE]);
/* A MicroTime, with exactly six decimals: "2025-01-02T03:04:05.678000Z". */
const char *time_format_micro(millis moment, char buffer[static TIME_TEXT_SIZE]);

/* Go's syntax: "1h30m", "1.5s", "-250ms", "0". What is below a millisecond is dropped. */
bool duration_parse(const char *text, millis *duration);
/* "1h30m", "1.5s", "250ms", "0s". Returns the buffer. */
const char *duration_format(millis duration, char buffer[static TIME_TEXT_SIZE]);
