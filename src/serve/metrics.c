/* metrics.c - what this process has done. Every counter is there from the start, as a zero. */
#include "serve/metrics.h"

#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "kube/writer.h"
#include "model/activity.h"
#include "serve/prometheus.h"
#include "serve/tracing/tracer.h"

static void write_reloads(const struct reload_counts *counts, struct text *out)
{
    const char *name = "berth_config_reloads_total";

    metric_begin(out, name, METRIC_COUNTER, "Reloads of the configuration since the start.");
    metric_sample(out, name, METRIC_LABELS({"result", "applied"}), (double)counts->applied);
    metric_sample(out, name, METRIC_LABELS({"result", "rejected"}), (double)counts->rejected);
    metric_gauge(out, "berth_config_last_reload_successful",
                 "0 while the latest configuration is rejected, and an older one is in force.",
                 !counts->last_rejected);
}

static void write_status(const struct run_status *status, bool ready, struct text *out)
{
    metric_begin(out, "berth_build_info", METRIC_GAUGE, "Always 1.");
    metric_sample(out, "berth_build_info", METRIC_LABELS({"version", BERTH_VERSION}), 1);
    metric_gauge(out, "berth_ready", "1 while /readyz answers 200.", ready);
    metric_gauge(out, "berth_leading", "1 while this instance may decide and write.",
                 status->leading);
    metric_counter(out, "berth_terms_total", "Times that this instance has begun to lead.",
                   status->terms);
    metric_counter(out, "berth_steps_total", "Times that the engine has looked for work.",
                   status->steps);
}

static void write_binds(const struct activity *activity, struct text *out)
{
    const char *name = "berth_binds_total";

    metric_begin(out, name, METRIC_COUNTER, "Pods bound, and binds that the server refused.");
    metric_sample(out, name, METRIC_LABELS({"result", "bound"}), (double)activity->binds);
    metric_sample(out, name, METRIC_LABELS({"result", "failed"}), (double)activity->failed_binds);
    metric_histogram(out, "berth_pod_scheduling_duration_seconds",
                     "From a pod's creation, or the lifting of its gates, until it is bound.",
                     &activity->scheduling_times);
    metric_histogram(out, "berth_bind_duration_seconds",
                     "From the decision to bind a pod until the server confirms it.",
                     &activity->bind_times);
    metric_histogram(out, "berth_step_duration_seconds",
                     "Steps of the engine, each of which may place many pods.", &activity->steps);
}

static void write_evictions(const struct activity *activity, struct text *out)
{
    const char *name = "berth_evictions_total";

    metric_begin(out, name, METRIC_COUNTER, "Pods evicted, by the rule that allowed it.");
    for (enum eviction_rule rule = 0; rule < EVICTION_RULE_COUNT; rule++)
        metric_sample(out, name, METRIC_LABELS({"rule", eviction_rule_name(rule)}),
                      (double)activity->evictions[rule]);
    metric_counter(out, "berth_eviction_failures_total", "Evictions that the server refused.",
                   activity->failed_evictions);
}

static void write_lanes(const struct writer *writer, struct text *out)
{
    static const char *const lanes[LANE_COUNT] = {"bind", "status", "event"};
    static const struct {
        const char *name;
        enum metric_type type;
        const char *help;
    } metrics[] = {
        {"berth_write_requests_total", METRIC_COUNTER, "Requests sent for writes, with retries."},
        {"berth_write_request_failures_total", METRIC_COUNTER, "Such requests that failed."},
        {"berth_writes_dropped_total", METRIC_COUNTER, "Writes refused for good, or pushed out."},
        {"berth_writes_pending", METRIC_GAUGE, "Writes that are queued or in flight."},
    };

    for (size_t i = 0; i < ARRAY_LEN(metrics); i++) {
        metric_begin(out, metrics[i].name, metrics[i].type, metrics[i].help);
        for (enum lane lane = 0; lane < LANE_COUNT; lane++) {
            struct lane_counts counts =
                writer ? writer_counts(writer, lane) : (struct lane_counts){0};
            uint64_t values[] = {counts.sent, counts.failed, counts.dropped, counts.pending};

            metric_sample(out, metrics[i].name, METRIC_LABELS({"lane", lanes[lane]}),
                          (double)values[i]);
        }
    }
}

static void write_spans(struct span_counts counts, struct text *out)
{
    const char *name = "berth_spans_total";

    metric_begin(out, name, METRIC_COUNTER, "Spans that the collector took, and those given up.");
    metric_sample(out, name, METRIC_LABELS({"result", "exported"}), (double)counts.exported);
    metric_sample(out, name, METRIC_LABELS({"result", "dropped"}), (double)counts.dropped);
    metric_gauge(out, "berth_spans_pending", "Spans that are queued or in flight.",
                 (double)counts.queued);
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* Under the names that every Prometheus client gives them. */
static void write_process(struct text *out)
{
    struct rusage usage = {0};
    FILE *statm = fopen("/proc/self/statm", "re");
    char line[128];

    getrusage(RUSAGE_SELF, &usage);
    metric_begin(out, "process_cpu_seconds_total", METRIC_COUNTER, "User and system time.");
    metric_sample(out, "process_cpu_seconds_total", NULL,
                  seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime));
    if (!statm)
        return;

    const char *resident_pages = fgets(line, sizeof(line), statm) ? strchr(line, ' ') : NULL;

    if (resident_pages)
        metric_gauge(out, "process_resident_memory_bytes", "Resident memory.",
                     strtod(resident_pages, NULL) * (double)sysconf(_SC_PAGESIZE));
    fclose(statm);
}

void serve_metrics(const struct website *site, const struct request *request,
                   struct http_reply *reply)
{
    static const struct activity no_activity;
    const struct activity *activity = site->activity ? site->activity : &no_activity;
    struct text *out = &reply->body;

    (void)request;
    reply->content_type = PROMETHEUS_CONTENT_TYPE;
    write_status(site->status ? site->status : &(struct run_status){0},
                 site->is_ready(site->context), out);
    write_reloads(site->reloads, out);
    write_binds(activity, out);
    write_evictions(activity, out);
    write_lanes(site->writer, out);
    write_spans(tracer_counts(site->tracer), out);
    write_process(out);
    if (site->engine)
        metrics_write_cluster(site->engine, loop_now(site->loop), out);
}
