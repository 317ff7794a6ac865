#include "live/outlet.h"

struct pod_facts pod_facts_of(const struct pod *pod, const char *detail)
{
    return (struct pod_facts){
        .pod = {pod->object.namespace, pod->object.name, pod->object.uid},
        .scheduler = pod->scheduler_name,
        .detail = detail,
    };
}

void *pod_write_create(struct outlet *outlet, const struct write_type *type, size_t size,
                       const struct pod_facts *facts)
{
    struct pod_facts copy = *facts;
    const char **strings[] = {&copy.pod.namespace, &copy.pod.name, &copy.pod.uid, &copy.scheduler,
                              &copy.detail};
    size_t total = size;

    for (size_t i = 0; i < ARRAY_LEN(strings); i++)
        total += strlen(*strings[i]) + 1;

    struct pod_write *write = xcalloc(1, total);
    char *spare = (char *)write + size;

    for (size_t i = 0; i < ARRAY_LEN(strings); i++) {
        size_t bytes = strlen(*strings[i]) + 1;

        *strings[i] = memcpy(spare, *strings[i], bytes);
        spare += bytes;
    }
    *write = (struct pod_write){
        .write = {.type = type, .key = copy.pod.uid}, .outlet = outlet, .facts = copy};
    return write;
}

void pod_write_path(const struct pod_write *write, const char *subresource, struct text *path)
{
    text_append(path, "/api/v1/namespaces/");
    url_append_escaped(path, write->facts.pod.namespace);
    text_append(path, "/pods/");
    url_append_escaped(path, write->facts.pod.name);
    text_append(path, subresource);
}

struct prepared_write {
    struct write write;
    const char *path;
    const char *body;
    char strings[]; /* the key, and then those two */
};

struct write *prepared_write_create(const struct write_type *type, const char *key,
                                    const char *path, const struct text *body)
{
    struct prepared_write *prepared =
        xcalloc(1, sizeof(*prepared) + strlen(key) + 1 + strlen(path) + 1 + body->length + 1);
    char *after_key = stpcpy(prepared->strings, key) + 1;
    char *after_path = stpcpy(after_key, path) + 1;

    prepared->write = (struct write){.type = type, .key = prepared->strings};
    prepared->path = after_key;
    prepared->body = memcpy(after_path, text_string(body), body->length);
    return &prepared->write;
}

void prepared_write_build(struct write *write, struct write_request *request)
{
    const struct prepared_write *prepared = (struct prepared_write *)write;

    request->method = WRITE_MERGE_PATCH;
    text_append(&request->path, prepared->path);
    text_append(&request->body, prepared->body);
}

enum write_verdict judge_guarded_write(struct write *write, const struct http_response *response)
{
    if (response->status == 422 && strstr(text_string(response->body), "metadata.uid"))
        return WRITE_MOOT; /* a namesake has taken the object's place */
    return write_judge_report(write, response);
}

void outlet_send(struct outlet *outlet, const struct effect *effect)
{
    switch (effect->type) {
    case EFFECT_BIND:
        bind_submit(outlet, effect);
        break;
    case EFFECT_BIND_CLAIM:
        claim_submit(outlet, effect);
        break;
    case EFFECT_WAITING:
        waiting_submit(outlet, effect);
        break;
    case EFFECT_EVICT:
        evict_submit(outlet, effect);
        break;
    case EFFECT_FAIL:
        fail_submit(outlet, effect);
        break;
    case EFFECT_GANG_STATUS:
        gang_status_submit(outlet, effect);
        break;
    case EFFECT_QUEUE_STATUS:
        queue_status_submit(outlet, effect);
        break;
    case EFFECT_ASSIGN:
        assign_submit(outlet, effect);
        break;
    case EFFECT_BULLETIN: /* it goes on the Lease, not through the writer */
        break;
    case EFFECT_INCIDENT:
        incident_submit(outlet, effect->incident);
        break;
    }
}
