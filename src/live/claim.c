/* claim.c - gets a claim bound: keeps a volume for it, or tells its provisioner the node.
 *
 * Each patch names the version that the choice was made from, so it never takes a volume that has
 * gone to another claim. The engine learns of success from the watch, and only of failure from
 * here.
 */
#include "dialect/kubernetes/storage.h"
#include "live/outlet.h"

enum {
    MAX_SERVER_ERRORS = 3
};

struct claim_write {
    struct write write;
    struct outlet *outlet;
    int server_errors;
    /* These point into `strings`. */
    const char *namespace;
    const char *name;
    const char *path;
    const char *body;
    char strings[];
};

static void build(struct write *write, struct write_request *request)
{
    const struct claim_write *claim = (struct claim_write *)write;

    request->method = WRITE_MERGE_PATCH;
    text_append(&request->path, claim->path);
    text_append(&request->body, claim->body);
}

static enum write_verdict judge(struct write *write, const struct http_response *response)
{
    struct claim_write *claim = (struct claim_write *)write;
    int status = response->status;
    struct error cause;

    if (kube_succeeded(response))
        return WRITE_DONE;
    if (kube_is_transient(response) &&
        (status != 500 || ++claim->server_errors < MAX_SERVER_ERRORS))
        return WRITE_RETRY;
    kube_explain(response, &cause);

    struct event event = {
        .type = EVENT_CLAIM_FAILED,
        .claim_namespace = claim->namespace,
        .claim_name = claim->name,
        .message = cause.message,
    };

    claim->outlet->apply(claim->outlet->context, &event);
    return status == 404 || status == 409 ? WRITE_MOOT : WRITE_FAILED;
}

static void write_path(struct text *out, const struct effect *effect)
{
    if (effect->volume) {
        text_append(out, "/api/v1/persistentvolumes/");
        url_append_escaped(out, effect->volume->object.name);
    } else {
        text_append(out, "/api/v1/namespaces/");
        url_append_escaped(out, effect->claim->object.namespace);
        text_append(out, "/persistentvolumeclaims/");
        url_append_escaped(out, effect->claim->object.name);
    }
}

/* The string after the one at `string`. */
static const char *following(const char *string)
{
    return string + strlen(string) + 1;
}

void claim_submit(struct outlet *outlet, const struct effect *effect)
{
    static const struct write_type type = {LANE_BIND, "bind a claim", build, judge};
    const struct object *object = &effect->claim->object;
    struct text strings = {0};

    text_format(&strings, "%s%c%s%c", object->namespace, '\0', object->name, '\0');
    write_path(&strings, effect);
    text_append_char(&strings, '\0');
    if (effect->volume)
        storage_write_claim_reference(&strings, effect->volume, effect->claim);
    else
        storage_write_selected_node(&strings, effect->claim, effect->node);

    struct claim_write *claim = xcalloc(1, sizeof(*claim) + strings.length + 1);

    memcpy(claim->strings, strings.bytes, strings.length);
    text_free(&strings);
    claim->write.type = &type;
    claim->outlet = outlet;
    claim->namespace = claim->strings;
    claim->name = following(claim->namespace);
    claim->path = following(claim->name);
    claim->body = following(claim->path);
    writer_submit(outlet->writer, &claim->write);
}
