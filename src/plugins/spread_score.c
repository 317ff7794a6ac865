/* Soft topology spread: prefers domains with fewer of the pod's kind. */
#include <math.h>

#include "plugins/spread.h"

struct state {
    struct spread spread;
    struct bitmap scored; /* the feasible nodes that have the keys */
    struct bitmap keyless;
    VECTOR(double) penalties; /* by domain, after one for the nodes that have none */
};

static bool prepare_score(const struct query *query)
{
    return spread_prepare(&((struct state *)query->state)->spread, query, false);
}

/* Nodes without the key count as one more domain, or join that of the empty value. */
static size_t count_domains(struct state *state, const struct topology *topology)
{
    struct domain_sums *sums = &state->spread.sums;
    size_t count = topology_count_domains(topology, &state->scored);
    int64_t keyless_pods = sums->by_domain.items[topology->domains.count];

    bitmap_copy(&state->keyless, &state->scored);
    bitmap_and_not(&state->keyless, &topology->labelled);

    bool any_keyless = bitmap_next(&state->keyless, 0) != NO_NODE;

    for (size_t i = 0; (any_keyless || keyless_pods) && i < topology->domains.count; i++) {
        if (*topology->domains.items[i].value)
            continue;
        if (keyless_pods)
            domain_sums_add(sums, (int)i, keyless_pods);
        VECTOR_EACH (node, &topology->domains.items[i].nodes)
            any_keyless = any_keyless && !bitmap_test(&state->scored, *node);
    }
    return count + any_keyless;
}

static double penalty(const struct spread_constraint *constraint, int64_t pods, double weight)
{
    return (double)pods * weight + (constraint->max_skew - 1);
}

static void add_domain_penalties(const struct query *query,
                                 const struct spread_constraint *constraint,
                                 const struct topology *topology, double *scores)
{
    struct state *state = query->state;

    spread_count(&state->spread, query, constraint, topology);

    double weight = log((double)count_domains(state, topology) + 2);

    vector_reserve(&state->penalties, topology->domains.count + 1);

    double *by_domain = state->penalties.items - NO_DOMAIN;

    by_domain[NO_DOMAIN] = 0;
    for (size_t i = 0; i < topology->domains.count; i++)
        by_domain[i] = penalty(constraint, state->spread.sums.by_domain.items[i], weight);
    for (size_t node = 0; node < query->cluster->width; node++)
        scores[node] += by_domain[topology->domain_of[node]];
}

/* By host, each node stands alone whatever its label says, and no inclusion policy applies. */
static void add_host_penalties(const struct query *query,
                               const struct spread_constraint *constraint,
                               const struct topology *topology, double *scores)
{
    struct state *state = query->state;
    struct domain_sums *by_node = &state->spread.sums;
    const struct counts *pods = spread_pods(query, constraint);
    double weight = log((double)bitmap_count(&state->scored) + 2);

    domain_sums_reset(by_node, query->cluster->width);
    VECTOR_EACH (counted, &pods->list)
        domain_sums_add(by_node, counted->node, counted->count);
    for (size_t node = 0; node < query->cluster->width; node++) {
        if (topology->domain_of[node] != NO_DOMAIN)
            scores[node] += penalty(constraint, by_node->by_domain.items[node], weight);
    }
}

static void scale(const struct state *state, const struct bitmap *nodes, double *scores)
{
    double lowest = INFINITY;
    double highest = 0;

    BITMAP_EACH (node, &state->scored) {
        scores[node] = round(scores[node]);
        lowest = MIN(lowest, scores[node]);
        highest = MAX(highest, scores[node]);
    }
    BITMAP_EACH (node, nodes) {
        if (!bitmap_test(&state->scored, node))
            scores[node] = 0;
        else if (highest == 0)
            scores[node] = MAX_SCORE;
        else
            scores[node] = (int)(MAX_SCORE * (highest + lowest - scores[node]) / highest);
    }
}

static bool score_all(const struct query *query, const struct bitmap *nodes, double *scores)
{
    struct state *state = query->state;

    bitmap_copy(&state->scored, nodes);
    bitmap_and(&state->scored, &state->spread.keyed);
    memset(scores, 0, query->cluster->width * sizeof(*scores));
    VECTOR_EACH (constraint, &state->spread.constraints) {
        const struct topology *topology =
            topologies_get(query->world->topologies, constraint->topology_key);

        if (strcmp(constraint->topology_key, HOSTNAME_LABEL) == 0)
            add_host_penalties(query, constraint, topology, scores);
        else
            add_domain_penalties(query, constraint, topology, scores);
    }
    scale(state, nodes, scores);
    return true;
}

static void *create(struct world *world)
{
    (void)world;
    return xcalloc(1, sizeof(struct state));
}

static void destroy(void *context)
{
    struct state *state = context;

    spread_free(&state->spread);
    bitmap_free(&state->scored);
    bitmap_free(&state->keyless);
    vector_free(&state->penalties);
    free(state);
}

const struct plugin spread_score_plugin = {
    .name = "PodTopologySpread",
    .scope = SCOPE_CLUSTER,
    .create = create,
    .destroy = destroy,
    .prepare_score = prepare_score,
    .score_all = score_all,
};
