/* A waiting pod is a request, and one that has room is an allocation. */
#include <inttypes.h>

#include "serve/ws/parts.h"

static void write_tags(struct answer *answer, const struct pod *pod)
{
    struct json_writer *json = &answer->json;

    json_begin_object(json, "allocationTags");
    json_string(json, "kubernetes.io/meta/namespace", pod->object.namespace);
    json_string(json, "kubernetes.io/meta/podName", pod->object.name);
    VECTOR_EACH (label, &pod->identity->labels)
        json_string(json, arena_format(&answer->scratch, "kubernetes.io/label/%s", label->key),
                    label->value);
    json_end_object(json);
}

static void begin_pod(struct answer *answer, const struct pod_view *view)
{
    struct json_writer *json = &answer->json;
    const struct pod *pod = view->pod;
    struct job_view job;

    json_begin_object(json, NULL);
    json_string(json, "allocationKey", pod->object.uid);
    write_tags(answer, pod);
    ws_resources(json, "resource", &pod->shape->request);
    json_string(json, "priority", arena_format(&answer->scratch, "%" PRId32, pod->priority));
    if (!engine_view_job(answer->site->engine, view->job, &answer->scratch, &job))
        return;
    json_string(json, "applicationId", ws_job_id(&answer->scratch, &job));
    ws_time(json, "requestTime", pod->object.created);
    ws_string(json, "taskGroupName", pod->membership ? pod->membership->role : NULL);
}

void ws_write_request(struct answer *answer, const struct pod_view *view)
{
    struct json_writer *json = &answer->json;

    begin_pod(answer, view);
    if (view->wait.message) {
        json_bool(json, "schedulingAttempted", true);
        json_begin_array(json, "allocationLog");
        json_begin_object(json, NULL);
        json_string(json, "message", view->wait.message);
        ws_time(json, "lastOccurrence", loop_now(answer->site->loop));
        json_integer(json, "count", 1);
        json_end_object(json);
        json_end_array(json);
    }
    if (view->nominated)
        json_bool(json, "triggeredPreemption", true);
    json_end_object(json);
}

void ws_write_allocation(struct answer *answer, const struct pod_view *view)
{
    struct json_writer *json = &answer->json;
    const struct pod *pod = view->pod;
    /* After a restart, the pod's start is nearer the truth than berth's first sight of it. */
    millis placed = pod->started ? MIN(pod->started, view->placed_at) : view->placed_at;

    begin_pod(answer, view);
    json_string(json, "nodeId", view->node);
    ws_time(json, "allocationTime", placed);
    if (view->job && pod->object.created)
        ws_time(json, "allocationDelay", placed - pod->object.created);
    if (!view->job && !string_equal(pod->owner.kind, "Node"))
        json_bool(json, "preemptable", true);
    json_end_object(json);
}
