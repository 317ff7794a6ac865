#include "dialect/berth/explanation.h"

#include "model/quantity.h"

/* Writing */

void quantities_write(struct json_writer *json, const char *key, const struct resources *resources)
{
    char buffer[QUANTITY_TEXT_SIZE];

    json_begin_object(json, key);
    VECTOR_EACH (amount, resources)
        json_string(json, amount->name, amount_format(amount->name, amount->value, buffer));
    json_end_object(json);
}

void eviction_write(struct json_writer *json, const struct eviction_view *eviction)
{
    json_begin_object(json, NULL);
    json_string(json, "pod", eviction->pod);
    json_string(json, "for", eviction->claimant);
    json_string(json, "node", eviction->node);
    json_string(json, "message", eviction->message);
    json_end_object(json);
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
    json_end_object(json);
}

static void write_position(struct json_writer *json, const struct position *position)
{
    if (!position->queue) {
        json_null(json, "position");
        return;
    }
    json_begin_object(json, "position");
    json_integer(json, "place", position->place);
    json_integer(json, "of", position->of);
    json_string(json, "queue", position->queue);
    json_end_object(json);
}

void explanation_write(struct json_writer *json, const struct explanation *explanation)
{
    bool waits = explanation->state == STATE_WAITING;

    json_begin_object(json, NULL);
    json_string(json, "pod", explanation->pod);
    json_string(json, "gang", explanation->gang);
    quantities_write(json, "request", &explanation->request);
    json_string(json, "state", pod_status_names[explanation->state]);
    json_string(json, "node", explanation->node);
    if (waits)
        json_string(json, "reason", reason_name(explanation->reason));
    json_string(json, "cause", waits ? obstacle_names[explanation->obstacle] : NULL);
    json_string(json, "message", explanation->message);
    write_position(json, &explanation->position);
    json_string(json, "nearestMiss", explanation->nearest_miss);
    if (explanation->state == STATE_EVICTED)
        json_string(json, "evictedFor", explanation->eviction.claimant);
    json_string(json, "preemption", explanation->preemption);
    json_begin_array(json, "victims");
    VECTOR_EACH (victim, &explanation->victims)
        eviction_write(json, victim);
    json_end_array(json);
    json_begin_array(json, "nodes");
    VECTOR_EACH (verdict, &explanation->nodes)
        write_verdict(json, verdict);
    json_end_array(json);
    json_end_object(json);
}

/* Reading */

static const char *text_or_empty(const char *text)
{
    return text ? text : "";
}

/* The first stands for a word that is absent or unknown. */
static int index_of(const char *word, const char *const *names)
{
    for (int i = 0; names[i]; i++) {
        if (string_equal(word, names[i]))
            return i;
    }
    return 0;
}

static enum reason reason_named(const char *word)
{
    enum reason reason = REASON_COUNT - 1;

    while (reason != REASON_UNSCHEDULABLE && !string_equal(word, reason_name(reason)))
        reason--;
    return reason;
}

static bool read_request(const struct value *request, struct arena *arena, struct resources *out,
                         struct error *error)
{
    if (!value_check_object(request, error))
        return false;
    VALUE_EACH (amount, request) {
        quantity parsed;

        if (!amount->text || !quantity_parse(amount->text, &parsed))
            return value_fail(amount, error, "is not a quantity");
        resources_set(out, arena, amount->key,
                      quantity_to_amount(parsed, arena_atom(arena, amount->key)));
    }
    return true;
}

static bool read_verdict(const struct value *item, struct arena *arena, struct node_verdict *out,
                         struct error *error)
{
    const struct value *scores = value_get(item, "scores");

    out->name = text_or_empty(value_text_at(item, "name"));
    VALUE_EACH (reason, value_get(item, "reasons"))
        *arena_append(arena, &out->reasons) = text_or_empty(reason->text);
    if (!value_check_object(scores, error))
        return false;
    VALUE_EACH (score, scores) {
        struct plugin_score *read = arena_append(arena, &out->scores);

        read->plugin = score->key;
        if (!value_as_double(score, &read->score, error))
            return false;
    }
    return value_as_bool(value_get(item, "feasible"), &out->feasible, error) &&
           value_as_double(value_get(item, "total"), &out->total, error);
}

bool explanation_read(const struct value *root, struct arena *arena, struct explanation *out,
                      struct error *error)
{
    const struct value *nodes = value_get(root, "nodes");
    size_t next = 0;

    *out = (struct explanation){
        .pod = value_text_at(root, "pod"),
        .gang = value_text_at(root, "gang"),
        .state = index_of(value_text_at(root, "state"), pod_status_names),
        .node = value_text_at(root, "node"),
        .message = text_or_empty(value_text_at(root, "message")),
        .reason = reason_named(value_text_at(root, "reason")),
        .obstacle = index_of(value_text_at(root, "cause"), obstacle_names),
        .position.queue = value_text_at(root, "position.queue"),
        .nearest_miss = value_text_at(root, "nearestMiss"),
        .preemption = value_text_at(root, "preemption"),
    };
    if (!out->pod)
        return error_set(error, "it names no pod");
    arena_slice(arena, &out->nodes, nodes ? nodes->count : 0);
    VALUE_EACH (item, nodes) {
        if (!read_verdict(item, arena, &out->nodes.items[next++], error))
            return false;
    }
    return read_request(value_get(root, "request"), arena, &out->request, error) &&
           value_as_integer(value_at(root, "position.place"), 0, INT64_MAX, &out->position.place,
                            error) &&
           value_as_integer(value_at(root, "position.of"), 0, INT64_MAX, &out->position.of, error);
}
