/* assign.c - writes on a pod which instance it belongs to, if the pod has not changed meanwhile.
 *
 * It goes through pods/status, which takes annotations too, and so needs no further permission.
 * Whether it won or lost, the watch tells the engine. Only a refusal needs an answer.
 */
#include "base/log.h"
#include "dialect/berth/instances.h"
#include "live/outlet.h"

enum {
    /* The engine may ask again at once, so these back-offs are what paces it. */
    MAX_REFUSALS = 4
};

struct assign {
    struct pod_write base; /* the detail is the body */
    bool may_have_landed;
    int refusals;
};

static void build(struct write *write, struct write_request *request)
{
    const struct assign *assign = (struct assign *)write;

    request->method = WRITE_MERGE_PATCH;
    pod_write_path(&assign->base, "/status", &request->path);
    text_append(&request->body, assign->base.facts.detail);
}

static enum write_verdict judge(struct write *write, const struct http_response *response)
{
    struct assign *assign = (struct assign *)write;
    struct outlet *outlet = assign->base.outlet;
    int status = response->status;

    if (kube_succeeded(response))
        return WRITE_DONE;
    if (status == 404 || status == 409)
        return WRITE_MOOT;
    if (kube_is_transient(response)) {
        assign->may_have_landed |= kube_may_have_landed(response);
        return WRITE_RETRY;
    }
    if (assign->may_have_landed || ++assign->refusals < MAX_REFUSALS)
        return WRITE_RETRY;
    outlet->apply(outlet->context, &(struct event){.type = EVENT_ASSIGN_FAILED,
                                                   .pod_uid = assign->base.facts.pod.uid});
    return WRITE_FAILED;
}

void assign_submit(struct outlet *outlet, const struct effect *effect)
{
    static const struct write_type type = {LANE_BIND, "assign a pod to an instance", build, judge};
    struct text body = {0};

    assignment_write(&body, effect->assignment);

    struct pod_facts facts = pod_facts_of(effect->pod, body.bytes);
    struct assign *assign = pod_write_create(outlet, &type, sizeof(*assign), &facts);

    log_debug("assigning %s/%s to %s", facts.pod.namespace, facts.pod.name,
              effect->assignment->term ? effect->assignment->term : "no instance");
    writer_submit(outlet->writer, &assign->base.write);
    text_free(&body);
}
