/* gang_status.c - patches the status of an object that defines a gang, in its dialect's words. */
#include "live/outlet.h"

/* Its controller makes no pod until it sees this, so it must not queue behind pods' statuses. */
static bool opens_the_gate(const struct gang_object *gang, const struct gang_status *status)
{
    return gang->parts.count && gang->parts.items[0].rules->needs_admission && status->admitted &&
           !gang->shown_admitted && !status->waiting && !status->bound;
}

/* Nothing else would prompt the engine to say it again, and the job would never start. */
static enum write_verdict judge_admission(struct write *write, const struct http_response *response)
{
    return kube_is_transient(response) ? WRITE_RETRY : judge_guarded_write(write, response);
}

static void write_path(struct text *path, const struct kind *kind, const struct object *object)
{
    text_format(path, "/apis/%s/namespaces/", kind->api_version);
    url_append_escaped(path, object->namespace);
    text_format(path, "/%s/", kind->plural);
    url_append_escaped(path, object->name);
    if (!kind->lacks_status_subresource)
        text_append(path, "/status");
}

void gang_status_submit(struct outlet *outlet, const struct effect *effect)
{
    static const struct write_type admission = {LANE_BIND, "admit a pod group",
                                                prepared_write_build, judge_admission};
    static const struct write_type report = {LANE_STATUS, "set a pod group's status",
                                             prepared_write_build, judge_guarded_write};
    const struct object *object = &effect->gang->object;
    const struct kind *kind = map_get_string(&outlet->kind_of_family, object->family);
    struct text path = {0};
    struct text body = {0};

    if (!kind)
        return;
    if (kind->write_status(&body, effect->gang, effect->status, wall_clock())) {
        bool urgent = opens_the_gate(effect->gang, effect->status);

        write_path(&path, kind, object);
        writer_submit(outlet->writer, prepared_write_create(urgent ? &admission : &report,
                                                            object->uid, path.bytes, &body));
    } else {
        /* One that has left already will come back as an update, and be put right then. */
        writer_withdraw(outlet->writer, object->uid);
    }
    text_free(&path);
    text_free(&body);
}
