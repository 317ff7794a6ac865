/* Every job is an application. The completed ones are those whose end is still in the history. */
#include <strings.h>

#include "serve/ws/parts.h"

enum {
    PODS_IN_A_STEP = 32
};

#define ACTIVE_STATES                                                                       \
    (JOB_STATE_BIT(JOB_ACCEPTED) | JOB_STATE_BIT(JOB_RUNNING) | JOB_STATE_BIT(JOB_FAILED) | \
     JOB_STATE_BIT(JOB_COMPLETING))

const char *ws_state_name(enum job_state state)
{
    static const char *const names[] = {
        [JOB_ACCEPTED] = "Accepted", [JOB_RUNNING] = "Running", [JOB_COMPLETING] = "Completing",
        [JOB_REJECTED] = "Rejected", [JOB_FAILED] = "Failing",
    };

    return names[state];
}

/* One application */

struct pod_walk {
    struct pod_filter filter;
    struct page page;
};

static bool write_pods(struct answer *answer, void *state)
{
    struct pod_walk *walk = state;
    struct pod_views pods;

    engine_page_pods(answer->site->engine, &walk->filter, &walk->page, &answer->scratch, &pods);
    VECTOR_EACH (pod, &pods) {
        if (pod->state == POD_STATE_BOUND)
            ws_write_allocation(answer, pod);
        else
            ws_write_request(answer, pod);
    }
    return walk->page.done;
}

static void add_pods(struct answer *answer, const char *key, uint64_t job,
                     enum pod_view_state state)
{
    answer_begin_array(answer, key);
    *ANSWER_ADD(answer, write_pods, struct pod_walk) =
        (struct pod_walk){{.job = job, .state = state}, {.limit = PODS_IN_A_STEP}};
    answer_end_array(answer);
}

static void begin_application(struct json_writer *json, const char *id, const char *queue,
                              const char *user, const char *state)
{
    json_begin_object(json, NULL);
    json_string(json, "applicationID", id);
    json_string(json, "partition", WS_PARTITION);
    json_string(json, "queueName", queue ? queue : "");
    json_string(json, "applicationState", state);
    ws_string(json, "user", user);
    json_begin_object(json, "resourceHistory");
    json_end_object(json);
}

/* It adds parts, so nothing more may be written in this step. */
static void write_application(struct answer *answer, const struct job_view *job)
{
    struct json_writer *json = &answer->json;

    begin_application(json, ws_job_id(&answer->scratch, job), job->queue, job->user,
                      ws_state_name(job->state));
    ws_atoms(json, "groups", &job->groups);
    ws_resources(json, "usedResource", &job->used);
    ws_resources(json, "pendingResource", &job->pending);
    ws_time(json, "submissionTime", job->created);
    ws_string(json, "rejectedMessage", job->refusal);
    if (job->waiting_pods) {
        ws_integer(json, "maxRequestPriority", job->priority);
        add_pods(answer, "requests", job->id, POD_STATE_WAITING);
    }
    if (job->placed_pods)
        add_pods(answer, "allocations", job->id, POD_STATE_BOUND);
    answer_end_object(answer);
}

/* Lists */

struct job_walk {
    struct job_filter filter;
    struct page page;
};

/* NULL if this step's page is empty. */
static const struct job_view *next_job(struct answer *answer, struct job_walk *walk)
{
    struct job_views jobs;

    walk->page.limit = 1;
    engine_page_jobs(answer->site->engine, &walk->filter, &walk->page, &answer->scratch, &jobs);
    return jobs.count ? jobs.items : NULL;
}

static bool write_next_job(struct answer *answer, void *state)
{
    struct job_walk *walk = state;
    const struct job_view *job = next_job(answer, walk);

    /* The filter lets in the queues below, which YuniKorn leaves out. */
    if (job && (!walk->filter.queue || string_equal(job->queue, walk->filter.queue)))
        write_application(answer, job);
    return walk->page.done;
}

static bool write_next_completed(struct answer *answer, void *state)
{
    const struct history *history = answer->site->history;
    uint64_t *id = state;

    *id = MAX(*id + 1, history_first(history));

    const struct happening *end = history_get(history, *id);

    if (end && end->kind == HAPPENED_JOB_ENDED && end->queue) {
        begin_application(&answer->json,
                          ws_application_id(&answer->scratch, end->is_application, end->namespace,
                                            end->job_name, end->job),
                          end->queue, end->user, "Completed");
        ws_time(&answer->json, "finishedTime", end->time);
        json_end_object(&answer->json);
    }
    return !end;
}

void ws_add_all_applications(struct answer *answer, const char *key)
{
    answer_begin_array(answer, key);
    ANSWER_ADD(answer, write_next_job, struct job_walk);
    ANSWER_ADD(answer, write_next_completed, uint64_t);
    answer_end_array(answer);
}

/* False if it is no active status. No job is ever New or Resuming. */
static bool read_status(const char *status, unsigned *states)
{
    *states = !status || !*status ? ACTIVE_STATES : 0;
    for (enum job_state state = 0; !*states && state <= JOB_FAILED; state++) {
        if (strcasecmp(status, ws_state_name(state)) == 0)
            *states = JOB_STATE_BIT(state) & ACTIVE_STATES;
    }
    return *states || strcasecmp(status, "new") == 0 || strcasecmp(status, "resuming") == 0;
}

/* Checks the partition, and the queue if the route has one. */
static bool read_scope(const struct website *site, const struct request *request,
                       struct http_reply *reply, struct job_filter *filter)
{
    if (!request_parameter(request, "queue"))
        return ws_check_partition(request, reply);
    filter->queue = ws_requested_queue(site, request, reply);
    return filter->queue != NULL;
}

void ws_serve_applications(const struct website *site, const struct request *request,
                           struct http_reply *reply)
{
    const char *state = request_parameter(request, "state");
    struct job_filter filter = {0};
    const char *fault = NULL;

    if (!read_scope(site, request, reply, &filter))
        return;

    bool completed = state && strcasecmp(state, "completed") == 0;

    if (!state || strcasecmp(state, "active") == 0) {
        if (!read_status(request_query(request, "status"), &filter.states))
            fault = "status must be new, accepted, running, completing, failing or resuming";
    } else if (filter.queue) {
        fault = "a queue lists only its active applications";
    } else if (strcasecmp(state, "rejected") == 0) {
        filter.states = JOB_STATE_BIT(JOB_REJECTED);
    } else if (!completed) {
        fault = "the state must be active, rejected or completed";
    }
    if (fault) {
        ws_error(reply, 400, fault);
        return;
    }

    struct answer *answer = answer_begin(site, reply);

    answer_begin_array(answer, NULL);
    if (completed)
        ANSWER_ADD(answer, write_next_completed, uint64_t);
    else if (filter.states)
        ANSWER_ADD(answer, write_next_job, struct job_walk)->filter = filter;
    answer_end_array(answer);
}

/* A search by id */

struct job_search {
    struct job_walk walk;
    const char *id;
};

static bool write_if_wanted(struct answer *answer, const struct job_search *search,
                            const struct job_view *job)
{
    const char *queue = search->walk.filter.queue;

    if (!job || !job->queue || (queue && !string_equal(job->queue, queue)) ||
        !string_equal(ws_job_id(&answer->scratch, job), search->id))
        return false;
    write_application(answer, job);
    return true;
}

static bool search_jobs(struct answer *answer, void *state)
{
    struct job_search *search = state;
    const char *last_dot = strrchr(search->id, '.');
    struct job_view numbered;
    int64_t number;

    if (last_dot && parse_whole_number(last_dot + 1, &number) &&
        engine_view_job(answer->site->engine, (uint64_t)number, &answer->scratch, &numbered) &&
        write_if_wanted(answer, search, &numbered))
        return true;
    if (write_if_wanted(answer, search, next_job(answer, &search->walk)))
        return true;
    if (search->walk.page.done)
        ws_error(answer->reply, 404, "Application not found");
    return search->walk.page.done;
}

void ws_serve_application(const struct website *site, const struct request *request,
                          struct http_reply *reply)
{
    const char *id = request_parameter(request, "application");
    struct job_search search = {.walk.filter.name = id, .id = id};

    if (read_scope(site, request, reply, &search.walk.filter))
        *ANSWER_ADD(answer_begin(site, reply), search_jobs, struct job_search) = search;
}
