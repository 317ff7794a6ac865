#include "codec/json_writer.h"
#include "dialect/kubernetes/storage.h"

static void write_metadata(struct json_writer *json, const char *version, const char *annotation,
                           const char *value)
{
    json_begin_object(json, "metadata");
    json_string(json, "resourceVersion", version);
    json_begin_object(json, "annotations");
    json_string(json, annotation, value);
    json_end_object(json);
    json_end_object(json);
}

void storage_write_claim_reference(struct text *out, const struct volume *volume,
                                   const struct claim *claim)
{
    struct json_writer json = {.out = out};

    json_begin_object(&json, NULL);
    /* With this mark, the controller frees the volume again if the claim ends up with another. */
    write_metadata(&json, volume->version, "pv.kubernetes.io/bound-by-controller", "yes");
    json_begin_object(&json, "spec");
    json_begin_object(&json, "claimRef");
    json_string(&json, "apiVersion", "v1");
    json_string(&json, "kind", "PersistentVolumeClaim");
    json_string(&json, "namespace", claim->object.namespace);
    json_string(&json, "name", claim->object.name);
    json_string(&json, "uid", claim->object.uid);
    json_string(&json, "resourceVersion", claim->version);
    json_end_object(&json);
    json_end_object(&json);
    json_end_object(&json);
}

void storage_write_selected_node(struct text *out, const struct claim *claim, const char *node)
{
    struct json_writer json = {.out = out};

    json_begin_object(&json, NULL);
    write_metadata(&json, claim->version, SELECTED_NODE_ANNOTATION, node);
    json_end_object(&json);
}
