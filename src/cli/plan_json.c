/* plan_json.c - the JSON of `plan` and `explain`. Its names are a promise: add, but never rename.
 */
#include <math.h>
#include <stdio.h>

#include "cli/plan_output.h"
#include "dialect/berth/explanation.h"

enum {
    FLUSH_BYTES = 1 << 16
};

static void flush(struct text *text)
{
    fwrite(text->bytes, 1, text->length, stdout);
    text_truncate(text, 0);
}

static void end_entry(struct json_writer *json)
{
    json_end_object(json);
    if (json->out->length >= FLUSH_BYTES)
        flush(json->out);
}

static void end_document(struct json_writer *json)
{
    json_end_object(json);
    text_append_char(json->out, '\n');
    flush(json->out);
    text_free(json->out);
}

static double to_microseconds(double seconds)
{
    return round(seconds * 1e6) / 1e6;
}

static void write_queue(struct json_writer *json, const struct queue_view *queue)
{
    const struct queue_settings *settings = queue->settings;

    json_begin_object(json, NULL);
    json_string(json, "path", queue->path);
    json_string(json, "name", queue->name);
    json_bool(json, "leaf", queue->is_leaf);
    json_bool(json, "dynamic", queue->is_dynamic);
    json_string(json, "state",
                queue->is_draining ? "Draining"
                : settings->closed ? "Closed"
                                   : "Open");
    json_integer(json, "weight", MAX(settings->weight, 1));
    quantities_write(json, "guaranteed", &settings->guaranteed);
    quantities_write(json, "deserved", &settings->deserved);
    quantities_write(json, "maximum", &settings->maximum);
    if (settings->max_jobs)
        json_integer(json, "maxJobs", settings->max_jobs);
    else
        json_null(json, "maxJobs");
    quantities_write(json, "used", &queue->used);
    quantities_write(json, "pending", &queue->pending);
    json_integer(json, "runningJobs", (int64_t)queue->running_jobs);
    json_integer(json, "waitingPods", (int64_t)queue->waiting_pods);
    end_entry(json);
}

static void write_job(struct json_writer *json, const struct job_view *job)
{
    static const char *const states[] = {
        [JOB_ACCEPTED] = "Accepted", [JOB_RUNNING] = "Running", [JOB_COMPLETING] = "Completing",
        [JOB_REJECTED] = "Rejected", [JOB_FAILED] = "Failed",
    };

    json_begin_object(json, NULL);
    json_string(json, "namespace", job->namespace);
    json_string(json, "name", job->name);
    json_string(json, "queue", job->queue);
    json_string(json, "user", job->user);
    json_string(json, "state", states[job->state]);
    if (job->state == JOB_REJECTED)
        json_string(json, "message", job->refusal);
    quantities_write(json, "used", &job->used);
    quantities_write(json, "pending", &job->pending);
    json_integer(json, "placedPods", (int64_t)job->placed_pods);
    json_integer(json, "waitingPods", (int64_t)job->waiting_pods);
    end_entry(json);
}

static void write_queues_and_jobs(struct json_writer *json, const struct engine *engine)
{
    struct arena arena = {0};
    struct queue_views queues;
    struct job_views jobs;

    engine_view_queues(engine, &arena, &queues);
    json_begin_array(json, "queues");
    VECTOR_EACH (queue, &queues)
        write_queue(json, queue);
    json_end_array(json);

    engine_view_jobs(engine, &arena, &jobs);
    json_begin_array(json, "jobs");
    VECTOR_EACH (job, &jobs)
        write_job(json, job);
    json_end_array(json);
    arena_free(&arena);
}

static void write_evictions(struct json_writer *json, const struct pod_records *victims)
{
    json_begin_array(json, "evicted");
    VECTOR_EACH (victim, victims) {
        struct eviction_view eviction = eviction_of(*victim);

        eviction_write(json, &eviction);
    }
    json_end_array(json);
}

static void write_gpus(struct json_writer *json, const struct pod_record *record)
{
    if (!record->gpus.count)
        return;
    json_begin_array(json, "gpus");
    VECTOR_EACH (number, &record->gpus)
        json_integer(json, NULL, *number);
    json_end_array(json);
}

/* Pods are placed in another order than they lie in memory. An ID lies just after its record. */
static void prefetch_ahead(const struct pod_records *records, struct pod_record *const *current)
{
    enum {
        DISTANCE = 8
    };

    if (records->items + records->count - current <= DISTANCE)
        return;
    __builtin_prefetch(current[DISTANCE]);
    __builtin_prefetch(&current[DISTANCE]->node);
    __builtin_prefetch(current[DISTANCE] + 1);
}

void print_plan_json(const struct plan *plan)
{
    struct text text = {0};
    struct json_writer json = {.out = &text, .indented = true};

    json_begin_object(&json, NULL);
    json_begin_array(&json, "placed");
    VECTOR_EACH (record, &plan->placed) {
        prefetch_ahead(&plan->placed, record);
        json_begin_object(&json, NULL);
        json_string(&json, "pod", (*record)->id);
        json_string(&json, "node", (*record)->node);
        write_gpus(&json, *record);
        end_entry(&json);
    }
    json_end_array(&json);

    json_begin_array(&json, "pending");
    VECTOR_EACH (record, &plan->manifests.roster.records) {
        if ((*record)->outcome != OUTCOME_PENDING)
            continue;
        json_begin_object(&json, NULL);
        json_string(&json, "pod", (*record)->id);
        json_string(&json, "reason", reason_name((*record)->reason));
        json_string(&json, "message", (*record)->message);
        end_entry(&json);
    }
    json_end_array(&json);

    write_evictions(&json, &plan->evicted);
    write_queues_and_jobs(&json, plan->engine);

    json_begin_object(&json, "stats");
    json_double(&json, "loadSeconds", to_microseconds(plan->load_seconds));
    json_double(&json, "scheduleSeconds", to_microseconds(plan->schedule_seconds));
    json_end_object(&json);
    end_document(&json);
}

void print_explanation_json(const struct explanation *explanation)
{
    struct text text = {0};

    explanation_write(&(struct json_writer){.out = &text, .indented = true}, explanation);
    puts(text_string(&text));
    text_free(&text);
}
