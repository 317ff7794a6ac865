/* Keeps pods from sharing what only one may have: a disk on a node, or a ReadWriteOncePod claim. */
#include "plugins/plugin.h"
#include "plugins/storage.h"

struct state {
    /* Allocations, by what their pods use. */
    struct shelves by_claim;
    struct shelves by_disk;

    struct bitmap disk_taken;
    bool claim_taken;
};

static struct shelf_key claim_key(const struct pod *pod, const struct pod_claim *claim)
{
    return (struct shelf_key){pod->object.namespace, claim->name, NULL};
}

static void record(struct state *state, const struct allocation *allocation, bool present)
{
    const struct pod *pod = allocation->pod;

    if (!pod->volumes)
        return;
    VECTOR_EACH (claim, &pod->volumes->claims) {
        if (claim->source != CLAIM_EPHEMERAL)
            shelves_put(&state->by_claim, claim_key(pod, claim), allocation, present);
    }
    VECTOR_EACH (disk, &pod->volumes->disks) {
        if (disk->id)
            shelves_put(&state->by_disk, (struct shelf_key){.first = disk->id}, allocation,
                        present);
    }
}

static void allocation_added(void *context, const struct allocation *allocation)
{
    record(context, allocation, true);
}

static void allocation_removed(void *context, const struct allocation *allocation)
{
    record(context, allocation, false);
}

static void mark_clashes(struct state *state, const struct disk *disk)
{
    const struct shelf *users = shelves_get(&state->by_disk, (struct shelf_key){.first = disk->id});

    VECTOR_EACH (item, &users->items) {
        const struct allocation *user = *item;

        VECTOR_EACH (other, &user->pod->volumes->disks) {
            if (disks_clash(disk, other))
                bitmap_put(&state->disk_taken, allocation_node(user), true);
        }
    }
}

static enum filter_plan prepare_filter(const struct query *query, struct text *refusal)
{
    struct state *state = query->state;
    const struct pod *pod = query->pod;

    if (!pod->volumes)
        return FILTER_SKIP;
    state->claim_taken = false;
    VECTOR_EACH (wanted, &pod->volumes->claims) {
        if (wanted->source == CLAIM_EPHEMERAL)
            continue;

        const struct claim *claim = claim_of_pod(&query->world->catalog, pod, wanted);

        if (!claim) {
            text_format(refusal, "persistentvolumeclaim \"%s\" not found", wanted->name);
            return FILTER_REFUSE;
        }
        if (claim->spec.traits.access_modes & ACCESS_READ_WRITE_ONCE_POD)
            state->claim_taken |=
                shelves_get(&state->by_claim, claim_key(pod, wanted))->items.count > 0;
    }
    if (!state->claim_taken && !pod->volumes->disks.count)
        return FILTER_SKIP;
    bitmap_reset(&state->disk_taken, query->cluster->width);
    VECTOR_EACH (disk, &pod->volumes->disks)
        mark_clashes(state, disk);
    return FILTER_RUN;
}

static bool filter(const struct query *query, int node, struct objections *why)
{
    const struct state *state = query->state;

    if (bitmap_test(&state->disk_taken, node))
        return object_to(why, "node(s) had no available disk");
    if (state->claim_taken)
        return object_to(why, "node(s) unavailable due to PersistentVolumeClaim with "
                              "ReadWriteOncePod access mode already in-use by another pod");
    return true;
}

static void *create(struct world *world)
{
    struct state *state = xcalloc(1, sizeof(*state));
    struct observer observer = {allocation_added, allocation_removed, .context = state};

    vector_push(&world->cluster.observers, observer);
    return state;
}

static void destroy(void *context)
{
    struct state *state = context;

    bitmap_free(&state->disk_taken);
    free(state);
}

const struct plugin volume_restrictions_plugin = {
    .name = "VolumeRestrictions",
    .scope = SCOPE_CLUSTER,
    .create = create,
    .destroy = destroy,
    .prepare_filter = prepare_filter,
    .filter = filter,
};
