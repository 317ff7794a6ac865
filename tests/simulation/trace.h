/* trace.h - tells a traced history on standard output, and reports a failure of any history.
 * Lines that are indented are the leader's. */
#pragma once

#include "history.h"

extern const char *const record_kind_names[RECORD_KINDS];
extern const char *const resource_names[RESOURCE_KINDS];

void trace(const struct history *history, const char *format, ...) PRINTF_LIKE(2);
void trace_record(const struct history *history, const char *prefix, const struct record *record);
void trace_effect(const struct history *history, const struct effect *effect);
void trace_workload(const struct history *history, int number);
void trace_configuration(const struct history *history);

/* Says what went wrong and aborts, as a failed assertion or a sanitizer would. */
_Noreturn void history_fail(const struct history *history, const char *format, ...) PRINTF_LIKE(2);
