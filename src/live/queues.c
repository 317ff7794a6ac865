#include "live/queues.h"

#include "base/log.h"
#include "dialect/volcano/queue.h"

void queue_record_see(struct queue_record *record, const struct queue_object *queue)
{
    record->has_root |= string_equal(queue->object.name, ROOT_QUEUE);
    record->has_default |= string_equal(queue->object.name, VOLCANO_DEFAULT_QUEUE);
}

static void build_creation(struct write *write, struct write_request *request)
{
    prepared_write_build(write, request);
    request->method = WRITE_POST;
}

static enum write_verdict judge_creation(struct write *write, const struct http_response *response)
{
    return response->status == 409 ? WRITE_MOOT : write_judge_report(write, response);
}

/* One key keeps them in order, since Volcano's webhook wants a parent before its child. */
static void create_queue(struct outlet *outlet, const char *name)
{
    static const struct write_type creation = {LANE_BIND, "create a queue", build_creation,
                                               judge_creation};
    struct text body = {0};

    volcano_queue_write_new(&body, name);
    writer_submit(outlet->writer, prepared_write_create(&creation, VOLCANO_QUEUES_PATH,
                                                        VOLCANO_QUEUES_PATH, &body));
    text_free(&body);
}

void queue_record_complete(const struct queue_record *record, struct outlet *outlet)
{
    if (!record->has_root)
        create_queue(outlet, ROOT_QUEUE);
    if (!record->has_default)
        create_queue(outlet, VOLCANO_DEFAULT_QUEUE);
}

void queue_status_submit(struct outlet *outlet, const struct effect *effect)
{
    static const struct write_type report = {LANE_STATUS, "set a queue's status",
                                             prepared_write_build, judge_guarded_write};
    const struct object *object = &effect->queue->object;
    struct text path = {0};
    struct text body = {0};

    /* While an earlier patch is on its way, what the object shows is about to be untrue. */
    if (volcano_queue_write_status(&body, effect->queue, &effect->usage) ||
        writer_has(outlet->writer, object->uid)) {
        text_append(&path, VOLCANO_QUEUES_PATH "/");
        url_append_escaped(&path, object->name);
        text_append(&path, "/status");
        writer_submit(outlet->writer,
                      prepared_write_create(&report, object->uid, path.bytes, &body));
    }
    text_free(&path);
    text_free(&body);
}
