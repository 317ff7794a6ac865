#include "serve/api/handlers.h"
#include "serve/api/list.h"
#include "serve/api/query.h"

static const char *const states[] = {
    [JOB_ACCEPTED] = "waiting",  [JOB_RUNNING] = "running", [JOB_COMPLETING] = "completing",
    [JOB_REJECTED] = "rejected", [JOB_FAILED] = "failed",   NULL,
};

static void write_gang(struct json_writer *json, const struct gang_view *gang)
{
    if (!gang) {
        json_null(json, "gang");
        return;
    }
    json_begin_object(json, "gang");
    json_integer(json, "minimum", gang->minimum);
    json_integer(json, "members", (int64_t)gang->members);
    json_string(json, "stage", gang->stage);
    json_end_object(json);
}

static void write_job_members(struct json_writer *json, const struct job_view *job,
                              struct arena *arena)
{
    const struct object *oldest = job->oldest ? &job->oldest->object : NULL;

    api_write_id(json, "id", job->id);
    json_string(json, "namespace", job->namespace);
    json_string(json, "name", job->name);
    json_string(json, "queue", job->queue);
    json_string(json, "user", job->user);
    json_string(json, "state", states[job->state]);
    api_write_time(json, "created", job->created);
    json_integer(json, "priority", job->priority);
    api_write_resources(json, "used", &job->used);
    api_write_resources(json, "pending", &job->pending);
    json_integer(json, "placedPods", (int64_t)job->placed_pods);
    json_integer(json, "waitingPods", (int64_t)job->waiting_pods);
    write_gang(json, job->gang);
    api_write_wait(json, &job->wait);
    json_string(json, "examplePod",
                oldest ? arena_format(arena, "%s/%s", oldest->namespace, oldest->name) : NULL);
}

static size_t write_jobs(struct json_writer *json, const struct engine *engine, const void *filter,
                         struct page *page, struct arena *arena)
{
    struct job_views jobs;

    engine_page_jobs(engine, filter, page, arena, &jobs);
    VECTOR_EACH (job, &jobs) {
        json_begin_object(json, NULL);
        write_job_members(json, job, arena);
        json_end_object(json);
    }
    return jobs.count;
}

static size_t count_jobs(const struct engine *engine, const void *filter, struct page *page)
{
    return engine_count_jobs(engine, filter, page);
}

void api_jobs(const struct website *site, const struct request *request, struct http_reply *reply)
{
    static const char *const known[] = {"queue", "state", "search", "limit", "cursor", NULL};
    struct job_filter *filter = arena_new(&reply->arena, struct job_filter);
    int state = -1;

    if (!query_check_names(request, known, reply) ||
        !query_choice(request, "state", states, &state, reply))
        return;
    filter->queue = query_text(request, "queue");
    filter->search = query_text(request, "search");
    /* Whoever asks what waits also means running and rejected jobs with pods that do. */
    if (state == JOB_ACCEPTED)
        filter->waiting = true;
    else if (state >= 0)
        filter->states = JOB_STATE_BIT(state);
    list_serve(site, request, reply, (struct list_source){write_jobs, count_jobs, filter});
}

void api_job(const struct website *site, const struct request *request, struct http_reply *reply)
{
    const char *id = request_parameter(request, "id");
    int64_t number = 0;
    struct job_view job;

    if (!parse_whole_number(id, &number) ||
        !engine_view_job(site->engine, (uint64_t)number, &reply->arena, &job)) {
        reply_error(reply, 404, "there is no job with the ID %s", id);
        return;
    }

    struct json_writer json = api_begin(reply);

    write_job_members(&json, &job, &reply->arena);
    api_end(&json);
}
