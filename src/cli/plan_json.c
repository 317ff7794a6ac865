/* plan_json.c - the JSON of `plan` and `explain`. Its names are a promise: add, but never rename.
 */
#include <math.h>
#include <stdio.h>

#include "cli/plan_output.h"
#include "codec/json_writer.h"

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

void print_plan_json(const struct plan *plan)
{
    struct text text = {0};
    struct json_writer json = {.out = &text, .indented = true};

    json_begin_object(&json, NULL);
    json_begin_array(&json, "placed");
    VECTOR_EACH (record, &plan->placed) {
        json_begin_object(&json, NULL);
        json_string(&json, "pod", (*record)->id);
        json_string(&json, "node", (*record)->node);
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

    json_begin_array(&json, "evicted");
    json_end_array(&json);

    json_begin_object(&json, "stats");
    json_double(&json, "loadSeconds", to_microseconds(plan->load_seconds));
    json_double(&json, "scheduleSeconds", to_microseconds(plan->schedule_seconds));
    json_end_object(&json);
    end_document(&json);
}

static void write_verdict(struct json_writer *json, const struct node_verdict *verdict)
{
    json_begin_object(json, NULL);
    json_string(json, "name", verdict->name);
    json_bool(json, "feasible", verdict->feasible);
    if (verdict->feasible) {
        json_double(json, "total", verdict->total);
        json_begin_object(json, "scores");
        VECTOR_EACH (score, &verdict->scores)
            json_double(json, score->plugin, score->score);
        json_end_object(json);
    } else {
        json_begin_array(json, "reasons");
        VECTOR_EACH (reason, &verdict->reasons)
            json_string(json, NULL, *reason);
        json_end_array(json);
    }
    end_entry(json);
}

void print_explanation_json(const struct plan *plan)
{
    const struct explanation *explanation = &plan->explanation;
    struct text text = {0};
    struct json_writer json = {.out = &text, .indented = true};

    json_begin_object(&json, NULL);
    json_string(&json, "pod", plan->explained->id);
    json_string(&json, "node", explanation->node);
    if (plan->explained->outcome == OUTCOME_PENDING)
        json_string(&json, "reason", reason_name(explanation->reason));
    json_string(&json, "message", explanation->message);
    json_begin_array(&json, "nodes");
    VECTOR_EACH (verdict, &explanation->nodes)
        write_verdict(&json, verdict);
    json_end_array(&json);
    end_document(&json);
}
