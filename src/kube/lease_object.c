#include "kube/lease_object.h"

#include "codec/json_writer.h"
#include "codec/time.h"

#define LABEL_KEY "app.kubernetes.io/managed-by"
#define LABEL_VALUE "berth"
#define OWN_PREFIX "berth.dev/"

static int64_t number_at(const struct value *object, const char *path)
{
    const char *text = value_text_at(object, path);
    int64_t number = 0;

    return text && parse_whole_number(text, &number) ? MIN(MAX(number, 0), INT32_MAX - 1) : 0;
}

struct lease_record lease_record_of(const struct value *object)
{
    const char *holder = value_text_at(object, "spec.holderIdentity");

    return (struct lease_record){
        .name = value_text_at(object, "metadata.name"),
        .version = value_text_at(object, "metadata.resourceVersion"),
        .holder = holder && *holder ? holder : NULL,
        .duration = SECONDS(number_at(object, "spec.leaseDurationSeconds")),
        .annotations = value_at(object, "metadata.annotations"),
    };
}

struct reflector *lease_watch_all(struct kube_client *client, struct reflector_options options)
{
    options.api_version = LEASE_API_VERSION;
    options.plural = "leases";
    options.label_selector = LABEL_KEY "=" LABEL_VALUE;
    return reflector_start(client, &options);
}

void lease_annotations_set(struct lease_annotations *annotations, const char *key,
                           const char *value)
{
    char *copy = value ? xstrdup(value) : NULL;

    VECTOR_EACH (annotation, annotations) {
        if (string_equal(annotation->key, key)) {
            free(annotation->value);
            annotation->value = copy;
            return;
        }
    }
    vector_push(annotations, (struct lease_annotation){xstrdup(key), copy});
}

void lease_annotations_free(struct lease_annotations *annotations)
{
    VECTOR_EACH (annotation, annotations) {
        free(annotation->key);
        free(annotation->value);
    }
    vector_free(annotations);
}

static void write_metadata(struct json_writer *json, const struct lease_update *update)
{
    static const char *const rewritten[] = {"name", "labels", "annotations", "managedFields", NULL};
    const struct value *metadata = value_get(update->previous, "metadata");

    json_begin_object(json, "metadata");
    json_string(json, "name", update->name);
    VALUE_EACH (member, metadata) {
        if (!string_listed(member->key, rewritten))
            json_value(json, member->key, member);
    }
    json_begin_object(json, "labels");
    json_string(json, LABEL_KEY, LABEL_VALUE);
    VALUE_EACH (label, value_get(metadata, "labels")) {
        if (!string_equal(label->key, LABEL_KEY))
            json_value(json, label->key, label);
    }
    json_end_object(json);
    json_begin_object(json, "annotations");
    VALUE_EACH (annotation, value_get(metadata, "annotations")) {
        if (!string_starts_with(annotation->key, OWN_PREFIX))
            json_value(json, annotation->key, annotation);
    }
    VECTOR_EACH (annotation, update->annotations) {
        if (annotation->value)
            json_string(json, annotation->key, annotation->value);
    }
    json_end_object(json);
    json_end_object(json);
}

void lease_update_write(struct text *out, const struct lease_update *update)
{
    const struct value *previous = update->previous;
    const char *acquired = value_text_at(previous, "spec.acquireTime");
    bool held_already = string_equal(lease_record_of(previous).holder, update->identity);
    bool changes_hands = previous && !held_already;
    struct json_writer json = {.out = out};
    char now[TIME_TEXT_SIZE];

    time_format_micro(wall_clock(), now);
    json_begin_object(&json, NULL);
    json_string(&json, "apiVersion", LEASE_API_VERSION);
    json_string(&json, "kind", "Lease");
    write_metadata(&json, update);
    json_begin_object(&json, "spec");
    json_string(&json, "holderIdentity", update->releasing ? "" : update->identity);
    json_integer(&json, "leaseDurationSeconds",
                 update->releasing ? 1 : update->duration / SECONDS(1));
    json_string(&json, "acquireTime", held_already && acquired ? acquired : now);
    json_string(&json, "renewTime", now);
    json_integer(&json, "leaseTransitions",
                 number_at(previous, "spec.leaseTransitions") + changes_hands);
    json_end_object(&json);
    json_end_object(&json);
}
