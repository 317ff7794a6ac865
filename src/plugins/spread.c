#include "plugins/spread.h"

#include "model/pod_set.h"

/* The default selector */

static const struct {
    const char *name;
    enum object_kind kind;
} controller_kinds[] = {
    {"ReplicaSet", OBJECT_REPLICA_SET},
    {"StatefulSet", OBJECT_STATEFUL_SET},
    {"ReplicationController", OBJECT_REPLICATION_CONTROLLER},
};

static void add_selector(struct default_selector *found, const struct selector *selector)
{
    struct selector copy = selector_copy(&found->arena, selector);

    VECTOR_EACH (requirement, &copy.requirements)
        vector_push(&found->requirements, *requirement);
}

/* kube-scheduler lets a ReplicationController's labels replace the Services' of the same keys,
 * which shows only for a pod that its controller no longer selects. */
static void drop_keys_of(struct default_selector *found, const struct selector *selector)
{
    VECTOR_EACH (overriding, &selector->requirements) {
        for (size_t i = found->requirements.count; i-- > 0;) {
            if (found->requirements.items[i].key == overriding->key)
                vector_swap_remove(&found->requirements, i);
        }
    }
}

static void gather_selectors(struct default_selector *found, const struct catalog *catalog,
                             const struct pod *pod)
{
    atom namespace = pod->identity->namespace;

    found->requirements.count = 0;
    arena_reset(&found->arena);
    LIST_EACH (entry, &catalog->entries[OBJECT_SERVICE], struct catalog_entry, link) {
        const struct pod_set *service = (const struct pod_set *)entry->object;

        if (entry->key.namespace == namespace &&
            selector_matches(&service->selector, &pod->identity->labels))
            add_selector(found, &service->selector);
    }
    for (size_t i = 0; i < ARRAY_LEN(controller_kinds); i++) {
        if (!string_equal(pod->owner.kind, controller_kinds[i].name))
            continue;

        const struct pod_set *controller =
            catalog_get(catalog, controller_kinds[i].kind, namespace, pod->owner.name);

        if (!controller)
            continue;
        if (controller_kinds[i].kind == OBJECT_REPLICATION_CONTROLLER)
            drop_keys_of(found, &controller->selector);
        add_selector(found, &controller->selector);
    }
}

/* Not present if nothing selects the pod. */
static struct selector find_default_selector(struct default_selector *found,
                                             const struct catalog *catalog, const struct pod *pod)
{
    uint64_t version = catalog->versions[OBJECT_SERVICE];

    for (size_t i = 0; i < ARRAY_LEN(controller_kinds); i++)
        version += catalog->versions[controller_kinds[i].kind];
    if (!version)
        return (struct selector){0};
    if (found->identity != pod->identity || found->owner_kind != pod->owner.kind ||
        found->owner_name != pod->owner.name || found->version != version) {
        identity_release(found->identity);
        found->identity = identity_retain(pod->identity);
        atom_assign(&found->owner_kind, pod->owner.kind);
        atom_assign(&found->owner_name, pod->owner.name);
        found->version = version;
        gather_selectors(found, catalog, pod);
    }
    return (struct selector){found->requirements.count > 0,
                             {found->requirements.items, found->requirements.count}};
}

bool spread_prepare(struct spread *spread, const struct query *query, bool hard)
{
    bool by_default = !query->shape->spread.count;
    const struct spread_constraints *all = profile_spread_for(query->profile, query->shape);

    spread->constraints.count = 0;
    VECTOR_EACH (given, all) {
        if (given->hard != hard)
            continue;

        struct spread_constraint constraint = *given;

        if (by_default) {
            constraint.selector = find_default_selector(&spread->default_selector,
                                                        &query->world->catalog, query->pod);
            if (!constraint.selector.present)
                return false;
        }
        vector_push(&spread->constraints, constraint);
    }
    if (!spread->constraints.count)
        return false;
    spread->lenient = by_default && query->profile->default_spread_is_lenient;
    bitmap_copy(&spread->keyed, &query->cluster->present);
    VECTOR_EACH (constraint, &spread->constraints) {
        if (!spread->lenient)
            bitmap_and(
                &spread->keyed,
                &topologies_get(query->world->topologies, constraint->topology_key)->labelled);
    }
    return true;
}

/* Counting */

static const struct reach *find_reach(struct spread *spread, const struct query *query)
{
    const struct cluster *cluster = query->cluster;
    const struct node_rules *rules = query->shape->rules;

    for (size_t i = 0; i < SPREAD_CACHED_RULES; i++) {
        if (spread->reaches[i].rules == rules &&
            spread->reaches[i].node_epoch == cluster->node_epoch)
            return &spread->reaches[i];
    }

    struct reach *reach = &spread->reaches[spread->next_reach++ % SPREAD_CACHED_RULES];

    node_rules_release(reach->rules);
    reach->rules = node_rules_retain(rules);
    reach->node_epoch = cluster->node_epoch;
    bitmap_reset(&reach->selected, cluster->width);
    bitmap_reset(&reach->tolerated, cluster->width);
    BITMAP_EACH (index, &cluster->present) {
        const struct node *node = cluster_node(cluster, index);

        bitmap_put(&reach->selected, index, node_rules_select(rules, node));
        bitmap_put(&reach->tolerated, index, node_rules_tolerate_node(rules, node));
    }
    return reach;
}

const struct counts *spread_pods(const struct query *query,
                                 const struct spread_constraint *constraint)
{
    static const struct counts none;
    atom namespace = query->pod->identity->namespace;
    struct pod_term term = {constraint->selector, .namespaces = {&namespace, 1}};

    /* An empty selector matches every pod, but counts none. */
    if (!constraint->selector.requirements.count)
        return &none;
    return census_count(query->world->census, &term, 1, false);
}

void spread_count(struct spread *spread, const struct query *query,
                  const struct spread_constraint *constraint, const struct topology *topology)
{
    const struct reach *reach = find_reach(spread, query);
    const struct counts *pods = spread_pods(query, constraint);
    int keyless = (int)topology->domains.count;

    bitmap_copy(&spread->counted_nodes, &spread->keyed);
    if (constraint->honour_node_affinity)
        bitmap_and(&spread->counted_nodes, &reach->selected);
    if (constraint->honour_taints)
        bitmap_and(&spread->counted_nodes, &reach->tolerated);
    domain_sums_reset(&spread->sums, topology->domains.count + 1);
    VECTOR_EACH (counted, &pods->list) {
        int domain = topology->domain_of[counted->node];

        if (bitmap_test(&spread->counted_nodes, counted->node))
            domain_sums_add(&spread->sums, domain == NO_DOMAIN ? keyless : domain, counted->count);
    }
}

void spread_free(struct spread *spread)
{
    struct default_selector *found = &spread->default_selector;

    vector_free(&spread->constraints);
    bitmap_free(&spread->keyed);
    bitmap_free(&spread->counted_nodes);
    domain_sums_free(&spread->sums);
    identity_release(found->identity);
    atom_release(found->owner_kind);
    atom_release(found->owner_name);
    vector_free(&found->requirements);
    arena_free(&found->arena);
    for (size_t i = 0; i < SPREAD_CACHED_RULES; i++) {
        node_rules_release(spread->reaches[i].rules);
        bitmap_free(&spread->reaches[i].selected);
        bitmap_free(&spread->reaches[i].tolerated);
    }
}
