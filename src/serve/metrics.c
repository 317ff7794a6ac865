#include "serve/metrics.h"

#include "serve/prometheus.h"

static void write_reloads(const struct reload_counts *counts, struct text *out)
{
    const char *name = "berth_config_reloads_total";

    metric_begin(out, name, METRIC_COUNTER, "Reloads of the configuration since the start.");
    metric_sample(out, name, METRIC_LABELS({"result", "applied"}), (double)counts->applied);
    metric_sample(out, name, METRIC_LABELS({"result", "rejected"}), (double)counts->rejected);
}

void serve_metrics(const struct site *site, struct http_reply *reply)
{
    reply->content_type = PROMETHEUS_CONTENT_TYPE;
    write_reloads(site->reloads, &reply->body);
}
