#include "plugins/storage.h"

struct held_choice {
    struct catalog_key key; /* of the claim */
    struct choice choice;
    VECTOR(const struct allocation *) holders;
};

struct storage {
    const struct catalog *catalog;
    struct stock stock;
    struct map choices;
    struct volume_demand scratch;
};

/* Claims */

const struct claim *claim_of_pod(const struct catalog *catalog, const struct pod *pod,
                                 const struct pod_claim *wanted)
{
    return catalog_get(catalog, OBJECT_CLAIM, pod->object.namespace, wanted->name);
}

PRINTF_LIKE(2) static bool refuse(struct text *why, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (why)
        text_vformat(why, format, arguments);
    va_end(arguments);
    return false;
}

static bool claim_exists(const struct claim *claim, const struct pod *pod,
                         const struct pod_claim *wanted, struct text *why)
{
    const char *name = wanted->name;
    atom namespace = pod->object.namespace;
    bool ephemeral = wanted->source == CLAIM_EPHEMERAL;

    if (!claim && ephemeral)
        return refuse(
            why,
            "waiting for ephemeral volume controller to create the persistentvolumeclaim \"%s\"",
            name);
    if (!claim)
        return refuse(why, "persistentvolumeclaim \"%s\" not found", name);
    if (claim->lost)
        return refuse(why,
                      "persistentvolumeclaim \"%s\" bound to non-existent persistentvolume \"%s\"",
                      name, claim->spec.volume_name ? claim->spec.volume_name : "");
    if (claim->terminating)
        return refuse(why, "persistentvolumeclaim \"%s\" is being deleted", name);
    if (ephemeral && !string_equal(claim->owner_uid, pod->object.uid))
        return refuse(why, "PVC %s/%s was not created for pod %s/%s (pod is not owner)", namespace,
                      name, namespace, pod->object.name);
    return true;
}

bool claims_exist(const struct catalog *catalog, const struct pod *pod, struct text *why)
{
    if (!pod->volumes)
        return true;
    VECTOR_EACH (wanted, &pod->volumes->claims) {
        if (!claim_exists(claim_of_pod(catalog, pod, wanted), pod, wanted, why))
            return false;
    }
    return true;
}

static const struct storage_class *class_of(const struct catalog *catalog,
                                            const struct claim *claim)
{
    return catalog_get(catalog, OBJECT_STORAGE_CLASS, NULL, claim->spec.traits.class_name);
}

bool claims_allow_placing(const struct catalog *catalog, const struct pod *pod, struct text *why)
{
    if (!pod->volumes)
        return true;
    if (!claims_exist(catalog, pod, why))
        return false;
    VECTOR_EACH (wanted, &pod->volumes->claims) {
        const struct claim *claim = claim_of_pod(catalog, pod, wanted);
        const struct storage_class *class = claim->bound ? NULL : class_of(catalog, claim);

        if (!claim->bound && (!class || !class->waits_for_consumer || claim->spec.volume_name))
            return refuse(why, "pod has unbound immediate PersistentVolumeClaims");
    }
    return true;
}

/* Demand */

static struct held_choice *find_choice(const struct storage *storage, const struct object *claim)
{
    struct catalog_key key = {.namespace = claim->namespace, .name = atom_find(claim->name)};

    return map_get_bytes(&storage->choices, &key, sizeof(key));
}

const struct choice *storage_choice(const struct storage *storage, const struct claim *claim)
{
    const struct held_choice *held = find_choice(storage, &claim->object);

    return held ? &held->choice : NULL;
}

static struct need need_of(const struct storage *storage, const struct claim *claim)
{
    const struct catalog *catalog = storage->catalog;
    const struct choice *choice = storage_choice(storage, claim);
    const struct storage_class *class = class_of(catalog, claim);
    const struct csi_driver *driver =
        catalog_get(catalog, OBJECT_CSI_DRIVER, NULL, class->provisioner);
    struct need need = {
        .search.claim = claim,
        .class = class,
        .only_node = claim->selected_node,
        .settled = choice != NULL,
        .needs_capacity = driver && driver->reports_capacity && claim->spec.traits.size != NO_SIZE,
    };

    if (need.only_node)
        return need;
    if (choice) {
        need.only_node = choice->node;
        need.kept = catalog_get(catalog, OBJECT_VOLUME, NULL, choice->volume);
    } else {
        need.kept = stock_find_kept(&storage->stock, claim);
    }
    return need;
}

static void add_need(struct volume_demand *demand, const struct storage *storage,
                     const struct claim *claim)
{
    VECTOR_EACH (earlier, &demand->needs) {
        if (earlier->search.claim == claim)
            return;
    }

    struct need need = need_of(storage, claim);
    size_t place = demand->needs.count;

    vector_push(&demand->needs, need);

    struct need *needs = demand->needs.items;

    for (; place && needs[place - 1].search.claim->spec.traits.size > claim->spec.traits.size;
         place--)
        needs[place] = needs[place - 1];
    needs[place] = need;
}

static void volume_demand_clear(struct volume_demand *demand)
{
    VECTOR_EACH (need, &demand->needs)
        map_free(&need->search.starts);
    demand->needs.count = 0;
    demand->bound.count = 0;
}

void volume_demand_gather(struct volume_demand *demand, const struct storage *storage,
                          const struct pod *pod)
{
    volume_demand_clear(demand);
    VECTOR_EACH (wanted, &pod->volumes->claims) {
        const struct claim *claim = claim_of_pod(storage->catalog, pod, wanted);

        if (claim->bound)
            vector_push(&demand->bound, catalog_get(storage->catalog, OBJECT_VOLUME, NULL,
                                                    claim->spec.volume_name));
        else
            add_need(demand, storage, claim);
    }
}

void volume_demand_free(struct volume_demand *demand)
{
    volume_demand_clear(demand);
    vector_free(&demand->bound);
    vector_free(&demand->needs);
    vector_free(&demand->matched);
}

static unsigned try_bound(const struct volume_demand *demand, const struct node *node)
{
    VECTOR_EACH (volume, &demand->bound) {
        if (!*volume)
            return STORAGE_VOLUME_MISSING;
        if (!node_is_selected(node, &(*volume)->affinity))
            return STORAGE_OUT_OF_REACH;
    }
    return 0;
}

static const struct volume *find_match(struct volume_demand *demand, const struct storage *storage,
                                       struct need *need, const struct node *node)
{
    if (need->kept)
        return node_is_selected(node, &need->kept->affinity) ? need->kept : NULL;
    if (need->only_node || need->settled)
        return NULL;
    return stock_find_free(&storage->stock, &need->search, node, &demand->matched);
}

static unsigned try_provisioning(const struct storage *storage, const struct need *need,
                                 const struct node *node)
{
    if (!need->class->provisioner || (need->settled && !need->only_node) ||
        !node_is_selected(node, &need->class->allowed_topologies))
        return STORAGE_NO_VOLUME;
    if (need->needs_capacity && !stock_has_capacity(&storage->stock, need->search.claim, node))
        return STORAGE_NO_CAPACITY;
    return 0;
}

static unsigned try_needs(struct volume_demand *demand, const struct storage *storage,
                          const struct site *site)
{
    VECTOR_EACH (need, &demand->needs) {
        if (need->only_node && need->only_node != site->name)
            return STORAGE_NO_VOLUME;
    }
    demand->matched.count = 0;
    VECTOR_EACH (need, &demand->needs) {
        need->match = find_match(demand, storage, need, site->node);

        unsigned obstacle = need->match ? 0 : try_provisioning(storage, need, site->node);

        if (obstacle)
            return obstacle;
        if (need->match)
            vector_push(&demand->matched, need->match);
    }
    return 0;
}

unsigned volume_demand_try(struct volume_demand *demand, const struct storage *storage,
                           const struct site *site)
{
    return try_bound(demand, site->node) | try_needs(demand, storage, site);
}

/* Choices */

static struct held_choice *make_choice(struct storage *storage, const struct need *need, atom node)
{
    const struct object *claim = &need->search.claim->object;
    struct held_choice *held = xcalloc(1, sizeof(*held));

    held->key = (struct catalog_key){.namespace = atom_retain(claim->namespace),
                                     .name = atom_intern(claim->name)};
    map_put_bytes(&storage->choices, &held->key, sizeof(held->key), held);
    if (need->match) {
        held->choice.volume = atom_intern(need->match->object.name);
        stock_set_aside(&storage->stock, held->choice.volume, true);
    } else {
        held->choice.node = atom_retain(node);
    }
    return held;
}

static void drop_choice(struct storage *storage, struct held_choice *held)
{
    if (held->choice.volume)
        stock_set_aside(&storage->stock, held->choice.volume, false);
    map_remove_bytes(&storage->choices, &held->key, sizeof(held->key));
    atom_release(held->key.namespace);
    atom_release(held->key.name);
    atom_release(held->choice.volume);
    atom_release(held->choice.node);
    vector_free(&held->holders);
    free(held);
}

static void allocation_added(void *context, const struct allocation *allocation)
{
    struct storage *storage = context;
    const struct pod *pod = allocation->pod;
    struct volume_demand *demand = &storage->scratch;

    if (!pod->volumes || pod->node_name || !claims_allow_placing(storage->catalog, pod, NULL))
        return;
    volume_demand_gather(demand, storage, pod);
    if (try_needs(demand, storage, allocation->site))
        return;
    VECTOR_EACH (need, &demand->needs) {
        struct held_choice *held = find_choice(storage, &need->search.claim->object);

        if (!held)
            held = make_choice(storage, need, allocation->site->name);
        vector_push(&held->holders, allocation);
    }
}

static void allocation_removed(void *context, const struct allocation *allocation)
{
    struct storage *storage = context;
    const struct pod *pod = allocation->pod;

    if (!pod->volumes)
        return;
    VECTOR_EACH (wanted, &pod->volumes->claims) {
        struct catalog_key key = {.namespace = pod->object.namespace, .name = wanted->name};
        struct held_choice *held = map_get_bytes(&storage->choices, &key, sizeof(key));

        if (!held)
            continue;
        vector_remove_value(&held->holders, allocation);
        if (!held->holders.count)
            drop_choice(storage, held);
    }
}

static void object_changed(void *context, const struct object *before, const struct object *after)
{
    if (!before || before->kind != OBJECT_CLAIM)
        return;

    struct held_choice *held = find_choice(context, before);

    if (held &&
        (!after || ((const struct claim *)after)->bound || !string_equal(before->uid, after->uid)))
        drop_choice(context, held);
}

struct storage *storage_create(struct cluster *cluster, struct catalog *catalog)
{
    struct storage *storage = xcalloc(1, sizeof(*storage));
    struct observer observer = {allocation_added, allocation_removed, .context = storage};

    storage->catalog = catalog;
    stock_init(&storage->stock, catalog);
    vector_push(&cluster->observers, observer);
    vector_push(&catalog->observers, (struct catalog_observer){object_changed, storage});
    return storage;
}

void storage_destroy(struct storage *storage)
{
    stock_free(&storage->stock);
    volume_demand_free(&storage->scratch);
    free(storage);
}
