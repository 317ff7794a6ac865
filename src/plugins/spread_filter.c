/* Hard topology spread: no domain may get more than maxSkew ahead of the emptiest. */
#include "plugins/spread.h"

static const char too_skewed[] = "node(s) didn't match pod topology spread constraints";
static const char unlabelled[] =
    "node(s) didn't match pod topology spread constraints (missing required label)";

/* A node is under the first constraint that it fails, so in at most one of the two. */
struct state {
    struct spread spread;
    struct bitmap skewed;
    struct bitmap keyless;
    struct bitmap failing;
};

static int64_t fewest_pods(const struct spread *spread, const struct spread_constraint *constraint,
                           const struct topology *topology)
{
    size_t domains = topology_count_domains(topology, &spread->counted_nodes);
    int64_t fewest = INT64_MAX;

    if (domains < (size_t)constraint->min_domains || domains > spread->sums.touched.count)
        return 0;
    VECTOR_EACH (domain, &spread->sums.touched)
        fewest = MIN(fewest, spread->sums.by_domain.items[*domain]);
    return fewest;
}

static void apply_constraint(const struct query *query, const struct spread_constraint *constraint)
{
    struct state *state = query->state;
    struct spread *spread = &state->spread;
    const struct topology *topology =
        topologies_get(query->world->topologies, constraint->topology_key);

    bitmap_copy(&state->failing, &query->cluster->present);
    bitmap_and_not(&state->failing, &topology->labelled);
    bitmap_and_not(&state->failing, &state->skewed);
    bitmap_or(&state->keyless, &state->failing);

    spread_count(spread, query, constraint, topology);

    int64_t itself = selector_matches(&constraint->selector, &query->pod->identity->labels);
    int64_t fewest = fewest_pods(spread, constraint, topology);

    VECTOR_EACH (domain, &spread->sums.touched) {
        if (spread->sums.by_domain.items[*domain] + itself - fewest > constraint->max_skew)
            topology_mark(topology, *domain, &state->skewed);
    }
    bitmap_and_not(&state->skewed, &state->keyless);
}

static enum filter_plan prepare_filter(const struct query *query, struct text *refusal)
{
    struct state *state = query->state;

    (void)refusal;
    if (!spread_prepare(&state->spread, query, true))
        return FILTER_SKIP;
    bitmap_reset(&state->skewed, query->cluster->width);
    bitmap_reset(&state->keyless, query->cluster->width);
    VECTOR_EACH (constraint, &state->spread.constraints)
        apply_constraint(query, constraint);
    return FILTER_RUN;
}

static bool filter(const struct query *query, int node, struct objections *why)
{
    const struct state *state = query->state;

    if (bitmap_test(&state->keyless, node))
        return object_to(why, unlabelled);
    if (bitmap_test(&state->skewed, node))
        return object_to(why, too_skewed);
    return true;
}

static void filter_all(const struct query *query, struct bitmap *nodes, struct objections *why)
{
    const struct state *state = query->state;

    object_to_all(why, unlabelled, nodes, &state->keyless);
    object_to_all(why, too_skewed, nodes, &state->skewed);
}

static void rule_out(const struct query *query, struct bitmap *nodes, struct objections *why)
{
    object_to_all(why, unlabelled, nodes, &((const struct state *)query->state)->keyless);
}

static bool affected_by(const struct query *query, const struct identity *identity,
                        const struct shape *shape)
{
    struct state *state = query->state;

    (void)shape;
    if (identity->namespace != query->pod->identity->namespace ||
        !spread_prepare(&state->spread, query, true))
        return false;
    VECTOR_EACH (constraint, &state->spread.constraints) {
        if (selector_matches(&constraint->selector, &identity->labels))
            return true;
    }
    return false;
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
    bitmap_free(&state->skewed);
    bitmap_free(&state->keyless);
    bitmap_free(&state->failing);
    free(state);
}

const struct plugin spread_filter_plugin = {
    .name = "PodTopologySpread",
    .scope = SCOPE_CLUSTER,
    .create = create,
    .destroy = destroy,
    .prepare_filter = prepare_filter,
    .filter = filter,
    .filter_all = filter_all,
    .rule_out = rule_out,
    .affected_by = affected_by,
};
