/* The JSON of `replay`. Its names are a promise: add, but never rename. */
#include <math.h>
#include <stdio.h>

#include "cli/replay/comparison.h"
#include "codec/json_writer.h"

enum {
    TIMELINE_INTERVALS = 200
};

static void flush(struct json_writer *json)
{
    fwrite(json->out->bytes, 1, json->out->length, stdout);
    text_truncate(json->out, 0);
}

static void write_figure(struct json_writer *json, const char *key, double figure)
{
    json_double(json, key, round(figure * 1000) / 1000);
}

static void write_seconds(struct json_writer *json, const char *key, millis time)
{
    json_double(json, key, (double)time / 1000);
}

static void write_shares(struct json_writer *json, const char *key, struct shares shares)
{
    json_begin_object(json, key);
    write_figure(json, "gpu", shares.gpu);
    write_figure(json, "cpu", shares.cpu);
    write_figure(json, "memory", shares.memory);
    json_end_object(json);
}

static void begin_pod(struct json_writer *json, const struct pod_fate *fate)
{
    struct text id = {0};

    text_format(&id, "%s/%s", trace_pod_namespace(fate->pod), fate->pod->name);
    json_begin_object(json, NULL);
    flush(json);
    json_string(json, "pod", text_string(&id));
    text_free(&id);
}

static void write_place(struct json_writer *json, const struct pod_fate *fate)
{
    json_string(json, "node", fate->node);
    json_begin_array(json, "gpus");
    for (int device = 0; device < MOST_DEVICES; device++) {
        if (fate->devices >> device & 1)
            json_integer(json, NULL, device);
    }
    json_end_array(json);
}

static void write_placed(struct json_writer *json, const struct replay *replay)
{
    json_begin_array(json, "placed");
    VECTOR_EACH (fate, &replay->starts) {
        begin_pod(json, *fate);
        write_place(json, *fate);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_finished(struct json_writer *json, const struct replay *replay)
{
    json_begin_array(json, "finished");
    VECTOR_EACH (fate, &replay->fates) {
        if (!fate->done)
            continue;
        begin_pod(json, fate);
        write_place(json, fate);
        json_string(json, "queue", fate->queue);
        write_seconds(json, "arrival", fate->pod->arrival);
        write_seconds(json, "start", fate->start);
        write_seconds(json, "end", saturating_add(fate->start, fate->pod->run_time));
        write_seconds(json, "wait", fate->waited);
        json_integer(json, "evictions", fate->evictions);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_pending(struct json_writer *json, const struct replay *replay)
{
    json_begin_array(json, "pending");
    VECTOR_EACH (fate, &replay->fates) {
        if (fate->done)
            continue;
        begin_pod(json, fate);
        json_string(json, "reason", fate->reason);
        json_string(json, "message", fate->message);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_wait(struct json_writer *json, const char *key, const struct cohort *cohort,
                       millis wait)
{
    if (cohort->done)
        write_seconds(json, key, wait);
    else
        json_null(json, key);
}

static void write_cohort(struct json_writer *json, const char *key, const struct cohort *cohort)
{
    static const char *const percentile_keys[WAIT_PERCENTILES] = {"p50", "p90", "p99", "max"};

    json_begin_object(json, key);
    if (!key)
        json_string(json, "name", cohort->name);
    json_integer(json, "pods", (int64_t)cohort->pods);
    json_integer(json, "finished", (int64_t)cohort->done);
    write_wait(json, "mean", cohort, cohort->mean_wait);
    for (size_t i = 0; i < WAIT_PERCENTILES; i++)
        write_wait(json, percentile_keys[i], cohort, cohort->waits[i]);
    json_end_object(json);
}

static void write_waits(struct json_writer *json, const struct report *report)
{
    json_begin_object(json, "waits");
    write_cohort(json, "all", &report->all);
    json_begin_array(json, "bySize");
    for (size_t size = 0; size < SIZE_CLASSES; size++) {
        if (report->by_size[size].pods)
            write_cohort(json, NULL, &report->by_size[size]);
    }
    json_end_array(json);
    json_begin_array(json, "byQueue");
    VECTOR_EACH (queue, &report->by_queue)
        write_cohort(json, NULL, queue);
    json_end_array(json);
    json_end_object(json);
}

static void write_loss(struct json_writer *json, const struct cohort *cohort)
{
    json_integer(json, "evictions", cohort->evictions);
    json_integer(json, "pods", (int64_t)cohort->evicted_pods);
    write_figure(json, "gpuSeconds", cohort->lost_gpu_seconds);
    write_figure(json, "cpuSeconds", cohort->lost_cpu_seconds);
}

static void write_lost_work(struct json_writer *json, const struct report *report)
{
    json_begin_object(json, "lost");
    write_loss(json, &report->all);
    write_figure(json, "gpuPercent", report->lost_percent);
    json_begin_array(json, "byQueue");
    VECTOR_EACH (queue, &report->by_queue) {
        if (!queue->evictions)
            continue;
        json_begin_object(json, NULL);
        json_string(json, "name", queue->name);
        write_loss(json, queue);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_allocation(struct json_writer *json, const struct report *report,
                             const struct bounds *bounds)
{
    json_begin_object(json, "allocation");
    write_shares(json, "mean", report_interval(report, 0, report->last.at).allocated);
    write_shares(json, "peak", report->peak);
    json_begin_array(json, "timeline");
    for (size_t i = 1; i < bounds->count; i++) {
        struct interval mean = report_interval(report, bounds->items[i - 1], bounds->items[i]);

        json_begin_object(json, NULL);
        write_seconds(json, "from", bounds->items[i - 1]);
        write_seconds(json, "to", bounds->items[i]);
        write_shares(json, "allocated", mean.allocated);
        write_figure(json, "waiting", mean.waiting);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_report(struct json_writer *json, const struct comparison *comparison,
                         const struct report *report)
{
    struct bounds bounds = {0};

    if (comparison->fill) {
        write_placed(json, report->replay);
        return;
    }
    bounds_extend(&bounds, comparison_busy_end(comparison), TIMELINE_INTERVALS);
    bounds_extend(&bounds, comparison_end(comparison), TIMELINE_INTERVALS);
    write_seconds(json, "end", report->last.at);
    write_allocation(json, report, &bounds);
    write_waits(json, report);
    write_lost_work(json, report);
    write_finished(json, report->replay);
    write_pending(json, report->replay);
    vector_free(&bounds);
}

void print_replay_json(const struct comparison *comparison)
{
    struct text text = {0};
    struct json_writer json = {.out = &text};

    json_begin_object(&json, NULL);
    if (comparison->reports.count == 1) {
        write_report(&json, comparison, comparison->reports.items);
    } else {
        json_begin_array(&json, "policies");
        VECTOR_EACH (report, &comparison->reports) {
            json_begin_object(&json, NULL);
            json_string(&json, "name", report->name);
            write_report(&json, comparison, report);
            json_end_object(&json);
        }
        json_end_array(&json);
    }
    json_end_object(&json);
    puts(text_string(&text));
    text_free(&text);
}
