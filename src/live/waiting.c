/* waiting.c - says why a pod waits, in its PodScheduled condition and in an event. */
#include "base/log.h"
#include "live/outlet.h"

struct waiting {
    struct pod_write base; /* the detail is the message */
    enum reason reason;
    millis since;
};

static void build(struct write *write, struct write_request *request)
{
    const struct waiting *waiting = (struct waiting *)write;
    const struct pod_facts *facts = &waiting->base.facts;

    request->method = WRITE_STRATEGIC_PATCH;
    pod_write_path(&waiting->base, "/status", &request->path);
    status_write_unscheduled(&request->body, &facts->pod, reason_name(waiting->reason),
                             facts->detail, waiting->since);
}

/* A write that is still on its way would replace what the pod shows. */
static bool is_shown(const struct outlet *outlet, const struct effect *effect)
{
    const struct pod *pod = effect->pod;

    return string_equal(pod->shown_reason, reason_name(effect->reason)) &&
           string_equal(pod->shown_message, effect->message) &&
           !writer_has(outlet->writer, pod->object.uid);
}

void waiting_submit(struct outlet *outlet, const struct effect *effect)
{
    static const struct write_type type = {LANE_STATUS, "set a pod's status", build,
                                           judge_guarded_write};
    struct pod_facts facts = pod_facts_of(effect->pod, effect->message);

    if (effect->reason == REASON_GATED || is_shown(outlet, effect))
        return;
    log_debug("%s/%s waits: %s", facts.pod.namespace, facts.pod.name, effect->message);

    struct waiting *waiting = pod_write_create(outlet, &type, sizeof(*waiting), &facts);

    waiting->base.write.key = waiting->base.facts.pod.uid;
    waiting->reason = effect->reason;
    waiting->since = effect->pod->shown_reason ? 0 : wall_clock();
    writer_submit(outlet->writer, &waiting->base.write);
    notice_submit(outlet, &NOTICE_FAILED_SCHEDULING, &facts);
}
