/* waiting.c - says why a pod waits, in its PodScheduled condition and in an event, and where room
 * is being cleared for it. */
#include "base/log.h"
#include "live/outlet.h"

struct waiting {
    struct pod_write base; /* the detail is the message */
    const char *reason;
    millis since;
    char nominated_node[]; /* empty if there is none */
};

static void build(struct write *write, struct write_request *request)
{
    const struct waiting *waiting = (struct waiting *)write;
    const struct pod_facts *facts = &waiting->base.facts;

    request->method = WRITE_STRATEGIC_PATCH;
    pod_write_path(&waiting->base, "/status", &request->path);
    status_write_unscheduled(&request->body, &facts->pod, waiting->reason, facts->detail,
                             waiting->since,
                             *waiting->nominated_node ? waiting->nominated_node : NULL);
}

/* A write that is still on its way would replace what the pod shows. */
static bool is_shown(const struct outlet *outlet, const struct effect *effect)
{
    const struct pod *pod = effect->pod;

    return string_equal(pod->shown_reason, reason_name(effect->reason)) &&
           string_equal(pod->shown_message, effect->message) &&
           string_equal(pod->nominated_node, effect->node) &&
           !writer_has(outlet->writer, pod->object.uid);
}

void waiting_tell(struct outlet *outlet, const struct pod_facts *facts, const char *reason,
                  const char *nominated, bool shows_cause)
{
    static const struct write_type status = {LANE_STATUS, "set a pod's status", build,
                                             judge_guarded_write};
    /* Only this keeps the room across a restart, so it must not be dropped or lag the evictions. */
    static const struct write_type nomination = {LANE_BIND, "nominate a node", build,
                                                 judge_guarded_write};
    const char *node = nominated ? nominated : "";
    size_t node_size = strlen(node) + 1;
    struct waiting *waiting = pod_write_create(outlet, nominated ? &nomination : &status,
                                               sizeof(*waiting) + node_size, facts);

    log_debug("%s/%s waits: %s", facts->pod.namespace, facts->pod.name, facts->detail);
    memcpy(waiting->nominated_node, node, node_size);
    waiting->reason = reason;
    waiting->since = shows_cause ? 0 : wall_clock();
    writer_submit(outlet->writer, &waiting->base.write);
    notice_submit(outlet, &NOTICE_FAILED_SCHEDULING, facts);
}

void waiting_submit(struct outlet *outlet, const struct effect *effect)
{
    struct pod_facts facts = pod_facts_of(effect->pod, effect->message);

    if (effect->reason != REASON_GATED && !is_shown(outlet, effect))
        waiting_tell(outlet, &facts, reason_name(effect->reason), effect->node,
                     effect->pod->shown_reason != NULL);
}
