#include "serve/metrics.h"

#include "serve/prometheus.h"

static void write_reloads(const struct reload_counts *counts, struct text *out)
{
    const char *name = "berth_config_reloads_total";

    metric_begin(out, name, METRIC_COUNTER, "Reloads of the configuration since the start.");
    metric_sample(out, name, METRIC_LABELS({"result", "applied"}), (double)counts->applied);
    metric_sample(out, name, METRIC_LABELS({"result", "rejected"}), (double)counts->rejected);
}

static void write_status(const struct run_status *status, struct text *out)
{
    metric_begin(out, "berth_leading", METRIC_GAUGE, "1 while this instance may decide and write.");
    metric_sample(out, "berth_leading", NULL, status->leading);
    metric_begin(out, "berth_steps_total", METRIC_COUNTER,
                 "Times that the engine has looked for work.");
    metric_sample(out, "berth_steps_total", NULL, (double)status->steps);
}

void serve_metrics(const struct site *site, struct http_reply *reply)
{
    reply->content_type = PROMETHEUS_CONTENT_TYPE;
    write_reloads(site->reloads, &reply->body);
    write_status(site->status ? site->status : &(struct run_status){0}, &reply->body);
}
