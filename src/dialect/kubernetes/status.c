#include "dialect/kubernetes/status.h"

#include <ctype.h>
#include <inttypes.h>

#include "codec/json_writer.h"
#include "codec/time.h"
#include "dialect/berth/start_mark.h"
#include "dialect/volcano/vgpu.h"

enum {
    MAX_NAME_BYTES = 253,
    SERIAL_DIGITS = 16,
    MAX_NOTE_BYTES = 1024,
    MAX_INSTANCE_BYTES = 128,
};

const struct notice_type NOTICE_SCHEDULED = {"Normal", "Scheduled", "Binding"};
const struct notice_type NOTICE_FAILED_SCHEDULING = {"Warning", "FailedScheduling", "Scheduling"};
const struct notice_type NOTICE_PREEMPTED = {"Normal", "Preempted", "Preempting"};
const struct notice_type NOTICE_GANG_RELEASED = {"Warning", "GangReleased", "Releasing"};
const struct notice_type NOTICE_GANG_TIMED_OUT = {"Warning", "ResourceReservationTimeout",
                                                  "Scheduling"};

static void write_reference(struct json_writer *json, const struct pod_reference *pod)
{
    json_string(json, "namespace", pod->namespace);
    json_string(json, "name", pod->name);
    json_string(json, "uid", pod->uid);
}

void status_write_binding(struct text *out, const struct pod_reference *pod, const char *node,
                          const struct start_mark *mark, const char *devices, millis now)
{
    struct json_writer json = {.out = out};

    json_begin_object(&json, NULL);
    json_string(&json, "apiVersion", "v1");
    json_string(&json, "kind", "Binding");
    json_begin_object(&json, "metadata");
    write_reference(&json, pod);
    if (mark || devices) {
        char text[START_MARK_TEXT_SIZE];

        json_begin_object(&json, "annotations");
        if (mark)
            json_string(&json, START_MARK_KEY, start_mark_format(mark, text));
        if (devices)
            vgpu_write_assignment(&json, devices, node, now);
        json_end_object(&json);
    }
    json_end_object(&json);
    json_begin_object(&json, "target");
    json_string(&json, "kind", "Node");
    json_string(&json, "name", node);
    json_end_object(&json);
    json_end_object(&json);
}

/* Leaves the patch and its status open. */
static struct json_writer begin_status_patch(struct text *out, const struct pod_reference *pod)
{
    struct json_writer json = {.out = out};

    json_begin_object(&json, NULL);
    /* A UID can't change, so the server refuses this patch for a namesake. */
    json_begin_object(&json, "metadata");
    json_string(&json, "uid", pod->uid);
    json_end_object(&json);
    json_begin_object(&json, "status");
    return json;
}

static void end_status_patch(struct json_writer *json)
{
    json_end_object(json);
    json_end_object(json);
}

struct pod_condition {
    const char *type;
    const char *status;
    const char *reason;
    const char *message;
    millis since; /* 0 to leave it as it is */
};

static void write_condition(struct json_writer *json, struct pod_condition condition)
{
    char time[TIME_TEXT_SIZE];

    json_begin_array(json, "conditions");
    json_begin_object(json, NULL);
    json_string(json, "type", condition.type);
    json_string(json, "status", condition.status);
    json_string(json, "reason", condition.reason);
    json_string(json, "message", condition.message);
    if (condition.since)
        json_string(json, "lastTransitionTime", time_format(condition.since, time));
    json_end_object(json);
    json_end_array(json);
}

void status_write_unscheduled(struct text *out, const struct pod_reference *pod, const char *reason,
                              const char *message, millis since, const char *nominated_node)
{
    struct json_writer json = begin_status_patch(out, pod);

    write_condition(&json, (struct pod_condition){"PodScheduled", "False", reason, message, since});
    json_string(&json, "nominatedNodeName", nominated_node);
    end_status_patch(&json);
}

void status_write_disrupted(struct text *out, const struct pod_reference *pod, const char *message,
                            millis now)
{
    struct json_writer json = begin_status_patch(out, pod);

    write_condition(&json, (struct pod_condition){"DisruptionTarget", "True",
                                                  "PreemptionByScheduler", message, now});
    end_status_patch(&json);
}

void status_write_failed(struct text *out, const struct pod_reference *pod, const char *reason,
                         const char *message)
{
    struct json_writer json = begin_status_patch(out, pod);

    json_string(&json, "phase", "Failed");
    json_string(&json, "reason", reason);
    json_string(&json, "message", message);
    end_status_patch(&json);
}

void status_write_deletion(struct text *out, const struct pod_reference *pod)
{
    struct json_writer json = {.out = out};

    json_begin_object(&json, NULL);
    json_begin_object(&json, "preconditions");
    json_string(&json, "uid", pod->uid);
    json_end_object(&json);
    json_end_object(&json);
}

/* Writes the text, cut between characters if it is longer than `most` bytes, and empties it. */
static void write_cut(struct json_writer *json, const char *key, struct text *text, size_t most)
{
    static const char ellipsis[] = "...";

    if (text->length > most) {
        size_t length = most - strlen(ellipsis);

        while (length && (text->bytes[length] & 0xc0) == 0x80)
            length--;
        text_truncate(text, length);
        text_append(text, ellipsis);
    }
    json_string(json, key, text_string(text));
    text_truncate(text, 0);
}

static void append_notice_name(struct text *name, const struct notice *notice)
{
    size_t length = strnlen(notice->pod.name, MAX_NAME_BYTES - SERIAL_DIGITS - 1);

    while (length && !isalnum((unsigned char)notice->pod.name[length - 1]))
        length--;
    text_format(name, "%.*s.%" PRIx64, (int)length, notice->pod.name, notice->serial);
}

const char *notice_namespace(const struct notice *notice)
{
    return *notice->pod.namespace ? notice->pod.namespace : "default";
}

void status_write_notice(struct text *out, const struct notice *notice)
{
    struct json_writer json = {.out = out};
    struct text field = {0};
    char time[TIME_TEXT_SIZE];

    json_begin_object(&json, NULL);
    json_string(&json, "apiVersion", "events.k8s.io/v1");
    json_string(&json, "kind", "Event");
    json_begin_object(&json, "metadata");
    json_string(&json, "namespace", notice_namespace(notice));
    append_notice_name(&field, notice);
    write_cut(&json, "name", &field, MAX_NAME_BYTES);
    json_end_object(&json);
    json_string(&json, "eventTime", time_format_micro(notice->time, time));
    json_string(&json, "type", notice->type->type);
    json_string(&json, "reason", notice->type->reason);
    json_string(&json, "action", notice->type->action);
    json_string(&json, "reportingController", notice->controller);
    text_format(&field, "%s-%s", notice->controller, notice->host);
    write_cut(&json, "reportingInstance", &field, MAX_INSTANCE_BYTES);
    text_append(&field, notice->note);
    write_cut(&json, "note", &field, MAX_NOTE_BYTES);
    json_begin_object(&json, "regarding");
    json_string(&json, "apiVersion", "v1");
    if (notice->kind)
        json_string(&json, "kind", notice->kind);
    else
        json_string(&json, "kind", *notice->pod.namespace ? "Pod" : "Node");
    write_reference(&json, &notice->pod);
    json_end_object(&json);
    json_end_object(&json);
    text_free(&field);
}
