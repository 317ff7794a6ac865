/* fail.c - fails a waiting pod whose gang has timed out. The engine asks only once, so this goes in
 * a lane that drops nothing. */
#include "live/outlet.h"

static void build(struct write *write, struct write_request *request)
{
    const struct pod_write *failure = (struct pod_write *)write;

    request->method = WRITE_STRATEGIC_PATCH;
    pod_write_path(failure, "/status", &request->path);
    status_write_failed(&request->body, &failure->facts.pod, NOTICE_GANG_TIMED_OUT.reason,
                        failure->facts.detail);
}

static enum write_verdict judge(struct write *write, const struct http_response *response)
{
    const struct pod_write *failure = (struct pod_write *)write;

    if (kube_is_transient(response))
        return WRITE_RETRY;
    if (kube_succeeded(response))
        notice_submit(failure->outlet, &NOTICE_GANG_TIMED_OUT, &failure->facts);
    return judge_guarded_write(write, response);
}

void fail_submit(struct outlet *outlet, const struct effect *effect)
{
    static const struct write_type type = {LANE_BIND, "mark a pod as failed", build, judge};
    struct pod_facts facts = pod_facts_of(effect->pod, effect->message);
    struct pod_write *failure = pod_write_create(outlet, &type, sizeof(*failure), &facts);

    writer_submit(outlet->writer, &failure->write);
}
