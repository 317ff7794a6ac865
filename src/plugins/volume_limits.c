/* Keeps the volumes of each driver on a node within the number that the node can attach.
 *
 * A node that is far from its limit passes on a running count of all that its pods mention. Only
 * near the limit are its distinct volumes worked out, and they are kept until something changes.
 */
#include "plugins/plugin.h"
#include "plugins/storage.h"

/* A volume that is yet to be made goes by its claim: the handle's ID is the claim's name. */
struct attached {
    struct volume_handle handle;
    atom namespace; /* NULL once the volume exists */
};

struct attached_set {
    struct attached *items;
    size_t count;
    size_t capacity;
};

struct node_volumes {
    VECTOR(const struct allocation *) users;
    size_t mentions; /* the claims and disks of those pods */

    /* Each cache is good while its epoch is the state's. */
    uint64_t limits_epoch;
    const struct csi_node *limits;
    size_t attachments;
    uint64_t volumes_epoch;
    struct attached_set volumes;
    size_t in_use; /* so many of them are the pods'; the rest are left attached */
};

struct state {
    const struct catalog *catalog;
    VECTOR(struct node_volumes) by_node;
    struct shelves attachments; /* by node name */
    uint64_t limits_epoch;
    uint64_t volumes_epoch;
    struct attached_set wanted;
};

/* Distinct volumes */

static bool is_among(const struct attached *items, size_t count, const struct attached *wanted)
{
    for (size_t i = 0; i < count; i++) {
        if (items[i].handle.id == wanted->handle.id &&
            items[i].handle.driver == wanted->handle.driver &&
            items[i].namespace == wanted->namespace)
            return true;
    }
    return false;
}

static void add_attached(struct attached_set *set, struct attached volume)
{
    if (volume.handle.driver && !is_among(set->items, set->count, &volume))
        vector_push(set, volume);
}

static struct attached resolve_claim(const struct catalog *catalog, const struct pod *pod,
                                     const struct pod_claim *wanted)
{
    const struct claim *claim = claim_of_pod(catalog, pod, wanted);

    if (!claim)
        return (struct attached){0};

    const struct volume *volume =
        catalog_get(catalog, OBJECT_VOLUME, NULL, claim->spec.volume_name);

    if (volume)
        return (struct attached){volume->handle, NULL};

    const struct storage_class *class =
        catalog_get(catalog, OBJECT_STORAGE_CLASS, NULL, claim->spec.traits.class_name);

    return (struct attached){{class ? class->driver : NULL, wanted->name}, pod->object.namespace};
}

static void add_pod(struct attached_set *set, const struct catalog *catalog, const struct pod *pod)
{
    VECTOR_EACH (wanted, &pod->volumes->claims)
        add_attached(set, resolve_claim(catalog, pod, wanted));
    VECTOR_EACH (disk, &pod->volumes->disks)
        add_attached(set, (struct attached){disk->handle, NULL});
}

static const struct shelf *attachments_on(const struct state *state, const struct site *site)
{
    return shelves_get(&state->attachments, (struct shelf_key){.first = site->name});
}

static void refresh_volumes(const struct state *state, struct node_volumes *node,
                            const struct site *site)
{
    if (node->volumes_epoch == state->volumes_epoch)
        return;
    node->volumes_epoch = state->volumes_epoch;
    node->volumes.count = 0;
    VECTOR_EACH (user, &node->users)
        add_pod(&node->volumes, state->catalog, (*user)->pod);
    node->in_use = node->volumes.count;

    const struct shelf *attachments = attachments_on(state, site);

    VECTOR_EACH (item, &attachments->items) {
        const struct volume_attachment *attachment = *item;
        const struct volume *volume =
            catalog_get(state->catalog, OBJECT_VOLUME, NULL, attachment->volume_name);

        if (volume && volume->handle.id)
            add_attached(&node->volumes,
                         (struct attached){{attachment->driver, volume->handle.id}, NULL});
    }
}

/* Following changes */

static struct node_volumes *node_at(struct state *state, int node)
{
    while (state->by_node.count <= (size_t)node)
        vector_push(&state->by_node, (struct node_volumes){0});
    return &state->by_node.items[node];
}

static void record(struct state *state, const struct allocation *allocation, bool present)
{
    const struct pod_volumes *volumes = allocation->pod->volumes;

    if (!volumes)
        return;

    struct node_volumes *node = node_at(state, allocation_node(allocation));
    size_t mentions = volumes->claims.count + volumes->disks.count;

    if (present)
        vector_push(&node->users, allocation);
    else
        vector_remove_value(&node->users, allocation);
    node->mentions = present ? node->mentions + mentions : node->mentions - mentions;
    node->volumes_epoch = 0;
}

static void allocation_added(void *context, const struct allocation *allocation)
{
    record(context, allocation, true);
}

static void allocation_removed(void *context, const struct allocation *allocation)
{
    record(context, allocation, false);
}

static void node_added(void *context, const struct site *site)
{
    struct node_volumes *node = node_at(context, site->index);

    node->limits_epoch = 0;
    node->volumes_epoch = 0;
}

static void file_attachment(struct state *state, const struct object *object, bool present)
{
    const struct volume_attachment *attachment = (const struct volume_attachment *)object;

    if (attachment)
        shelves_put(&state->attachments, (struct shelf_key){.first = attachment->node}, attachment,
                    present);
}

static void object_changed(void *context, const struct object *before, const struct object *after)
{
    struct state *state = context;
    enum object_kind kind = before ? before->kind : after->kind;
    bool is_attachment = kind == OBJECT_VOLUME_ATTACHMENT;

    if (is_attachment) {
        file_attachment(state, before, false);
        file_attachment(state, after, true);
    }
    state->limits_epoch += is_attachment || kind == OBJECT_CSI_NODE;
    state->volumes_epoch += is_attachment || kind == OBJECT_CLAIM || kind == OBJECT_VOLUME ||
                            kind == OBJECT_STORAGE_CLASS;
}

/* The filter */

static enum filter_plan prepare_filter(const struct query *query, struct text *refusal)
{
    struct state *state = query->state;

    (void)refusal;
    if (!query->pod->volumes || !state->catalog->entries[OBJECT_CSI_NODE].count)
        return FILTER_SKIP;
    state->wanted.count = 0;
    add_pod(&state->wanted, state->catalog, query->pod);
    return state->wanted.count ? FILTER_RUN : FILTER_SKIP;
}

static bool exceeds(const struct state *state, struct node_volumes *node, const struct site *site,
                    const struct attach_limit *limit)
{
    size_t added = 0;
    size_t present = 0;

    VECTOR_EACH (volume, &state->wanted)
        added += volume->handle.driver == limit->driver;
    if (!added || node->mentions + node->attachments + added <= (size_t)limit->count)
        return false;

    refresh_volumes(state, node, site);
    VECTOR_EACH (volume, &state->wanted) {
        added -= volume->handle.driver == limit->driver &&
                 is_among(node->volumes.items, node->in_use, volume);
    }
    VECTOR_EACH (volume, &node->volumes)
        present += volume->handle.driver == limit->driver;
    return added && present + added > (size_t)limit->count;
}

static bool filter(const struct query *query, int index, struct objections *why)
{
    struct state *state = query->state;
    struct node_volumes *node = node_at(state, index);
    const struct site *site = query->cluster->sites[index];

    if (node->limits_epoch != state->limits_epoch) {
        node->limits_epoch = state->limits_epoch;
        node->limits = catalog_get(state->catalog, OBJECT_CSI_NODE, NULL, site->name);
        node->attachments = attachments_on(state, site)->items.count;
    }
    if (!node->limits)
        return true;
    VECTOR_EACH (limit, &node->limits->limits) {
        if (exceeds(state, node, site, limit))
            return object_to(why, "node(s) exceed max volume count");
    }
    return true;
}

static void *create(struct world *world)
{
    struct state *state = xmalloc(sizeof(*state));
    struct observer observer = {allocation_added, allocation_removed, node_added, .context = state};

    *state = (struct state){.catalog = &world->catalog, .limits_epoch = 1, .volumes_epoch = 1};
    vector_push(&world->cluster.observers, observer);
    vector_push(&world->catalog.observers, (struct catalog_observer){object_changed, state});
    return state;
}

static void destroy(void *context)
{
    struct state *state = context;

    VECTOR_EACH (node, &state->by_node) {
        vector_free(&node->users);
        vector_free(&node->volumes);
    }
    vector_free(&state->by_node);
    vector_free(&state->wanted);
    free(state);
}

const struct plugin volume_limits_plugin = {
    .name = "NodeVolumeLimits",
    .scope = SCOPE_CLUSTER,
    .create = create,
    .destroy = destroy,
    .prepare_filter = prepare_filter,
    .filter = filter,
};
