#include "serve/prometheus.h"

#include <inttypes.h>
#include <string.h>

static void append_escaped(struct text *out, const char *string, const char *special)
{
    for (; *string; string++) {
        if (strchr(special, *string))
            text_append_char(out, '\\');
        if (*string == '\n')
            text_append_char(out, 'n');
        else
            text_append_char(out, *string);
    }
}

void metric_begin(struct text *out, const char *name, enum metric_type type, const char *help)
{
    static const char *const types[] = {
        [METRIC_COUNTER] = "counter", [METRIC_GAUGE] = "gauge", [METRIC_HISTOGRAM] = "histogram"};

    text_format(out, "# HELP %s ", name);
    append_escaped(out, help, "\\\n");
    text_format(out, "\n# TYPE %s %s\n", name, types[type]);
}

void metric_sample(struct text *out, const char *name, const struct metric_label *labels,
                   double value)
{
    text_append(out, name);
    for (const struct metric_label *label = labels; label && label->name; label++) {
        text_format(out, "%c%s=\"", label == labels ? '{' : ',', label->name);
        append_escaped(out, label->value, "\\\n\"");
        text_append(out, label[1].name ? "\"" : "\"}");
    }
    text_format(out, " %.15g\n", value);
}

void metric_counter(struct text *out, const char *name, const char *help, uint64_t count)
{
    metric_begin(out, name, METRIC_COUNTER, help);
    metric_sample(out, name, NULL, (double)count);
}

void metric_gauge(struct text *out, const char *name, const char *help, double value)
{
    metric_begin(out, name, METRIC_GAUGE, help);
    metric_sample(out, name, NULL, value);
}

void metric_histogram(struct text *out, const char *name, const char *help,
                      const struct histogram *histogram)
{
    uint64_t count = 0;

    metric_begin(out, name, METRIC_HISTOGRAM, help);
    for (size_t i = 0; i < HISTOGRAM_BOUNDS; i++) {
        count += histogram->counts[i];
        text_format(out, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", name, histogram_bounds[i], count);
    }
    count += histogram->counts[HISTOGRAM_BOUNDS];
    text_format(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", name, count);
    text_format(out, "%s_sum %.15g\n", name, histogram->seconds);
    text_format(out, "%s_count %" PRIu64 "\n", name, count);
}
