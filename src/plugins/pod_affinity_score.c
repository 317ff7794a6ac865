/* Preferred affinity and anti-affinity between pods, in both directions. */
#include <math.h>

#include "plugins/census.h"
#include "plugins/plugin.h"
#include "plugins/topology.h"

/* Each counted pod adds the weight to every node of its domain. */
struct pull {
    const struct counts *counts;
    const struct topology *topology;
    int64_t weight;
};

struct state {
    VECTOR(struct pull) pulls;
    struct stances stances;
    struct domain_sums sums;
};

static void add_pull(const struct query *query, const struct counts *counts, atom key,
                     int64_t weight)
{
    struct state *state = query->state;
    const struct topology *topology = topologies_get(query->world->topologies, key);

    VECTOR_EACH (counted, &counts->list) {
        if (topology->domain_of[counted->node] != NO_DOMAIN) {
            vector_push(&state->pulls, (struct pull){counts, topology, weight});
            return;
        }
    }
}

static void add_own_pulls(const struct query *query, const struct pod_terms *terms, int64_t sign)
{
    VECTOR_EACH (term, terms)
        add_pull(query, census_count(query->world->census, term, 1, true), term->topology_key,
                 sign * term->weight);
}

static bool prepare_score(const struct query *query)
{
    struct state *state = query->state;
    const struct shape *shape = query->shape;
    int32_t hard_weight = query->profile->hard_affinity_weight;

    if (query->profile->ignore_others_preferences && !shape->preferred_affinity.count &&
        !shape->preferred_anti_affinity.count)
        return false;
    state->pulls.count = 0;
    add_own_pulls(query, &shape->preferred_affinity, 1);
    add_own_pulls(query, &shape->preferred_anti_affinity, -1);
    census_stances_on(query->world->census, query->pod->identity, &state->stances);
    VECTOR_EACH (item, &state->stances) {
        const struct stance *stance = *item;

        if (stance->kind == STANCE_PREFERS)
            add_pull(query, &stance->holders, stance->topology_key, stance->weight);
        else if (stance->kind == STANCE_REQUIRES && hard_weight)
            add_pull(query, &stance->holders, stance->topology_key, hard_weight);
    }
    return state->pulls.count > 0;
}

static void apply_pull(const struct pull *pull, struct domain_sums *sums, double *scores)
{
    domain_sums_reset(sums, pull->topology->domains.count);
    VECTOR_EACH (counted, &pull->counts->list) {
        int domain = pull->topology->domain_of[counted->node];

        if (domain != NO_DOMAIN)
            domain_sums_add(sums, domain, counted->count);
    }
    VECTOR_EACH (domain, &sums->touched) {
        double amount = (double)(sums->by_domain.items[*domain] * pull->weight);

        VECTOR_EACH (node, &pull->topology->domains.items[*domain].nodes)
            scores[*node] += amount;
    }
}

static bool score_all(const struct query *query, const struct bitmap *nodes, double *scores)
{
    struct state *state = query->state;
    double lowest = INFINITY;
    double highest = -INFINITY;

    memset(scores, 0, query->cluster->width * sizeof(*scores));
    VECTOR_EACH (pull, &state->pulls)
        apply_pull(pull, &state->sums, scores);
    BITMAP_EACH (node, nodes) {
        lowest = MIN(lowest, scores[node]);
        highest = MAX(highest, scores[node]);
    }

    double range = highest - lowest;

    BITMAP_EACH (node, nodes)
        scores[node] = range > 0 ? (int)(MAX_SCORE * ((scores[node] - lowest) / range)) : 0;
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

    vector_free(&state->pulls);
    vector_free(&state->stances);
    domain_sums_free(&state->sums);
    free(state);
}

const struct plugin pod_affinity_score_plugin = {
    .name = "InterPodAffinity",
    .scope = SCOPE_CLUSTER,
    .create = create,
    .destroy = destroy,
    .prepare_score = prepare_score,
    .score_all = score_all,
};
