#include "ledger/cluster.h"

#include <assert.h>

/* Usage */

static void log_change(struct cluster *cluster, int node)
{
    cluster->change_log[cluster->change_count++ % CHANGE_LOG_SIZE] = node;
}

static void set_used(struct column *column, int node, int64_t used)
{
    column->used[node] = used;
    column->room[node] = saturating_add(column->allocatable[node] - used, -column->held[node]);
}

/* Far from saturation the room moves in step, which spares reading the other two arrays. */
static void change_used(struct column *column, int node, int64_t change)
{
    int64_t before = column->used[node];
    int64_t after = saturating_add(before, change);

    if (MAX(before, after) > INT64_MAX / 4) {
        set_used(column, node, after);
        return;
    }
    column->used[node] = after;
    column->room[node] -= change;
}

static void add_usage(struct cluster *cluster, int node, const struct shape *shape)
{
    VECTOR_EACH (amount, &shape->request) {
        struct column *column = cluster_column(cluster, amount->name);

        if (column)
            change_used(column, node, amount->value);
    }
    cluster->scored_cpu[node] = saturating_add(cluster->scored_cpu[node], shape->scored_placed.cpu);
    cluster->scored_memory[node] =
        saturating_add(cluster->scored_memory[node], shape->scored_placed.memory);
}

/* False if a sum had saturated, and so cannot be undone by subtraction. */
static bool subtract_usage(struct cluster *cluster, int node, const struct shape *shape)
{
    bool exact = cluster->scored_cpu[node] < INT64_MAX && cluster->scored_memory[node] < INT64_MAX;

    VECTOR_EACH (amount, &shape->request) {
        struct column *column = cluster_column(cluster, amount->name);

        if (column) {
            exact = exact && column->used[node] < INT64_MAX;
            change_used(column, node, -amount->value);
        }
    }
    cluster->scored_cpu[node] -= shape->scored_placed.cpu;
    cluster->scored_memory[node] -= shape->scored_placed.memory;
    return exact;
}

static void grant_devices(const struct cluster *cluster, struct allocation *allocation)
{
    struct site *site = allocation->site;
    const struct device_request *request = allocation->pod->shape->devices;

    if (!request || allocation->grants)
        return;
    allocation->grants =
        device_book_grant(&site->devices, site->node, request, cluster->remnant_costs);
    device_book_charge(&site->devices, site->node, allocation->grants, 1);
}

/* Derives every figure at the index from its node and allocations. */
static void recount(struct cluster *cluster, int node)
{
    struct site *site = cluster->sites[node];
    bool has_gpus = site && site->node->devices.count;

    VECTOR_EACH (column, &cluster->columns) {
        column->allocatable[node] =
            site ? resources_get(&site->node->allocatable, column->name) : 0;
        set_used(column, node, 0);
        has_gpus = has_gpus || (column->is_gpu && column->allocatable[node] > 0);
    }
    cluster->gpu_node_count -= bitmap_test(&cluster->with_gpus, node);
    cluster->gpu_node_count += has_gpus;
    bitmap_put(&cluster->with_gpus, node, has_gpus);
    cluster->scored_cpu[node] = 0;
    cluster->scored_memory[node] = 0;
    if (!site)
        return;
    device_book_reset(&site->devices, site->node);
    LIST_EACH (allocation, &site->allocations, struct allocation, on_site) {
        add_usage(cluster, node, allocation->pod->shape);
        device_book_charge(&site->devices, site->node, allocation->grants, 1);
    }
    LIST_EACH (allocation, &site->allocations, struct allocation, on_site)
        grant_devices(cluster, allocation);
}

/* Observers */

static void announce_allocation(const struct cluster *cluster, const struct allocation *allocation,
                                bool added)
{
    VECTOR_EACH (observer, &cluster->observers) {
        if (added && observer->allocation_added)
            observer->allocation_added(observer->context, allocation);
        else if (!added && observer->allocation_removed)
            observer->allocation_removed(observer->context, allocation);
    }
}

static void announce_node(const struct cluster *cluster, const struct site *site, bool added)
{
    VECTOR_EACH (observer, &cluster->observers) {
        if (added && observer->node_added)
            observer->node_added(observer->context, site);
        else if (!added && observer->node_removed)
            observer->node_removed(observer->context, site);
    }
}

/* Sites and indexes */

struct site *cluster_find_site(const struct cluster *cluster, const char *name)
{
    return map_get_string(&cluster->sites_by_name, name);
}

static struct site *ensure_site(struct cluster *cluster, const char *name)
{
    struct site *site = cluster_find_site(cluster, name);

    if (!site) {
        site = xcalloc(1, sizeof(*site));
        site->name = atom_intern(name);
        site->index = NO_NODE;
        map_put_string(&cluster->sites_by_name, site->name, site);
    }
    return site;
}

static void drop_site_if_empty(struct cluster *cluster, struct site *site)
{
    if (site->node || site->allocations.count)
        return;
    map_remove_string(&cluster->sites_by_name, site->name);
    atom_release(site->name);
    device_book_free(&site->devices);
    free(site);
}

static void widen_amounts(int64_t **amounts, size_t old_width, size_t width)
{
    int64_t *wider = xcalloc_aligned(width, sizeof(*wider));

    if (old_width)
        memcpy(wider, *amounts, old_width * sizeof(*wider));
    free(*amounts);
    *amounts = wider;
}

static void widen_column(struct column *column, size_t old_width, size_t width)
{
    widen_amounts(&column->allocatable, old_width, width);
    widen_amounts(&column->used, old_width, width);
    widen_amounts(&column->held, old_width, width);
    widen_amounts(&column->room, old_width, width);
}

/* Grows by an eighth, since some scans cost the whole width. */
static void widen(struct cluster *cluster)
{
    size_t old = cluster->width;
    size_t width = old + BITMAP_WORD_BITS * (1 + old / BITMAP_WORD_BITS / 8);

    cluster->sites = xrecalloc(cluster->sites, old, width, sizeof(struct site *));
    widen_amounts(&cluster->scored_cpu, old, width);
    widen_amounts(&cluster->scored_memory, old, width);
    VECTOR_EACH (column, &cluster->columns)
        widen_column(column, old, width);
    bitmap_resize(&cluster->present, width);
    bitmap_resize(&cluster->with_gpus, width);
    cluster->width = width;
}

static int lowest_free_index(struct cluster *cluster)
{
    size_t word = 0;

    if (cluster->node_count == cluster->width)
        widen(cluster);
    while (cluster->present.words[word] == UINT64_MAX)
        word++;
    return (int)word * BITMAP_WORD_BITS + __builtin_ctzll(~cluster->present.words[word]);
}

/* True if any was added. Pods may have asked for a resource before a node offered it. */
static bool add_columns(struct cluster *cluster, const struct node *node)
{
    size_t count_before = cluster->columns.count;

    VECTOR_EACH (amount, &node->allocatable) {
        if (cluster_column(cluster, amount->name))
            continue;

        struct column column = {atom_retain(amount->name), .is_gpu = resource_is_gpu(amount->name)};

        widen_column(&column, 0, cluster->width);
        vector_push(&cluster->columns, column);
    }
    return cluster->columns.count > count_before;
}

int cluster_put_node(struct cluster *cluster, const struct node *node)
{
    struct site *site = ensure_site(cluster, node->object.name);
    bool is_new = !site->node;

    if (!is_new && node_equal(site->node, node)) {
        site->node = node;
        return NO_NODE;
    }
    if (is_new) {
        site->index = lowest_free_index(cluster);
        cluster->sites[site->index] = site;
        bitmap_put(&cluster->present, site->index, true);
        cluster->node_count++;
    } else {
        announce_node(cluster, site, false);
    }
    site->node = node;
    cluster->node_epoch++;
    if (add_columns(cluster, node)) {
        BITMAP_EACH (index, &cluster->present)
            recount(cluster, index);
    } else {
        recount(cluster, site->index);
    }
    announce_node(cluster, site, true);
    if (is_new) {
        LIST_EACH (orphan, &site->allocations, struct allocation, on_site)
            announce_allocation(cluster, orphan, true);
    }
    return site->index;
}

void cluster_remove_node(struct cluster *cluster, const char *name)
{
    struct site *site = cluster_find_site(cluster, name);

    if (!site || !site->node)
        return;
    LIST_EACH (allocation, &site->allocations, struct allocation, on_site)
        announce_allocation(cluster, allocation, false);
    announce_node(cluster, site, false);

    cluster->sites[site->index] = NULL;
    bitmap_put(&cluster->present, site->index, false);
    cluster->node_count--;
    cluster->node_epoch++;
    recount(cluster, site->index);
    site->node = NULL;
    site->index = NO_NODE;
    drop_site_if_empty(cluster, site);
}

/* Allocations */

static void allocate_at(struct cluster *cluster, struct allocation *allocation, struct site *site,
                        const struct device_grants *kept)
{
    const struct device_grants *grants = allocation->pod->grants ? allocation->pod->grants : kept;

    assert(!allocation->site);
    allocation->site = site;
    allocation->grants = device_grants_retain(grants);
    list_append(&site->allocations, &allocation->on_site);
    cluster->allocation_count++;
    cluster->foreign_count += !allocation->payer;
    if (allocation->payer)
        payer_charge(allocation->payer, &allocation->pod->shape->request, 1);
    if (!site->node)
        return;
    add_usage(cluster, site->index, allocation->pod->shape);
    if (grants)
        device_book_charge(&site->devices, site->node, grants, 1);
    else
        grant_devices(cluster, allocation);
    log_change(cluster, site->index);
    announce_allocation(cluster, allocation, true);
}

void cluster_allocate(struct cluster *cluster, struct allocation *allocation, int node,
                      const struct device_grants *kept)
{
    allocate_at(cluster, allocation, cluster->sites[node], kept);
}

void cluster_allocate_by_name(struct cluster *cluster, struct allocation *allocation,
                              const char *node_name, const struct device_grants *kept)
{
    allocate_at(cluster, allocation, ensure_site(cluster, node_name), kept);
}

void cluster_release(struct cluster *cluster, struct allocation *allocation)
{
    struct site *site = allocation->site;

    if (!site)
        return;
    list_remove(&site->allocations, &allocation->on_site);
    cluster->allocation_count--;
    cluster->foreign_count -= !allocation->payer;
    if (allocation->payer)
        payer_charge(allocation->payer, &allocation->pod->shape->request, -1);
    if (site->node) {
        device_book_charge(&site->devices, site->node, allocation->grants, -1);
        if (!subtract_usage(cluster, site->index, allocation->pod->shape))
            recount(cluster, site->index);
        log_change(cluster, site->index);
        announce_allocation(cluster, allocation, false);
    }
    device_grants_release(allocation->grants);
    allocation->grants = NULL;
    allocation->site = NULL;
    allocation->bound = false;
    drop_site_if_empty(cluster, site);
}

/* Holds */

void cluster_hold(struct cluster *cluster, int node, const struct shape *shape, int count)
{
    struct device_book *book = &cluster->sites[node]->devices;

    for (int i = 0; shape->devices && i < count; i++)
        vector_push(&book->held, shape->devices);
    for (int i = 0; shape->devices && i < -count; i++)
        vector_remove_value(&book->held, shape->devices);
    VECTOR_EACH (amount, &shape->request) {
        struct column *column = cluster_column(cluster, amount->name);

        if (column) {
            column->held[node] += count * held_amount(amount->value);
            set_used(column, node, column->used[node]);
        }
    }
    log_change(cluster, node);
}

void cluster_overlook_holds(struct cluster *cluster, int node, bool overlook)
{
    if (cluster->sites[node])
        cluster->sites[node]->devices.overlooks_holds = overlook;
    VECTOR_EACH (column, &cluster->columns) {
        if (overlook)
            column->room[node] = column->allocatable[node] - column->used[node];
        else
            set_used(column, node, column->used[node]);
    }
}

void cluster_free(struct cluster *cluster)
{
    assert(!cluster->allocation_count);
    BITMAP_EACH (node, &cluster->present)
        cluster_remove_node(cluster, cluster->sites[node]->name);
    VECTOR_EACH (column, &cluster->columns) {
        atom_release(column->name);
        free(column->allocatable);
        free(column->used);
        free(column->held);
        free(column->room);
    }
    vector_free(&cluster->columns);
    vector_free(&cluster->observers);
    bitmap_free(&cluster->present);
    bitmap_free(&cluster->with_gpus);
    free(cluster->sites);
    free(cluster->scored_cpu);
    free(cluster->scored_memory);
}
