#include "codec/time.h"
#include "dialect/kubernetes/objects.h"
#include "dialect/kubernetes/pod_spec.h"

static void read_status(struct decoder *decoder, const struct value *status, struct pod *pod)
{
    static const char *const names[] = {"Pending", "Running", "Succeeded",
                                        "Failed",  "Unknown", NULL};
    static const enum pod_phase phases[] = {POD_PENDING, POD_RUNNING, POD_SUCCEEDED, POD_FAILED,
                                            POD_RUNNING};
    struct arena *arena = &pod->object.arena;

    pod->phase = phases[read_choice(decoder, value_get(status, "phase"), names, 0)];
    if (!time_parse(value_text_at(status, "startTime"), &pod->started))
        pod->started = 0;
    if (pod->node_name)
        return;
    pod->nominated_node =
        arena_atom(arena, read_string(decoder, value_get(status, "nominatedNodeName"), NULL));

    const struct value *condition =
        find_item(value_get(status, "conditions"), "type", "PodScheduled");

    if (!string_equal(value_text_at(condition, "status"), "False"))
        return;
    pod->shown_reason = arena_atom(arena, read_string(decoder, value_get(condition, "reason"), ""));
    pod->shown_message =
        arena_atom(arena, read_string(decoder, value_get(condition, "message"), ""));
}

static void read_pod(struct decoder *decoder, const struct value *value, struct pod *pod)
{
    const struct value *metadata = value_get(value, "metadata");
    struct identity *identity = identity_draft_for(count_of(value_get(metadata, "labels")));

    identity->namespace = arena_retain(&identity->shared.arena, pod->object.namespace);
    identity->labels = read_labels(decoder, &identity->shared.arena, value_get(metadata, "labels"));
    pod->identity = identity_intern(identity);
    pod->owner = read_owner(decoder, &pod->object.arena, value_get(metadata, "ownerReferences"));
    pod->terminating = value_get(metadata, "deletionTimestamp") != NULL;
    if (!time_parse(value_text_at(metadata, "deletionTimestamp"), &pod->deletion_due))
        pod->deletion_due = 0;
    read_pod_spec(decoder, value, NULL, pod);
    read_status(decoder, read_mapping(decoder, value_get(value, "status"), NULL), pod);
}

struct object *pod_decode(const struct value *value, const struct decode_options *options,
                          struct error *error)
{
    enum {
        USUAL_ATOMS = 6 /* its namespace, scheduler and node, and three for its owner */
    };
    size_t room = room_for_metadata(value) + arena_room_for_atoms(USUAL_ATOMS);
    struct pod *pod = object_create_with_room(OBJECT_POD, sizeof(*pod), room);
    struct decoder decoder;

    decoder_init(&decoder, value, options->manifest, error);
    read_mapping(&decoder, value, NAMES("apiVersion", "kind", "metadata", "spec", "status"));

    bool named = read_metadata(&decoder, value, true, options->default_namespace, &pod->object);

    if (named)
        read_pod(&decoder, value, pod);
    if (!named || (decoder.failed && options->manifest)) {
        object_free(&pod->object);
        return NULL;
    }
    if (decoder.failed)
        pod->unsupported = arena_format(&pod->object.arena, "berth can't read this pod: %s",
                                        decoder_fault_without_line(&decoder));
    return &pod->object;
}
