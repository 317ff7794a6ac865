/* bind.c - posts a Binding, and tells the engine nothing until the outcome is certain.
 *
 * A Binding that may have landed is sent again, which is safe because a pod binds only once. The
 * server answers 409 even if the pod is bound to the very same node, so a GET has the last word.
 */
#include "base/log.h"
#include "codec/json.h"
#include "dialect/volcano/vgpu.h"
#include "live/outlet.h"

enum {
    /* A broken webhook answers 500 for ever, and its pod must not keep the room for ever. */
    MAX_SERVER_ERRORS = 3,
    /* Without leave to GET pods, this many back-offs give the watch time to show the truth. */
    MAX_REFUSED_CHECKS = 3,
    REFUSAL_BYTES = 512,
};

struct bind {
    struct pod_write base;
    struct start_mark mark;
    nanos submitted;
    bool needs_lock;
    bool may_have_landed;
    bool checking;
    int server_errors;
    int refused_checks;
    char refusal[REFUSAL_BYTES]; /* the answer that led to the check */
    char devices[];              /* its assignment; empty if it shares none */
};

static void build(struct write *write, struct write_request *request)
{
    const struct bind *bind = (struct bind *)write;
    const struct pod_facts *facts = &bind->base.facts;

    request->method = bind->checking ? WRITE_GET : WRITE_POST;
    pod_write_path(&bind->base, bind->checking ? "" : "/binding", &request->path);
    if (!bind->checking)
        status_write_binding(&request->body, &facts->pod, facts->detail,
                             bind->mark.minimum ? &bind->mark : NULL,
                             *bind->devices ? bind->devices : NULL, wall_clock());
}

static void count_success(const struct bind *bind)
{
    struct activity *activity = &bind->base.outlet->activity;
    nanos waited = saturating_multiply(bind->base.facts.waited, NANOS_PER_MILLI);
    nanos taken = steady_nanos() - bind->submitted;

    activity->binds++;
    histogram_add(&activity->bind_times, taken);
    histogram_add(&activity->scheduling_times, saturating_add(waited, taken));
}

static enum write_verdict bound(struct bind *bind, const char *node)
{
    struct outlet *outlet = bind->base.outlet;
    const struct pod_facts *facts = &bind->base.facts;
    struct event event = {.type = EVENT_BIND_DONE, .pod_uid = facts->pod.uid, .node = node};

    log_debug("%s/%s is bound to %s", facts->pod.namespace, facts->pod.name, node);
    if (bind->needs_lock)
        node_locks_settle(outlet, facts->detail, string_equal(node, facts->detail));
    outlet->apply(outlet->context, &event);
    if (!string_equal(node, facts->detail))
        return WRITE_MOOT;
    count_success(bind);
    notice_submit(outlet, &NOTICE_SCHEDULED, facts);
    return WRITE_DONE;
}

static enum write_verdict not_bound(struct bind *bind, enum write_verdict verdict)
{
    struct outlet *outlet = bind->base.outlet;
    struct event event = {
        .type = EVENT_BIND_FAILED,
        .pod_uid = bind->base.facts.pod.uid,
        .message = bind->refusal,
    };

    outlet->activity.failed_binds += verdict == WRITE_FAILED;
    if (bind->needs_lock)
        node_locks_settle(outlet, bind->base.facts.detail, false);
    outlet->apply(outlet->context, &event);
    return verdict;
}

static void keep_refusal(struct bind *bind, const struct http_response *response)
{
    struct error cause;

    kube_explain(response, &cause);

    size_t length = strnlen(cause.message, sizeof(bind->refusal) - 1);

    memcpy(bind->refusal, cause.message, length);
    bind->refusal[length] = '\0';
}

static enum write_verdict judge_binding(struct bind *bind, const struct http_response *response)
{
    int status = response->status;

    if (kube_succeeded(response))
        return bound(bind, bind->base.facts.detail);
    keep_refusal(bind, response);
    if (kube_is_transient(response)) {
        bind->may_have_landed |= kube_may_have_landed(response);
        bind->checking = status == 500 && ++bind->server_errors == MAX_SERVER_ERRORS;
        return WRITE_RETRY;
    }
    if (status == 409 || bind->may_have_landed) {
        bind->checking = true;
        return WRITE_CONTINUE;
    }
    return not_bound(bind, status == 404 ? WRITE_MOOT : WRITE_FAILED);
}

static enum write_verdict judge_pod(struct bind *bind, const struct value *pod)
{
    const char *uid = value_text_at(pod, "metadata.uid");
    const char *node = value_text_at(pod, "spec.nodeName");

    if (!uid)
        return WRITE_RETRY;
    if (!string_equal(uid, bind->base.facts.pod.uid))
        return not_bound(bind, WRITE_MOOT);
    return node && *node ? bound(bind, node) : not_bound(bind, WRITE_FAILED);
}

static enum write_verdict judge_check(struct bind *bind, const struct http_response *response)
{
    if (response->status == 404)
        return not_bound(bind, WRITE_MOOT);
    if (kube_is_transient(response))
        return WRITE_RETRY;
    if (!kube_succeeded(response))
        return ++bind->refused_checks <= MAX_REFUSED_CHECKS ? WRITE_RETRY
                                                            : not_bound(bind, WRITE_FAILED);

    struct arena scratch = {0};
    struct error error;
    enum write_verdict verdict = judge_pod(
        bind, json_parse(&scratch, text_string(response->body), response->body->length, &error));

    arena_free(&scratch);
    return verdict;
}

static enum write_verdict judge(struct write *write, const struct http_response *response)
{
    struct bind *bind = (struct bind *)write;

    return bind->checking ? judge_check(bind, response) : judge_binding(bind, response);
}

void bind_submit(struct outlet *outlet, const struct effect *effect)
{
    static const struct write_type type = {LANE_BIND, "bind a pod", build, judge};
    struct pod_facts facts = pod_facts_of(effect->pod, effect->node);
    struct text devices = {0};

    facts.waited = effect->waited;
    if (effect->grants)
        vgpu_format_assignment(&devices, effect->pod->shape->devices, effect->grants);

    struct bind *bind = pod_write_create(outlet, &type, sizeof(*bind) + devices.length + 1, &facts);

    memcpy(bind->devices, text_string(&devices), devices.length);
    text_free(&devices);
    bind->submitted = steady_nanos();
    bind->needs_lock = effect->grants && outlet->locks.wanted;
    if (effect->mark)
        bind->mark = *effect->mark;
    if (bind->needs_lock)
        node_locks_enqueue(outlet, &bind->base, effect->pod->shown_reason != NULL);
    else
        writer_submit(outlet->writer, &bind->base.write);
}

void bind_give_up(struct pod_write *write, const char *message)
{
    struct event event = {EVENT_BIND_FAILED, .pod_uid = write->facts.pod.uid, .message = message};

    write->outlet->apply(write->outlet->context, &event);
    free(write);
}
