#include "dialect/kubernetes/storage.h"
#include "dialect/kubernetes/volume_sources.h"

static const struct claim_spec *read_template(struct decoder *decoder, struct arena *arena,
                                              const struct value *value)
{
    struct claim_spec *spec = arena_new(arena, struct claim_spec);

    read_mapping(decoder, value, NAMES("apiVersion", "kind", "metadata", "spec", "status"));
    *spec = read_claim_spec(decoder, arena, value);
    return spec;
}

static struct pod_claim read_ephemeral(struct decoder *decoder, struct pod *pod,
                                       const struct value *volume)
{
    struct arena *arena = &pod->object.arena;
    const char *pod_name = pod->object.name;
    const char *name = read_string(decoder, read_required(decoder, volume, "name"), "");
    const struct value *source =
        read_mapping(decoder, value_get(volume, "ephemeral"), NAMES("volumeClaimTemplate"));
    struct pod_claim claim = {
        .source = CLAIM_EPHEMERAL,
        .name = pod_name ? claim_name_for(arena, CLAIM_EPHEMERAL, pod_name, name)
                         : arena_atom(arena, name),
    };

    /* A pod that a server has stored has a controller to make its claim. */
    if (!pod_name || decoder->checks_fields)
        claim.template =
            read_template(decoder, arena, read_required(decoder, source, "volumeClaimTemplate"));
    return claim;
}

static struct pod_claim read_named(struct decoder *decoder, struct arena *arena,
                                   const struct value *source)
{
    source = read_mapping(decoder, source, NAMES("claimName", "readOnly"));

    const char *name = read_string(decoder, read_required(decoder, source, "claimName"), "");

    return (struct pod_claim){CLAIM_NAMED, arena_atom(arena, name), NULL};
}

static struct pod_claim read_stateful(struct decoder *decoder, struct arena *arena,
                                      const struct value *template)
{
    const struct value *metadata = read_required(decoder, template, "metadata");
    const char *name = read_string(decoder, read_required(decoder, metadata, "name"), "");

    return (struct pod_claim){CLAIM_STATEFUL, arena_atom(arena, name),
                              read_template(decoder, arena, template)};
}

const struct pod_volumes *read_pod_volumes(struct decoder *decoder, struct pod *pod,
                                           const struct value *volumes,
                                           const struct value *claim_templates)
{
    struct arena *arena = &pod->object.arena;
    /* Nearly every pod has a volume for its token and no other, and must cost no memory here. */
    VECTOR(struct pod_claim) claims = {0};
    VECTOR(struct disk) disks = {0};

    VALUE_EACH (template, read_list(decoder, claim_templates))
        vector_push(&claims, read_stateful(decoder, arena, template));
    VALUE_EACH (volume, read_list(decoder, volumes)) {
        const struct value *named = value_get(volume, "persistentVolumeClaim");
        struct disk disk;

        read_mapping(decoder, volume,
                     NAMES("name", "persistentVolumeClaim", "ephemeral", "configMap", "downwardAPI",
                           "emptyDir", "gitRepo", "image", "projected", "secret",
                           COMMON_VOLUME_SOURCES));
        if (find_item(claim_templates, "metadata.name", value_text_at(volume, "name")))
            continue;
        if (named)
            vector_push(&claims, read_named(decoder, arena, named));
        else if (value_get(volume, "ephemeral"))
            vector_push(&claims, read_ephemeral(decoder, pod, volume));
        else if (read_disk(decoder, arena, volume, &disk))
            vector_push(&disks, disk);
    }
    if (!claims.count && !disks.count)
        return NULL;

    struct pod_volumes *result = arena_new(arena, struct pod_volumes);

    arena_slice(arena, &result->claims, claims.count);
    for (size_t i = 0; i < claims.count; i++)
        result->claims.items[i] = claims.items[i];
    arena_slice(arena, &result->disks, disks.count);
    for (size_t i = 0; i < disks.count; i++)
        result->disks.items[i] = disks.items[i];
    vector_free(&claims);
    vector_free(&disks);
    return result;
}
