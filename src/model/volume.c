#include "model/volume.h"

#include "base/text.h"

#define ZONE "topology.kubernetes.io/zone"
#define REGION "topology.kubernetes.io/region"

const struct zone_label zone_labels[ZONE_LABEL_COUNT] = {
    {"failure-domain.beta.kubernetes.io/zone", ZONE},
    {"failure-domain.beta.kubernetes.io/region", REGION},
    {ZONE, ZONE},
    {REGION, REGION},
};

bool volume_is_adequate(const struct volume *volume, const struct claim *claim)
{
    const struct volume_traits *offered = &volume->traits;
    const struct volume_traits *wanted = &claim->spec.traits;

    return offered->class_name == wanted->class_name && offered->size >= wanted->size &&
           offered->block == wanted->block &&
           offered->attributes_class == wanted->attributes_class && !volume->terminating;
}

bool volume_suits(const struct volume *volume, const struct claim *claim)
{
    const struct claim_spec *spec = &claim->spec;

    return volume_is_adequate(volume, claim) &&
           !(spec->traits.access_modes & ~volume->traits.access_modes) &&
           (!spec->selector.present || selector_matches(&spec->selector, &volume->labels));
}

bool volume_is_kept_for(const struct volume *volume, const struct claim *claim)
{
    return volume->claim.namespace == claim->object.namespace &&
           string_equal(volume->claim.name, claim->object.name) &&
           (!volume->claim.uid || string_equal(volume->claim.uid, claim->object.uid));
}

int volume_compare(const struct volume *a, const struct volume *b)
{
    if (a->traits.size != b->traits.size)
        return COMPARE(a->traits.size, b->traits.size);
    return strcmp(a->object.name, b->object.name);
}

bool disks_clash(const struct disk *a, const struct disk *b)
{
    if (!a->id || a->id != b->id || (a->shareable && b->shareable))
        return false;
    VECTOR_EACH (monitor, &a->monitors) {
        if (atoms_contain(&b->monitors, *monitor))
            return true;
    }
    return !a->monitors.count;
}

struct claim_spec claim_spec_copy(struct arena *arena, const struct claim_spec *spec)
{
    struct claim_spec copy = *spec;

    arena_retain(arena, spec->traits.class_name);
    arena_retain(arena, spec->traits.attributes_class);
    arena_retain(arena, spec->volume_name);
    copy.selector = selector_copy(arena, &spec->selector);
    return copy;
}

atom claim_name_for(struct arena *arena, enum claim_source source, const char *pod_name,
                    const char *volume_name)
{
    if (source == CLAIM_EPHEMERAL)
        return arena_atom(arena, arena_format(arena, "%s-%s", pod_name, volume_name));
    return arena_atom(arena, arena_format(arena, "%s-%s", volume_name, pod_name));
}

static struct pod_claim stamp_claim(struct arena *arena, const struct pod_claim *model,
                                    const char *pod_name)
{
    if (model->source == CLAIM_NAMED)
        return (struct pod_claim){CLAIM_NAMED, arena_retain(arena, model->name), NULL};

    struct claim_spec *template = arena_new(arena, struct claim_spec);

    *template = claim_spec_copy(arena, model->template);
    return (struct pod_claim){
        model->source, claim_name_for(arena, model->source, pod_name, model->name), template};
}

const struct pod_volumes *pod_volumes_stamp(struct arena *arena, const struct pod_volumes *volumes,
                                            const char *pod_name)
{
    if (!volumes)
        return NULL;

    struct pod_volumes *copy = arena_new(arena, struct pod_volumes);

    arena_slice(arena, &copy->claims, volumes->claims.count);
    for (size_t i = 0; i < copy->claims.count; i++)
        copy->claims.items[i] = stamp_claim(arena, &volumes->claims.items[i], pod_name);
    arena_slice(arena, &copy->disks, volumes->disks.count);
    for (size_t i = 0; i < copy->disks.count; i++) {
        const struct disk *disk = &volumes->disks.items[i];

        copy->disks.items[i] = (struct disk){
            .id = arena_retain(arena, disk->id),
            .monitors = atoms_copy(arena, &disk->monitors),
            .shareable = disk->shareable,
            .handle = {arena_retain(arena, disk->handle.driver),
                       arena_retain(arena, disk->handle.id)},
        };
    }
    return copy;
}

static bool disks_equal(const struct disk *a, const struct disk *b)
{
    if (a->id != b->id || a->shareable != b->shareable || a->handle.driver != b->handle.driver ||
        a->handle.id != b->handle.id || a->monitors.count != b->monitors.count)
        return false;
    return !a->monitors.count ||
           memcmp(a->monitors.items, b->monitors.items, a->monitors.count * sizeof(atom)) == 0;
}

bool pod_volumes_equal(const struct pod_volumes *a, const struct pod_volumes *b)
{
    if (!a || !b)
        return a == b;
    if (a->claims.count != b->claims.count || a->disks.count != b->disks.count)
        return false;
    for (size_t i = 0; i < a->claims.count; i++) {
        if (a->claims.items[i].name != b->claims.items[i].name ||
            a->claims.items[i].source != b->claims.items[i].source)
            return false;
    }
    for (size_t i = 0; i < a->disks.count; i++) {
        if (!disks_equal(&a->disks.items[i], &b->disks.items[i]))
            return false;
    }
    return true;
}
