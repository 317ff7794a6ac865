#include "engine/search.h"

#include "plugins/census.h"
#include "plugins/topology.h"

enum {
    /* Placements that may be spent on trying other domains for members that want each other. */
    ANCHOR_EFFORT = 50000,
    /* With no more nodes than this, every assignment is tried before a gang is turned down. */
    FEW_NODES = 8,
};

void search_begin(struct search *search, struct engine *engine, struct crew *crew,
                  struct clearer *clearer)
{
    *search = (struct search){engine,
                              crew,
                              {.clearer = clearer, .placer = &engine->placer},
                              .mark = txn_mark(&engine->txn)};
    if (crew->kinds.count > 1) {
        VECTOR_EACH (kind, &crew->kinds)
            kind->capacity = search_capacity(search, kind, NULL, SIZE_MAX);
        crew_sort(crew);
    }
}

void search_undo(struct search *search)
{
    if (txn_mark(&search->engine->txn) == search->mark)
        return;
    txn_undo(&search->engine->txn, search->mark);
    crew_recount(search->crew);
}

void search_end(struct search *search)
{
    clearing_free(&search->clearing);
    bitmap_free(&search->bounds);
}

void search_place(struct search *search, const struct member *member, int node)
{
    txn_place(&search->engine->txn, &member->task->allocation, node);
    crew_count(search->crew, member, true);
    search->effort++;
}

bool search_can_afford(struct search *search, const struct task *member)
{
    struct overdraft overdraft =
        quota_check(search->engine, member->job, &member->pod->shape->request);

    overdraft_join(search->engine, &search->overdraft, &overdraft);
    return !overdraft.quota;
}

/* One greedy pass */

static bool is_anchored(const struct search *search, const struct task *task, struct manner manner)
{
    if (!manner.anchor)
        return false;
    VECTOR_EACH (term, &task->pod->shape->affinity) {
        if (term->topology_key == manner.term->topology_key)
            return true;
    }
    return census_term_matches(search->engine->world.census, manner.term, task->pod->identity);
}

static int find_node(struct search *search, const struct member *member,
                     const struct bitmap *within, struct manner manner)
{
    struct placer *placer = &search->engine->placer;
    struct member_kind *kind = &search->crew->kinds.items[member->kind];
    const struct task *task = member->task;
    struct request request = {task->pod, task->pipeline,
                              is_anchored(search, task, manner) ? manner.anchor : within};
    int node = manner.first_fit ? bitmap_next(placer_candidates(placer, &request), 0)
                                : placer_choose(placer, &request);
    bool hindered = placer->hindered;

    search->hindered |= hindered;
    if (node == NO_NODE && search->clearing.clearer)
        node = clearing_make_room(&search->clearing, task, request.within);
    if (node == NO_NODE) {
        kind->failed = task;
        kind->out_of_room = !hindered && !manner.anchor && !search->clearing.clearer;
    }
    return node;
}

static bool shares_a_failure(const struct member_kind *kind, const struct task *task)
{
    return kind->out_of_room || (kind->failed && pods_fare_alike(kind->failed->pod, task->pod));
}

/* The node comes first, since pods that are removed for room may free quota as well. */
static void place_member(struct search *search, const struct member *member,
                         const struct bitmap *within, struct manner manner)
{
    struct clearer *clearer = search->clearing.clearer;
    struct txn *txn = &search->engine->txn;
    size_t mark = txn_mark(txn);
    bool affordable = search_can_afford(search, member->task);

    if (!affordable && !(clearer && clearer->afford))
        return;

    int node = find_node(search, member, within, manner);

    if (node == NO_NODE)
        return;
    if (affordable || clearer->afford(clearer, member->task)) {
        search_place(search, member, node);
    } else {
        txn_undo(txn, mark);
        search->crew->kinds.items[member->kind].failed = member->task;
    }
}

static void pass(struct search *search, const struct bitmap *within, struct manner manner,
                 bool last_chance)
{
    struct crew *crew = search->crew;
    size_t left = crew->members.count;

    VECTOR_EACH (kind, &crew->kinds) {
        kind->failed = NULL;
        kind->out_of_room = false;
    }
    clearing_reset(&search->clearing);
    VECTOR_EACH (member, &crew->members) {
        const struct member_kind *kind = &crew->kinds.items[member->kind];
        size_t shortfall = crew_shortfall(crew);

        if (!shortfall || (left-- < shortfall && last_chance))
            return;
        if (!member_is_placed(member) && crew_wants(crew, member) &&
            (!manner.only || kind == manner.only) && !shares_a_failure(kind, member->task))
            place_member(search, member, within, manner);
    }
}

bool kind_depends_on_order(const struct member_kind *kind)
{
    const struct shape *shape = kind->example->pod->shape;
    const struct spread_constraints *spread =
        profile_spread_for(kind->example->pipeline->profile, shape);

    VECTOR_EACH (constraint, spread) {
        if (constraint->hard)
            return true;
    }
    return shape->affinity.count > 0;
}

bool search_greedily(struct search *search, const struct bitmap *within, struct manner manner)
{
    struct crew *crew = search->crew;
    bool order_matters = false;
    size_t placed_before;

    VECTOR_EACH (kind, &crew->kinds)
        order_matters |= crew->members.count > 1 && kind_depends_on_order(kind);
    /* A member that found no node may find one beside those placed after it. */
    do {
        placed_before = crew->placed;
        pass(search, within, manner, !order_matters && !manner.to_the_end);
    } while (order_matters && crew_shortfall(crew) && crew->placed > placed_before);
    return !crew_shortfall(crew);
}

/* Second thoughts */

static bool succeeds(struct search *search, const struct bitmap *within, struct manner manner)
{
    if (search_greedily(search, within, manner))
        return true;
    search_undo(search);
    return false;
}

/* The first of several members that want each other picks the domain for all, and may pick badly.
 */
static enum fit try_anchors(struct search *search, const struct bitmap *within,
                            const struct member_kind *kind)
{
    const struct world *world = &search->engine->world;
    const struct pod_term *term = &kind->example->pod->shape->affinity.items[0];
    const struct topology *topology = topologies_get(world->topologies, term->topology_key);
    struct bitmap anchor = {0};
    enum fit fit = FIT_NO;

    for (size_t domain = 0; domain < topology->domains.count && fit == FIT_NO; domain++) {
        bitmap_reset(&anchor, world->cluster.width);
        topology_mark(topology, (int)domain, &anchor);
        if (within)
            bitmap_and(&anchor, within);
        if (!search->clearing.clearer &&
            search_capacity(search, kind, &anchor, kind->mandatory) < kind->mandatory)
            continue;
        if (search->effort > ANCHOR_EFFORT)
            fit = FIT_GAVE_UP;
        else if (succeeds(search, within, (struct manner){.term = term, .anchor = &anchor}))
            fit = FIT_YES;
    }
    bitmap_free(&anchor);
    return fit;
}

/* With one rule at most, a greedy pass places as many of a kind as any other way would. */
static bool is_simple(const struct member_kind *kind)
{
    const struct pod *pod = kind->example->pod;
    size_t rules = pod->shape->affinity.count + pod->shape->anti_affinity.count;

    VECTOR_EACH (constraint, &pod->shape->spread)
        rules += constraint->hard;
    return rules <= 1;
}

/* Whether some kind falls short even with the nodes to itself. */
static bool a_kind_cannot_fit(struct search *search, const struct bitmap *within)
{
    VECTOR_EACH (kind, &search->crew->kinds) {
        if (!kind->mandatory || !is_simple(kind) || kind_depends_on_order(kind))
            continue;
        search_greedily(search, within, (struct manner){true, true, .only = kind});

        size_t placed = search->crew->placed;

        search_undo(search);
        if (placed < kind->mandatory)
            return true;
    }
    return false;
}

enum fit search_within(struct search *search, const struct bitmap *within)
{
    struct crew *crew = search->crew;
    bool clearing = search->clearing.clearer != NULL;
    enum fit anchored = FIT_NO;

    if (!clearing && !search_may_fit(search, within))
        return FIT_NO;
    if (succeeds(search, within, (struct manner){0}))
        return FIT_YES;
    if (crew->members.count == 1 || (crew->kinds.count == 1 && !search->hindered && !clearing))
        return FIT_NO;
    VECTOR_EACH (kind, &crew->kinds) {
        if (anchored == FIT_NO && kind->example->pod->shape->affinity.count)
            anchored = try_anchors(search, within, kind);
    }
    if (anchored == FIT_YES)
        return FIT_YES;
    if (crew->kinds.count > 1 && succeeds(search, within, (struct manner){.first_fit = true}))
        return FIT_YES;
    if (clearing)
        return FIT_NO;
    if (bitmap_count(within ? within : &search->engine->world.cluster.present) > FEW_NODES) {
        if (crew->kinds.count == 1 && is_simple(&crew->kinds.items[0]))
            return anchored;
        if (a_kind_cannot_fit(search, within))
            return FIT_NO;
    }
    return search_exhaustively(search, within);
}
