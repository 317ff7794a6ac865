/* The history as YuniKorn's event records, whose numbers start at 0 rather than 1. */
#include "serve/ws/parts.h"

enum {
    RECORDS_IN_A_SLICE = 200
};

/* The numbers are those of EventRecord in YuniKorn's scheduler interface. */
enum record_type {
    OF_REQUEST = 1,
    OF_APPLICATION = 2,
    OF_NODE = 3,
};

enum record_change {
    CHANGE_NONE,
    CHANGE_SET,
    CHANGE_ADD,
    CHANGE_REMOVE,
};

enum record_detail {
    DETAILS_NONE = 0,
    REQUEST_CANCEL = 100,
    REQUEST_TIMEOUT = 102,
    APP_ALLOC = 200,
    APP_REQUEST = 201,
    APP_REJECT = 202,
    APP_RUNNING = 206,
    APP_COMPLETED = 208,
    NODE_DECOMMISSION = 300,
    NODE_SCHEDULABLE = 302,
    NODE_CAPACITY = 304,
    NODE_RESERVATION = 306,
    ALLOC_CANCEL = 500,
    ALLOC_PREEMPT = 501,
};

static const struct record_form {
    enum record_type type;
    enum record_change change;
    enum record_detail detail;
    const char *message; /* if the happening has none */
} forms[HAPPENING_KIND_COUNT] = {
    [HAPPENED_POD_ADDED] = {OF_APPLICATION, CHANGE_ADD, APP_REQUEST, NULL},
    [HAPPENED_POD_WAITING] = {OF_REQUEST, CHANGE_NONE, DETAILS_NONE, NULL},
    [HAPPENED_POD_PLACED] = {OF_APPLICATION, CHANGE_ADD, APP_ALLOC, NULL},
    [HAPPENED_BIND_FAILED] = {OF_APPLICATION, CHANGE_REMOVE, ALLOC_CANCEL, NULL},
    [HAPPENED_POD_EVICTED] = {OF_APPLICATION, CHANGE_REMOVE, ALLOC_PREEMPT, NULL},
    [HAPPENED_POD_FAILED] = {OF_APPLICATION, CHANGE_REMOVE, REQUEST_TIMEOUT, NULL},
    [HAPPENED_POD_ENDED] = {OF_APPLICATION, CHANGE_REMOVE, ALLOC_CANCEL, NULL},
    [HAPPENED_POD_WITHDRAWN] = {OF_APPLICATION, CHANGE_REMOVE, REQUEST_CANCEL, NULL},
    [HAPPENED_RESERVED] = {OF_NODE, CHANGE_ADD, NODE_RESERVATION, NULL},
    [HAPPENED_UNRESERVED] = {OF_NODE, CHANGE_REMOVE, NODE_RESERVATION, NULL},
    [HAPPENED_JOB_ADDED] = {OF_APPLICATION, CHANGE_ADD, DETAILS_NONE, NULL},
    [HAPPENED_JOB_REJECTED] = {OF_APPLICATION, CHANGE_SET, APP_REJECT, NULL},
    [HAPPENED_JOB_STARTED] = {OF_APPLICATION, CHANGE_SET, APP_RUNNING, NULL},
    [HAPPENED_JOB_ENDED] = {OF_APPLICATION, CHANGE_SET, APP_COMPLETED, NULL},
    [HAPPENED_NODE_ADDED] = {OF_NODE, CHANGE_ADD, DETAILS_NONE, NULL},
    [HAPPENED_NODE_RESIZED] = {OF_NODE, CHANGE_SET, NODE_CAPACITY, NULL},
    [HAPPENED_NODE_CORDONED] = {OF_NODE, CHANGE_SET, NODE_SCHEDULABLE, "schedulable: false"},
    [HAPPENED_NODE_UNCORDONED] = {OF_NODE, CHANGE_SET, NODE_SCHEDULABLE, "schedulable: true"},
    [HAPPENED_NODE_REMOVED] = {OF_NODE, CHANGE_REMOVE, NODE_DECOMMISSION, NULL},
};

static void write_resource(struct json_writer *json, const struct resources *resources)
{
    json_begin_object(json, "resource");
    json_begin_object(json, "resources");
    VECTOR_EACH (amount, resources) {
        json_begin_object(json, ws_resource_name(amount->name));
        ws_integer(json, "value", amount->value);
        json_end_object(json);
    }
    json_end_object(json);
    json_end_object(json);
}

static void write_record(struct json_writer *json, const struct happening *happening,
                         struct arena *scratch)
{
    const struct record_form *form = &forms[happening->kind];
    const char *object = happening->node;
    const char *reference = happening->pod_uid;

    if (form->type != OF_NODE)
        object = ws_application_id(scratch, happening->is_application, happening->namespace,
                                   happening->job_name, happening->job);
    if (form->type == OF_REQUEST) {
        reference = object;
        object = happening->pod_uid;
    }
    json_begin_object(json, NULL);
    json_integer(json, "type", form->type);
    ws_string(json, "objectID", object);
    ws_string(json, "referenceID", reference);
    ws_string(json, "message", happening->message ? happening->message : form->message);
    ws_time(json, "timestampNano", happening->time);
    ws_integer(json, "eventChangeType", form->change);
    ws_integer(json, "eventChangeDetail", form->detail);
    if (happening->resources.count)
        write_resource(json, &happening->resources);
    json_end_object(json);
}

/* Leaves *number alone if the query lacks it. False, with the reply made, if it is wrong. */
static bool read_number(const struct request *request, struct http_reply *reply, const char *name,
                        int64_t least, int64_t *number)
{
    const char *text = request_query(request, name);

    if (!text || !*text || (parse_whole_number(text, number) && *number >= least))
        return true;
    ws_error(reply, 400,
             arena_format(&reply->arena, "%s must be a whole number from %d", name, (int)least));
    return false;
}

/* A batch */

struct batch {
    uint64_t next;
    uint64_t left;
};

/* It ends early if the history overtakes it, so that a batch never has a gap. */
static bool write_next_record(struct answer *answer, void *state)
{
    struct batch *batch = state;
    const struct happening *happening = history_get(answer->site->history, batch->next++);

    if (happening)
        write_record(&answer->json, happening, &answer->scratch);
    return !happening || !--batch->left;
}

void ws_serve_event_batch(const struct website *site, const struct request *request,
                          struct http_reply *reply)
{
    const struct history *history = site->history;
    int64_t count = HISTORY_LENGTH;
    int64_t start = 0;

    if (!read_number(request, reply, "count", 1, &count) ||
        !read_number(request, reply, "start", 0, &start))
        return;

    struct answer *answer = answer_begin(site, reply);
    struct json_writer *json = &answer->json;
    uint64_t first = (uint64_t)start + 1;

    json_begin_object(json, NULL);
    json_string(json, "InstanceUUID", history_identity(history));
    json_integer(json, "LowestID", (int64_t)history_first(history) - 1);
    json_integer(json, "HighestID", MAX((int64_t)history_last(history) - 1, (int64_t)0));
    if (history_get(history, first)) {
        answer_begin_array(answer, "EventRecords");
        *ANSWER_ADD(answer, write_next_record, struct batch) =
            (struct batch){first, MIN((uint64_t)count, history_last(history) - first + 1)};
        answer_end_array(answer);
    } else {
        json_null(json, "EventRecords");
    }
    answer_end_object(answer);
}

/* A stream */

struct stream {
    const struct history *history;
    uint64_t next;
};

static enum slice_result continue_stream(void *state, struct http_reply *reply)
{
    struct stream *stream = state;
    uint64_t last = history_last(stream->history);
    struct arena scratch = {0};

    if (stream->next < history_first(stream->history)) {
        /* The status is long gone, and YuniKorn repeats it here too. */
        ws_error(reply, 200, "the stream fell too far behind, and has missed events");
        return SLICE_LAST;
    }
    for (size_t i = 0; i < RECORDS_IN_A_SLICE && stream->next <= last; i++) {
        write_record(&(struct json_writer){.out = &reply->body},
                     history_get(stream->history, stream->next++), &scratch);
        text_append_char(&reply->body, '\n');
    }
    arena_free(&scratch);
    return stream->next <= last ? SLICE_MORE : SLICE_WAIT;
}

void ws_serve_event_stream(const struct website *site, const struct request *request,
                           struct http_reply *reply)
{
    struct json_writer json = {.out = &reply->body};
    struct stream *stream = arena_new(&reply->arena, struct stream);
    uint64_t next = history_last(site->history) + 1;
    int64_t count = 0;

    if (!read_number(request, reply, "count", 0, &count))
        return;
    if (!history_follow(site->history, reply)) {
        ws_error(reply, 503, "Too many streaming connections");
        return;
    }
    *stream = (struct stream){site->history,
                              next - MIN((uint64_t)count, next - history_first(site->history))};
    reply->content_type = "application/json";
    json_begin_object(&json, NULL);
    json_string(&json, "InstanceUUID", history_identity(site->history));
    json_end_object(&json);
    text_append_char(&reply->body, '\n');
    reply_in_slices(reply, continue_stream, stream);
}
