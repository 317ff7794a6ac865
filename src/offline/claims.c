/* claims.c - manifests_settle_claims: what the API server and the controllers do to claims before
 * any scheduler looks at them. */
#include "dialect/kubernetes/decoder.h"
#include "offline/manifests.h"

#define CLAIM_KIND "PersistentVolumeClaim"

static void make_claim(struct manifests *manifests, const struct pod *pod,
                       const struct pod_claim *wanted)
{
    struct claim *claim = object_create(OBJECT_CLAIM, sizeof(*claim));
    struct arena *arena = &claim->object.arena;

    claim->object.namespace = arena_retain(arena, pod->object.namespace);
    claim->object.name = arena_retain(arena, wanted->name);
    claim->object.uid = made_up_uid(&claim->object);
    claim->spec = claim_spec_copy(arena, wanted->template);
    claim->bound = claim->spec.volume_name != NULL;
    claim->unseen = true;
    if (wanted->source == CLAIM_EPHEMERAL)
        claim->owner_uid = arena_atom(arena, pod->object.uid);
    manifests_add(manifests, CLAIM_KIND, &claim->object);
}

static void make_missing_claims(struct manifests *manifests)
{
    VECTOR_EACH (record, &manifests->roster.records) {
        const struct pod *pod = (*record)->pod;

        if (!pod->volumes || pod_finished(pod))
            continue;
        VECTOR_EACH (wanted, &pod->volumes->claims) {
            if (wanted->template &&
                !manifests_find(manifests, CLAIM_KIND, pod->object.namespace, wanted->name))
                make_claim(manifests, pod, wanted);
        }
    }
}

struct inventory {
    VECTOR(struct claim *) claims;
    VECTOR(struct volume *) volumes; /* smallest first */
    const struct storage_class *default_class;
};

static int compare_volumes(const void *a, const void *b)
{
    return volume_compare(*(struct volume *const *)a, *(struct volume *const *)b);
}

/* Of several default classes the newest wins, and then the first by name. */
static bool is_better_default(const struct storage_class *class, const struct storage_class *best)
{
    if (!class->is_default || !best)
        return class->is_default;
    if (class->object.created != best->object.created)
        return class->object.created > best->object.created;
    return strcmp(class->object.name, best->object.name) < 0;
}

static void take_inventory(const struct manifests *manifests, struct inventory *inventory)
{
    VECTOR_EACH (manifest, &manifests->others) {
        struct object *object = (*manifest)->object;

        if (!object)
            continue;
        if (object->kind == OBJECT_CLAIM)
            vector_push(&inventory->claims, (struct claim *)object);
        else if (object->kind == OBJECT_VOLUME)
            vector_push(&inventory->volumes, (struct volume *)object);
        else if (object->kind == OBJECT_STORAGE_CLASS &&
                 is_better_default((struct storage_class *)object, inventory->default_class))
            inventory->default_class = (struct storage_class *)object;
    }
    vector_sort(&inventory->volumes, compare_volumes);
}

static void *find_object(struct manifests *manifests, const char *kind, const char *namespace,
                         const char *name)
{
    const struct manifest *manifest =
        name ? manifests_find(manifests, kind, namespace, name) : NULL;

    return manifest ? manifest->object : NULL;
}

static void bind_pair(struct claim *claim, struct volume *volume)
{
    claim->spec.volume_name = arena_atom(&claim->object.arena, volume->object.name);
    claim->bound = true;
    volume->available = false;
}

/* A pair is bound if either names the other. */
static void bind_named_pairs(struct manifests *manifests, const struct inventory *inventory)
{
    VECTOR_EACH (claim, &inventory->claims) {
        struct volume *volume =
            find_object(manifests, "PersistentVolume", NULL, (*claim)->spec.volume_name);

        if (volume && (*claim)->bound)
            volume->available = false;
    }
    VECTOR_EACH (volume, &inventory->volumes) {
        struct claim *claim =
            find_object(manifests, CLAIM_KIND, (*volume)->claim.namespace, (*volume)->claim.name);

        if (claim && claim->unseen && !claim->bound && volume_is_kept_for(*volume, claim) &&
            (*volume)->traits.size >= claim->spec.traits.size)
            bind_pair(claim, *volume);
    }
}

static void bind_to_free_volume(const struct inventory *inventory, struct claim *claim)
{
    VECTOR_EACH (volume, &inventory->volumes) {
        if ((*volume)->available && !(*volume)->claim.name && volume_suits(*volume, claim)) {
            bind_pair(claim, *volume);
            return;
        }
    }
}

static void settle(struct manifests *manifests, const struct inventory *inventory,
                   struct claim *claim)
{
    struct volume_traits *traits = &claim->spec.traits;

    if (claim->bound || !claim->unseen)
        return;
    if (claim->spec.wants_default_class && inventory->default_class)
        traits->class_name =
            arena_atom(&claim->object.arena, inventory->default_class->object.name);

    const struct storage_class *class =
        find_object(manifests, "StorageClass", NULL, traits->class_name);

    if (class && class->waits_for_consumer)
        return;
    bind_to_free_volume(inventory, claim);
    if (!claim->bound)
        notes_add(&manifests->notes, NOTE_UNBOUND_CLAIMS, "%s/%s", claim->object.namespace,
                  claim->object.name);
}

void manifests_settle_claims(struct manifests *manifests)
{
    struct inventory inventory = {0};

    if (manifests->roster.has_volumes)
        make_missing_claims(manifests);
    take_inventory(manifests, &inventory);
    bind_named_pairs(manifests, &inventory);
    VECTOR_EACH (claim, &inventory.claims)
        settle(manifests, &inventory, *claim);
    vector_free(&inventory.claims);
    vector_free(&inventory.volumes);
}
