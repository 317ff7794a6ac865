/* prometheus.h - metrics in Prometheus' text format, appended to a text.
 *
 *     metric_begin(&out, "berth_binds_total", METRIC_COUNTER, "Pods bound.");
 *     metric_sample(&out, "berth_binds_total", METRIC_LABELS({"result", "ok"}), 3);
 *
 * A metric's samples must directly follow its beginning. Names are trusted; values are escaped.
 */
#pragma once

#include "base/histogram.h"
#include "base/text.h"

#define PROMETHEUS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

enum metric_type {
    METRIC_COUNTER,
    METRIC_GAUGE,
    METRIC_HISTOGRAM,
};

struct metric_label {
    const char *name;
    const char *value;
};

#define METRIC_LABELS(...) ((const struct metric_label[]){__VA_ARGS__, {0}})

void metric_begin(struct text *out, const char *name, enum metric_type type, const char *help);
/* The labels end with a zeroed one, and may be NULL. */
void metric_sample(struct text *out, const char *name, const struct metric_label *labels,
                   double value);

/* Each of these writes a whole metric that has no labels. */
void metric_counter(struct text *out, const char *name, const char *help, uint64_t count);
void metric_gauge(struct text *out, const char *name, const char *help, double value);
void metric_histogram(struct text *out, const char *name, const char *help,
                      const struct histogram *histogram);
