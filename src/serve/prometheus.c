#include "serve/prometheus.h"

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
    static const char *const types[] = {[METRIC_COUNTER] = "counter", [METRIC_GAUGE] = "gauge"};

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
    text_format(out, " %.17g\n", value);
}
