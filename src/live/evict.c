/* evict.c - marks a pod as disrupted and then deletes it, both under its UID. A pod that is gone,
 * or whose name another has taken, needs no answer: the watch tells the engine. */
#include "base/log.h"
#include "live/outlet.h"

struct eviction {
    struct pod_write base; /* the detail is the message */
    const struct notice_type *notice;
    enum eviction_rule rule;
    bool marked;
};

static void build(struct write *write, struct write_request *request)
{
    const struct eviction *eviction = (struct eviction *)write;
    const struct pod_facts *facts = &eviction->base.facts;

    request->method = eviction->marked ? WRITE_DELETE : WRITE_STRATEGIC_PATCH;
    pod_write_path(&eviction->base, eviction->marked ? "" : "/status", &request->path);
    if (eviction->marked)
        status_write_deletion(&request->body, &facts->pod);
    else
        status_write_disrupted(&request->body, &facts->pod, facts->detail, wall_clock());
}

static void report_failure(const struct eviction *eviction, const struct http_response *response)
{
    struct outlet *outlet = eviction->base.outlet;
    struct error cause;
    struct event event = {
        .type = EVENT_EVICT_FAILED,
        .pod_uid = eviction->base.facts.pod.uid,
        .message = cause.message,
    };

    kube_explain(response, &cause);
    outlet->activity.failed_evictions++;
    outlet->apply(outlet->context, &event);
}

static enum write_verdict judge(struct write *write, const struct http_response *response)
{
    struct eviction *eviction = (struct eviction *)write;
    const struct pod_facts *facts = &eviction->base.facts;
    enum write_verdict verdict = judge_guarded_write(write, response);

    /* A conflict over the mark doesn't show that the pod is gone; the deletion will tell. */
    if (!eviction->marked && (verdict == WRITE_DONE || response->status == 409)) {
        eviction->marked = true;
        return WRITE_CONTINUE;
    }
    if (verdict == WRITE_FAILED)
        report_failure(eviction, response);
    if (verdict == WRITE_DONE) {
        eviction->base.outlet->activity.evictions[eviction->rule]++;
        log_info("evicted %s/%s: %s", facts->pod.namespace, facts->pod.name, facts->detail);
        notice_submit(eviction->base.outlet, eviction->notice, facts);
    }
    return verdict;
}

void evict_submit(struct outlet *outlet, const struct effect *effect)
{
    static const struct write_type type = {LANE_BIND, "evict a pod", build, judge};
    struct pod_facts facts = pod_facts_of(effect->pod, effect->message);
    struct eviction *eviction = pod_write_create(outlet, &type, sizeof(*eviction), &facts);

    eviction->rule = effect->rule;
    eviction->notice = effect->claimant ? &NOTICE_PREEMPTED : &NOTICE_GANG_RELEASED;
    writer_submit(outlet->writer, &eviction->base.write);
}
