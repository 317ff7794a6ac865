#include "serve/events.h"

#include "codec/time.h"
#include "serve/api/list.h"
#include "serve/history.h"

static const char *const type_names[HAPPENING_KIND_COUNT] = {
    [HAPPENED_POD_ADDED] = "Submitted",
    [HAPPENED_POD_WAITING] = "Waiting",
    [HAPPENED_POD_PLACED] = "Scheduled",
    [HAPPENED_BIND_FAILED] = "BindFailed",
    [HAPPENED_POD_EVICTED] = "Evicted",
    [HAPPENED_POD_FAILED] = "TimedOut",
    [HAPPENED_POD_ENDED] = "Ended",
    [HAPPENED_POD_WITHDRAWN] = "Withdrawn",
    [HAPPENED_RESERVED] = "Reserved",
    [HAPPENED_UNRESERVED] = "Unreserved",
    [HAPPENED_JOB_ADDED] = "JobAdded",
    [HAPPENED_JOB_REJECTED] = "JobRejected",
    [HAPPENED_JOB_STARTED] = "JobStarted",
    [HAPPENED_JOB_ENDED] = "JobEnded",
    [HAPPENED_NODE_ADDED] = "NodeAdded",
    [HAPPENED_NODE_RESIZED] = "NodeResized",
    [HAPPENED_NODE_CORDONED] = "NodeCordoned",
    [HAPPENED_NODE_UNCORDONED] = "NodeUncordoned",
    [HAPPENED_NODE_REMOVED] = "NodeRemoved",
};

struct event_walk {
    uint64_t given; /* the last id so far */
    int64_t left;
};

static const char *object_of(const struct happening *happening, struct arena *arena)
{
    const char *name = happening->pod_name ? happening->pod_name : happening->job_name;

    if (!happening->namespace)
        return happening->node;
    return name ? arena_format(arena, "%s/%s", happening->namespace, name) : happening->namespace;
}

static void write_event(struct answer *answer, uint64_t id, const struct happening *happening)
{
    struct json_writer *json = &answer->json;
    char time[TIME_TEXT_SIZE];

    json_begin_object(json, NULL);
    json_integer(json, "id", (int64_t)id);
    json_string(json, "time", time_format_micro(happening->time, time));
    json_string(json, "type", type_names[happening->kind]);
    json_string(json, "object", object_of(happening, &answer->scratch));
    json_string(json, "node", happening->node);
    json_string(json, "queue", happening->queue);
    json_string(json, "message", happening->message ? happening->message : "");
    json_end_object(json);
}

static bool write_next(struct answer *answer, void *state)
{
    const struct history *history = answer->site->history;
    struct event_walk *walk = state;
    uint64_t id = MAX(walk->given + 1, history_first(history));

    if (walk->left-- > 0 && id <= history_last(history)) {
        write_event(answer, id, history_get(history, id));
        walk->given = id;
        return false;
    }
    json_end_array(&answer->json);
    json_integer(&answer->json, "last", (int64_t)walk->given);
    json_end_object(&answer->json);
    return true;
}

static void serve_events(const struct website *site, const struct request *request,
                         struct http_reply *reply)
{
    const char *after_text = request_query(request, "after");
    const char *limit_text = request_query(request, "limit");
    int64_t last = (int64_t)history_last(site->history);
    int64_t limit = LIST_DEFAULT_LIMIT;
    int64_t after = INT64_MAX;

    if (limit_text && (!parse_whole_number(limit_text, &limit) || limit < 1)) {
        reply_error(reply, 400, "limit must be a whole number above 0");
        return;
    }
    if (after_text && (!parse_whole_number(after_text, &after) || after < 0)) {
        reply_error(reply, 400, "after must be an event's id, or 0");
        return;
    }
    limit = MIN(limit, (int64_t)LIST_HIGHEST_LIMIT);
    /* An id that is yet to come is from before a restart. */
    if (after > last)
        after = MAX(last - limit, (int64_t)0);

    struct answer *answer = list_begin(site, reply);

    *ANSWER_ADD(answer, write_next, struct event_walk) =
        (struct event_walk){(uint64_t)after, limit};
}

const struct route event_routes[] = {
    {"/api/v1/events", .serve = serve_events},
    {0},
};
