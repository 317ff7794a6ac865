/* A depth-first search over assignments, for a gang that greedy passes fail to place. */
#include "base/random.h"
#include "engine/search.h"

enum {
    MOST_MEMBERS = 64,
    /* Six members on five nodes have 6^6 = 46,656 states, so that much is always searched whole. */
    STATES_ON_FEW_NODES = 60000,
    FEW_NODES = 5,
    STATES_ON_MANY_NODES = 4000,
};

struct exploration {
    struct search *search;
    const struct bitmap *within;
    bool order_matters;
    size_t twin[MOST_MEMBERS]; /* the first member that could stand in for each */
    struct map seen;           /* states, by the sum of their placements' hashes */
    size_t states_left;
    bool gave_up;
};

static uint64_t hash_placement(size_t twin, int node)
{
    return random_next(&(struct random){(uint64_t)twin << 32 | (uint32_t)node});
}

/* False if the state was reached before, in another order or with twins swapped. */
static bool visit(struct exploration *exploration, uint64_t state)
{
    const void *key = (const void *)(uintptr_t)state; /* NOLINT(performance-no-int-to-ptr) */

    if (map_get(&exploration->seen, key))
        return false;
    exploration->gave_up = !exploration->states_left;
    if (exploration->gave_up)
        return false;
    exploration->states_left--;
    map_put(&exploration->seen, key, exploration);
    return true;
}

static bool explore(struct exploration *exploration, uint64_t state);

static bool try_member(struct exploration *exploration, size_t index, uint64_t state)
{
    struct search *search = exploration->search;
    struct engine *engine = search->engine;
    const struct member *member = &search->crew->members.items[index];
    struct request request = {member->task->pod, member->task->pipeline, exploration->within};
    size_t mark = txn_mark(&engine->txn);
    struct bitmap nodes = {0};
    bool found = false;

    bitmap_copy(&nodes, placer_candidates(&engine->placer, &request));
    search->hindered |= engine->placer.hindered;
    BITMAP_EACH (node, &nodes) {
        uint64_t next = state + hash_placement(exploration->twin[index], node);

        if (exploration->gave_up)
            break;
        if (!visit(exploration, next))
            continue;
        search_place(search, member, node);
        found = explore(exploration, next);
        if (found)
            break;
        txn_undo(&engine->txn, mark);
        crew_count(search->crew, member, false);
    }
    bitmap_free(&nodes);
    return found;
}

static bool explore(struct exploration *exploration, uint64_t state)
{
    const struct crew *crew = exploration->search->crew;
    uint64_t twins_tried = 0;

    if (!crew_shortfall(crew))
        return true;
    for (size_t i = 0; i < crew->members.count && !exploration->gave_up; i++) {
        const struct member *member = &crew->members.items[i];
        const struct member_kind *kind = &crew->kinds.items[member->kind];
        uint64_t twin = UINT64_C(1) << exploration->twin[i];

        /* Where order matters, a member that isn't needed may still be the one that another needs.
         */
        if (member_is_placed(member) || (twins_tried & twin) ||
            (!exploration->order_matters && !crew_wants(crew, member)))
            continue;
        twins_tried |= twin;
        if (search_can_afford(exploration->search, member->task) &&
            try_member(exploration, i, state))
            return true;
        if (!exploration->order_matters && kind->mandatory == kind->count)
            return false;
    }
    return false;
}

static size_t find_twin(const struct crew *crew, size_t index)
{
    const struct member *member = &crew->members.items[index];

    for (size_t i = 0; i < index; i++) {
        const struct member *other = &crew->members.items[i];

        if (other->kind == member->kind && pods_fare_alike(other->task->pod, member->task->pod))
            return i;
    }
    return index;
}

enum fit search_exhaustively(struct search *search, const struct bitmap *within)
{
    const struct crew *crew = search->crew;
    bool few_nodes = search->engine->world.cluster.node_count <= FEW_NODES;
    size_t allowance = few_nodes ? STATES_ON_FEW_NODES : STATES_ON_MANY_NODES;
    struct exploration exploration = {search, within, .states_left = allowance};

    /* The allowance is for each group of nodes, so the sum over many groups has a bound too. */
    if (crew->members.count > MOST_MEMBERS || (!few_nodes && search->effort > STATES_ON_FEW_NODES))
        return FIT_GAVE_UP;
    for (size_t i = 0; i < crew->members.count; i++)
        exploration.twin[i] = find_twin(crew, i);
    VECTOR_EACH (kind, &crew->kinds)
        exploration.order_matters |= kind_depends_on_order(kind);

    bool found = explore(&exploration, 0);

    map_free(&exploration.seen);
    if (found)
        return FIT_YES;
    return exploration.gave_up ? FIT_GAVE_UP : FIT_NO;
}
