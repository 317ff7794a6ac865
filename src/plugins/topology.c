#include "plugins/topology.h"

enum {
    /* With more domains than this, a bitmap for each costs more than it saves. */
    FEW_DOMAINS = 64,
    MOST_KEYS_KEPT = 32,
};

struct topologies {
    const struct cluster *cluster;
    VECTOR(struct topology *) list;
};

struct topologies *topologies_create(const struct cluster *cluster)
{
    struct topologies *topologies = xcalloc(1, sizeof(*topologies));

    topologies->cluster = cluster;
    return topologies;
}

static void drop_domains(struct topology *topology)
{
    VECTOR_EACH (domain, &topology->domains)
        bitmap_free(&domain->members);
    topology->domains.count = 0;
}

void topology_free(struct topology *topology)
{
    drop_domains(topology);
    vector_free(&topology->domains);
    bitmap_free(&topology->labelled);
    atom_release(topology->key);
    free(topology->domain_of);
    free(topology->node_storage);
}

static void drop_all(struct topologies *topologies)
{
    VECTOR_EACH (item, &topologies->list) {
        topology_free(*item);
        free(*item);
    }
    vector_free(&topologies->list);
}

void topologies_destroy(struct topologies *topologies)
{
    drop_all(topologies);
    free(topologies);
}

void topologies_trim(struct topologies *topologies)
{
    if (topologies->list.count > MOST_KEYS_KEPT)
        drop_all(topologies);
}

/* Numbers the domains, and counts their nodes. */
static void find_domains(struct topology *topology, const struct cluster *cluster,
                         const atom *values)
{
    struct map first_nodes = {0};

    for (int node = 0; node < (int)cluster->width; node++) {
        struct site *site = cluster->sites[node];
        atom value = values[node];

        topology->domain_of[node] = NO_DOMAIN;
        if (!value)
            continue;

        const struct site *first = map_get(&first_nodes, value);

        if (first) {
            topology->domain_of[node] = topology->domain_of[first->index];
        } else {
            map_put(&first_nodes, value, site);
            topology->domain_of[node] = (int)topology->domains.count;
            vector_push(&topology->domains, (struct domain){.value = value});
        }
        topology->domains.items[topology->domain_of[node]].nodes.count++;
        bitmap_put(&topology->labelled, node, true);
    }
    map_free(&first_nodes);
}

static void list_members(struct topology *topology, size_t width)
{
    bool with_bitmaps = topology->domains.count <= FEW_DOMAINS;
    size_t stored = 0;

    VECTOR_EACH (domain, &topology->domains) {
        domain->nodes.items = topology->node_storage + stored;
        stored += domain->nodes.count;
        domain->nodes.count = 0;
        if (with_bitmaps)
            bitmap_resize(&domain->members, width);
    }
    topology->one_node_each = stored == topology->domains.count;
    BITMAP_EACH (node, &topology->labelled) {
        struct domain *domain = &topology->domains.items[topology->domain_of[node]];

        domain->nodes.items[domain->nodes.count++] = node;
        if (with_bitmaps)
            bitmap_put(&domain->members, node, true);
    }
}

void topology_build(struct topology *topology, const struct cluster *cluster, const atom *values)
{
    topology->node_epoch = cluster->node_epoch;
    topology->domain_of = xrealloc(topology->domain_of, cluster->width, sizeof(int));
    topology->node_storage = xrealloc(topology->node_storage, cluster->width, sizeof(int));
    bitmap_reset(&topology->labelled, cluster->width);
    drop_domains(topology);
    find_domains(topology, cluster, values);
    list_members(topology, cluster->width);
}

static void build_by_label(struct topology *topology, const struct cluster *cluster)
{
    atom *values = xcalloc(cluster->width, sizeof(atom));

    BITMAP_EACH (node, &cluster->present)
        values[node] = labels_get(&cluster->sites[node]->node->labels, topology->key);
    topology_build(topology, cluster, values);
    free(values);
}

const struct topology *topologies_get(struct topologies *topologies, atom key)
{
    struct topology *topology = NULL;

    VECTOR_EACH (known, &topologies->list) {
        if ((*known)->key == key)
            topology = *known;
    }
    if (!topology) {
        topology = xcalloc(1, sizeof(*topology));
        topology->key = atom_retain(key);
        topology->node_epoch = UINT64_MAX;
        vector_push(&topologies->list, topology);
    }
    if (topology->node_epoch != topologies->cluster->node_epoch)
        build_by_label(topology, topologies->cluster);
    return topology;
}

void topology_mark(const struct topology *topology, int domain, struct bitmap *nodes)
{
    const struct domain *marked = &topology->domains.items[domain];

    if (marked->members.words) {
        bitmap_or(nodes, &marked->members);
        return;
    }
    VECTOR_EACH (node, &marked->nodes)
        bitmap_put(nodes, *node, true);
}

static bool has_any(const struct domain *domain, const struct bitmap *nodes)
{
    if (domain->members.words)
        return bitmap_intersects(&domain->members, nodes);
    VECTOR_EACH (node, &domain->nodes) {
        if (bitmap_test(nodes, *node))
            return true;
    }
    return false;
}

size_t topology_count_domains(const struct topology *topology, const struct bitmap *nodes)
{
    size_t count = 0;

    if (topology->one_node_each) {
        for (size_t i = 0; i < nodes->word_count; i++)
            count += (size_t)__builtin_popcountll(nodes->words[i] & topology->labelled.words[i]);
        return count;
    }
    VECTOR_EACH (domain, &topology->domains)
        count += has_any(domain, nodes);
    return count;
}

void domain_sums_reset(struct domain_sums *sums, size_t count)
{
    while (sums->touched.count)
        sums->by_domain.items[vector_pop(&sums->touched)] = 0;
    while (sums->by_domain.count < count)
        vector_push(&sums->by_domain, 0);
}

void domain_sums_add(struct domain_sums *sums, int domain, int64_t amount)
{
    if (!sums->by_domain.items[domain])
        vector_push(&sums->touched, domain);
    sums->by_domain.items[domain] += amount;
}

void domain_sums_free(struct domain_sums *sums)
{
    vector_free(&sums->by_domain);
    vector_free(&sums->touched);
}
