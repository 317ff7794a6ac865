/* Keeps newcomers, re-created victims above all, from standing in a nominee's way. */
#include "engine/nomination.h"
#include "plugins/census.h"
#include "plugins/topology.h"

struct guard {
    const struct world *world;
    const struct pod *pod;
    struct bitmap barred;
};

static void bar_domain(struct guard *guard, atom topology_key, int node)
{
    const struct topology *topology = topologies_get(guard->world->topologies, topology_key);

    if (topology->domain_of[node] != NO_DOMAIN)
        topology_mark(topology, topology->domain_of[node], &guard->barred);
}

static void bar_for_repulsion(struct guard *guard, const struct pod *repelling,
                              const struct pod *repelled, int node)
{
    VECTOR_EACH (term, &repelling->shape->anti_affinity) {
        if (census_term_matches(guard->world->census, term, repelled->identity))
            bar_domain(guard, term->topology_key, node);
    }
}

static bool share_a_port(const struct shape *a, const struct shape *b)
{
    VECTOR_EACH (first, &a->ports) {
        VECTOR_EACH (second, &b->ports) {
            if (first->port == second->port && first->protocol == second->protocol)
                return true;
        }
    }
    return false;
}

static void bar_for_nominee(struct guard *guard, const struct pod *nominee, int node)
{
    const struct identity *identity = guard->pod->identity;

    if (share_a_port(nominee->shape, guard->pod->shape))
        bitmap_put(&guard->barred, node, true);
    bar_for_repulsion(guard, nominee, guard->pod, node);
    bar_for_repulsion(guard, guard->pod, nominee, node);
    VECTOR_EACH (constraint, &nominee->shape->spread) {
        if (constraint->hard && identity->namespace == nominee->identity->namespace &&
            selector_matches(&constraint->selector, &identity->labels))
            bar_domain(guard, constraint->topology_key, node);
    }
}

bool nominations_guard(void *context, const struct pod *pod, struct bitmap *nodes)
{
    const struct engine *engine = context;
    struct guard guard = {.world = &engine->world, .pod = pod};

    bitmap_resize(&guard.barred, engine->world.cluster.width);
    VECTOR_EACH (item, &engine->holds.ranked) {
        const struct hold *hold = *item;

        if (!hold->applied || unit_hold_of(hold)->kind != HOLD_EVICTION)
            continue;
        VECTOR_EACH (seat, &hold->seats) {
            if (seat->claimant)
                bar_for_nominee(&guard, seat->claimant->pod, seat->node);
        }
    }

    bool any = bitmap_intersects(nodes, &guard.barred);

    bitmap_and_not(nodes, &guard.barred);
    bitmap_free(&guard.barred);
    return any;
}
