/* Required affinity and anti-affinity between pods: the pod's own, and that of pods already placed.
 */
#include "plugins/census.h"
#include "plugins/plugin.h"
#include "plugins/topology.h"

enum obstacle {
    OWN_AFFINITY,
    OWN_ANTI_AFFINITY,
    OTHERS_ANTI_AFFINITY,
    OBSTACLE_COUNT,
};

static const char *const obstacle_words[OBSTACLE_COUNT] = {
    [OWN_AFFINITY] = "node(s) didn't match pod affinity rules",
    [OWN_ANTI_AFFINITY] = "node(s) didn't match pod anti-affinity rules",
    [OTHERS_ANTI_AFFINITY] = "node(s) didn't satisfy existing pods anti-affinity rules",
};

struct state {
    struct bitmap barred[OBSTACLE_COUNT];
    struct bitmap near;
    struct bitmap allowed;
    struct stances stances;
};

/* Sets state->near to the nodes that share a domain with a counted pod. False if there are none. */
static bool find_nodes_near(const struct query *query, const struct counts *counts, atom key)
{
    struct state *state = query->state;
    const struct topology *topology = topologies_get(query->world->topologies, key);
    bool any = false;

    bitmap_reset(&state->near, query->cluster->width);
    VECTOR_EACH (counted, &counts->list) {
        int domain = topology->domain_of[counted->node];

        if (domain != NO_DOMAIN && !bitmap_test(&state->near, counted->node)) {
            topology_mark(topology, domain, &state->near);
            any = true;
        }
    }
    return any;
}

static bool matches_own_terms(const struct query *query)
{
    VECTOR_EACH (term, &query->shape->affinity) {
        if (!census_term_matches(query->world->census, term, query->pod->identity))
            return false;
    }
    return true;
}

static void bar_by_affinity(const struct query *query)
{
    struct state *state = query->state;
    const struct pod_terms *terms = &query->shape->affinity;
    const struct counts *counts =
        census_count(query->world->census, terms->items, terms->count, true);
    bool any_near = false;

    bitmap_copy(&state->allowed, &query->cluster->present);
    VECTOR_EACH (term, terms) {
        any_near |= find_nodes_near(query, counts, term->topology_key);
        bitmap_and(&state->allowed, &state->near);
    }
    /* The first of several pods that want each other must be able to start. */
    if (!any_near && matches_own_terms(query)) {
        bitmap_copy(&state->allowed, &query->cluster->present);
        VECTOR_EACH (term, terms)
            bitmap_and(&state->allowed,
                       &topologies_get(query->world->topologies, term->topology_key)->labelled);
    }
    bitmap_copy(&state->barred[OWN_AFFINITY], &query->cluster->present);
    bitmap_and_not(&state->barred[OWN_AFFINITY], &state->allowed);
}

static enum filter_plan prepare_filter(const struct query *query, struct text *refusal)
{
    struct state *state = query->state;
    const struct shape *shape = query->shape;
    bool others_forbid = false;

    (void)refusal;
    census_stances_on(query->world->census, query->pod->identity, &state->stances);
    VECTOR_EACH (stance, &state->stances)
        others_forbid |= (*stance)->kind == STANCE_FORBIDS;
    if (!others_forbid && !shape->affinity.count && !shape->anti_affinity.count)
        return FILTER_SKIP;

    for (size_t i = 0; i < OBSTACLE_COUNT; i++)
        bitmap_reset(&state->barred[i], query->cluster->width);
    if (shape->affinity.count)
        bar_by_affinity(query);
    VECTOR_EACH (term, &shape->anti_affinity) {
        if (find_nodes_near(query, census_count(query->world->census, term, 1, true),
                            term->topology_key))
            bitmap_or(&state->barred[OWN_ANTI_AFFINITY], &state->near);
    }
    VECTOR_EACH (stance, &state->stances) {
        if ((*stance)->kind == STANCE_FORBIDS &&
            find_nodes_near(query, &(*stance)->holders, (*stance)->topology_key))
            bitmap_or(&state->barred[OTHERS_ANTI_AFFINITY], &state->near);
    }
    return FILTER_RUN;
}

static bool filter(const struct query *query, int node, struct objections *why)
{
    const struct state *state = query->state;

    for (size_t i = 0; i < OBSTACLE_COUNT; i++) {
        if (bitmap_test(&state->barred[i], node))
            return object_to(why, obstacle_words[i]);
    }
    return true;
}

static void filter_all(const struct query *query, struct bitmap *nodes, struct objections *why)
{
    const struct state *state = query->state;

    for (size_t i = 0; i < OBSTACLE_COUNT; i++)
        object_to_all(why, obstacle_words[i], nodes, &state->barred[i]);
}

static void rule_out(const struct query *query, struct bitmap *nodes, struct objections *why)
{
    const struct state *state = query->state;

    object_to_all(why, obstacle_words[OWN_AFFINITY], nodes, &state->barred[OWN_AFFINITY]);
}

static bool any_matches(const struct query *query, const struct pod_terms *terms,
                        const struct identity *identity)
{
    VECTOR_EACH (term, terms) {
        if (census_term_matches(query->world->census, term, identity))
            return true;
    }
    return false;
}

static bool affected_by(const struct query *query, const struct identity *identity,
                        const struct shape *shape)
{
    return any_matches(query, &query->shape->affinity, identity) ||
           any_matches(query, &query->shape->anti_affinity, identity) ||
           any_matches(query, &shape->anti_affinity, query->pod->identity);
}

static void *create(struct world *world)
{
    (void)world;
    return xcalloc(1, sizeof(struct state));
}

static void destroy(void *context)
{
    struct state *state = context;

    for (size_t i = 0; i < OBSTACLE_COUNT; i++)
        bitmap_free(&state->barred[i]);
    bitmap_free(&state->near);
    bitmap_free(&state->allowed);
    vector_free(&state->stances);
    free(state);
}

const struct plugin pod_affinity_filter_plugin = {
    .name = "InterPodAffinity",
    .scope = SCOPE_CLUSTER,
    .create = create,
    .destroy = destroy,
    .prepare_filter = prepare_filter,
    .filter = filter,
    .filter_all = filter_all,
    .rule_out = rule_out,
    .affected_by = affected_by,
};
