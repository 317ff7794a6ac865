/* notice.c - records a Kubernetes Event about a pod or a node. A burst queues one for each pod, so
 * the record is small. */
#include <stdio.h>

#include "live/outlet.h"

struct queued_notice {
    struct pod_write base;
    const struct notice_type *type;
    uint64_t serial; /* the time in nanoseconds, made unique */
    char key[];
};

static void build(struct write *write, struct write_request *request)
{
    const struct queued_notice *queued = (struct queued_notice *)write;
    const struct pod_facts *facts = &queued->base.facts;
    struct text note = {0};

    if (queued->type == &NOTICE_SCHEDULED)
        text_format(&note, "Successfully assigned %s/%s to ", facts->pod.namespace,
                    facts->pod.name);
    text_append(&note, facts->detail);

    struct notice notice = {
        .type = queued->type,
        .pod = facts->pod,
        .kind = facts->kind,
        .note = text_string(&note),
        .controller = facts->scheduler,
        .host = queued->base.outlet->host,
        .time = (millis)(queued->serial / NANOS_PER_MILLI),
        .serial = queued->serial,
    };

    request->method = WRITE_POST;
    text_append(&request->path, "/apis/events.k8s.io/v1/namespaces/");
    url_append_escaped(&request->path, notice_namespace(&notice));
    text_append(&request->path, "/events");
    status_write_notice(&request->body, &notice);
    text_free(&note);
}

static enum write_verdict judge(struct write *write, const struct http_response *response)
{
    if (response->status == 403 && strstr(text_string(response->body), "NamespaceTerminating"))
        return WRITE_MOOT;
    return write_judge_report(write, response);
}

void notice_submit(struct outlet *outlet, const struct notice_type *type,
                   const struct pod_facts *facts)
{
    static const struct write_type write_type = {LANE_EVENT, "record an event", build, judge};
    /* Only the cause of a wait makes its predecessor obsolete, so the rest need no key. */
    size_t key_size = type == &NOTICE_FAILED_SCHEDULING
                          ? strlen(facts->pod.uid) + strlen(type->reason) + sizeof("/")
                          : 0;
    struct queued_notice *queued =
        pod_write_create(outlet, &write_type, sizeof(*queued) + key_size, facts);
    uint64_t now = (uint64_t)wall_clock() * NANOS_PER_MILLI;

    outlet->last_serial = MAX(now, outlet->last_serial + 1);
    queued->type = type;
    queued->serial = outlet->last_serial;
    queued->base.write.key = key_size ? queued->key : NULL;
    if (key_size)
        snprintf(queued->key, key_size, "%s/%s", facts->pod.uid, type->reason);
    writer_submit(outlet->writer, &queued->base.write);
}
