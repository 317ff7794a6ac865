#include "engine/reservation.h"

#include "engine/incidents.h"
#include "engine/search.h"
#include "engine/supply.h"

#define FIRST_RETRY SECONDS(15)
#define LONGEST_RETRY SECONDS(600)

/* Planning */

struct drainer {
    struct clearer clearer;
    struct engine *engine;
    const struct crew *crew;
};

/* Draining a node that another has reserved would only queue behind that one. */
static bool appraise(struct clearer *clearer, const struct task *member, int node, struct cost *out)
{
    const struct cluster *cluster = &((struct drainer *)clearer)->engine->world.cluster;

    *out = (struct cost){0};
    VECTOR_EACH (amount, &member->pod->shape->request) {
        const struct column *column = cluster_column(cluster, amount->name);

        if (!column || column->held[node] || column->allocatable[node] < amount->value)
            return false;
        if (column->room[node] < amount->value)
            out->parts[0] += 1 - (double)column->room[node] / (double)amount->value;
    }
    return true;
}

static bool clear(struct clearer *clearer, const struct task *member, int node)
{
    const struct drainer *drainer = (struct drainer *)clearer;
    struct engine *engine = drainer->engine;
    struct request request = {member->pod, member->pipeline, NULL};
    size_t mark = txn_mark(&engine->txn);

    LIST_EACH (allocation, &engine->world.cluster.sites[node]->allocations, struct allocation,
               on_site) {
        const struct task *task = allocation_task(allocation);
        bool own = task->gang && task->gang == drainer->crew->gang && !task->pod->terminating;

        if (!own && !pod_belongs_to_node(task->pod))
            txn_remove(&engine->txn, allocation);
    }
    if (placer_fits(&engine->placer, &request, node))
        return true;
    txn_undo(&engine->txn, mark);
    return false;
}

/* How much must end of what the crew asks for. A count of pods would favour a full domain. */
static struct cost total(struct clearer *clearer)
{
    const struct drainer *drainer = (struct drainer *)clearer;
    struct arena arena = {0};
    struct resources wanted = crew_least_request(drainer->crew, &arena);
    struct cost cost = {0};

    VECTOR_EACH (entry, &drainer->engine->txn.log) {
        const struct resources *freed = &entry->allocation->pod->shape->request;

        VECTOR_EACH (amount, &wanted) {
            size_t part = amount->name == RESOURCE_PODS ? 1 : 0;

            if (entry->removed)
                cost.parts[part] +=
                    (double)resources_get(freed, amount->name) / (double)amount->value;
        }
    }
    arena_free(&arena);
    return cost;
}

struct seats {
    struct seat *items;
    size_t count;
    size_t capacity;
};

static int compare_seats(const void *first, const void *second)
{
    const struct seat *a = first;
    const struct seat *b = second;
    uint64_t sequence_a = a->claimant ? allocation_task(a->claimant)->unit.sequence : UINT64_MAX;
    uint64_t sequence_b = b->claimant ? allocation_task(b->claimant)->unit.sequence : UINT64_MAX;

    return a->node != b->node ? COMPARE(a->node, b->node) : COMPARE(sequence_a, sequence_b);
}

/* Leaves the seats sorted by node, or none if the unit couldn't fit even once pods end. */
static void plan_seats(struct engine *engine, struct crew *crew, struct seats *out)
{
    struct drainer drainer = {{appraise, clear, total, .afford = NULL}, engine, crew};
    struct search search;

    search_begin(&search, engine, crew, &drainer.clearer);
    if (search_run(&search) == FIT_YES) {
        VECTOR_EACH (member, &crew->members) {
            const struct allocation *allocation = &member->task->allocation;
            struct seat seat = {allocation_node(allocation), allocation->pod->shape,
                                .claimant = member->absent ? NULL : allocation};

            if (member_is_placed(member))
                vector_push(out, seat);
        }
        vector_sort(out, compare_seats);
    }
    search_undo(&search);
    search_end(&search);
}

/* The cap */

static size_t node_allowance(const struct engine *engine)
{
    return engine->world.cluster.node_count * (size_t)engine->policy->reservation.max_percent / 100;
}

static size_t nodes_reserved_ahead(const struct engine *engine, const struct unit *unit)
{
    struct standing standing = unit_standing(unit);
    size_t count = 0;

    /* A gang and its oldest member may have one standing, and a new hold goes after its equals. */
    VECTOR_EACH (hold, &engine->holds.ranked) {
        if (standing_before(&standing, &(*hold)->standing))
            break;
        count += unit_hold_of(*hold)->node_count;
    }
    return count;
}

static void drop_those_past_the_cap(struct engine *engine)
{
    size_t reserved = 0;

    for (size_t i = 0; i < engine->holds.ranked.count; i++) {
        struct unit_hold *hold = unit_hold_of(engine->holds.ranked.items[i]);

        if (!reserved || !hold->node_count ||
            reserved + hold->node_count <= node_allowance(engine)) {
            reserved += hold->node_count;
            continue;
        }
        if (hold->unit->lane)
            lane_await_share(&engine->lanes, hold->unit->lane);
        hold_drop(engine, hold, "an earlier unit needs the share of the cluster");
        i--;
    }
}

void reservations_offer(struct engine *engine)
{
    struct heap_entry *first = heap_top(&engine->lanes.awaiting_share);

    if (engine->lanes.share_on_offer && first)
        lane_set_state(&engine->lanes, CONTAINER_OF(first, struct lane, for_share), LANE_AWAKE);
    engine->lanes.share_on_offer = false;
}

void reservations_note_news(struct engine *engine)
{
    LIST_EACH (lane, &engine->lanes.awaiting_news, struct lane, awaiting_news) {
        list_remove(&engine->lanes.awaiting_news, &lane->awaiting_news);
        lane_wake_at(&engine->lanes, lane, MAX(lane->reserve_after, engine->now + 1));
    }
}

/* Reserving */

static size_t count_nodes(const struct seats *seats)
{
    size_t count = 0;

    for (size_t i = 0; i < seats->count; i++)
        count += !i || seats->items[i].node != seats->items[i - 1].node;
    return count;
}

static void reserve(struct engine *engine, struct unit *unit, const struct seats *seats)
{
    struct unit_hold *hold = hold_create(engine, HOLD_RESERVATION, unit,
                                         engine->now + engine->policy->reservation.expiry);

    hold->hold.is_reservation = true;
    VECTOR_EACH (seat, seats)
        holds_add_seat(&engine->holds, &hold->hold, *seat);
    hold->node_count = count_nodes(seats);
    hold->shortage = reservation_shortage(engine, hold);
    engine->sure_starts_known = false;
    incidents_of_reservation(engine, hold, INCIDENT_RESERVED, NULL);
    drop_those_past_the_cap(engine);
}

static void postpone(const struct engine *engine, struct lane *lane)
{
    lane->reserve_backoff = MIN(MAX(2 * lane->reserve_backoff, FIRST_RETRY), LONGEST_RETRY);
    lane->reserve_after = engine->now + lane->reserve_backoff;
}

static void try_to_reserve(struct engine *engine, struct unit *unit, size_t ahead)
{
    struct crew *crew = crew_acquire(unit);
    struct seats seats = {0};

    plan_seats(engine, crew, &seats);
    unit->lane->found_no_seats = !seats.count;
    unit->lane->share_wanted = count_nodes(&seats);
    if (!seats.count)
        postpone(engine, unit->lane);
    else if (ahead && ahead + unit->lane->share_wanted > node_allowance(engine))
        lane_await_share(&engine->lanes, unit->lane);
    else
        reserve(engine, unit, &seats);
    vector_free(&seats);
    crew_release(unit, crew);
}

/* The first in line for a share plans afresh at each offer. The others go by their last plans, or
 * by how many of their pods the largest node holds. */
static size_t least_share(struct engine *engine, const struct unit *unit, bool has_waited)
{
    const struct heap_entry *first = heap_top(&engine->lanes.awaiting_share);

    if (!first || !unit_goes_before(lane_first(CONTAINER_OF(first, struct lane, for_share)), unit))
        return 1;
    if (has_waited && unit->lane->share_wanted)
        return unit->lane->share_wanted;
    return supply_fewest_nodes(engine, unit);
}

bool reservation_consider(struct engine *engine, struct unit *unit)
{
    const struct reservation_policy *policy = &engine->policy->reservation;
    struct lane *lane = unit->lane;
    bool was_offered = lane->awaits_share;

    lane->awaits_share = false;
    heap_remove(&engine->lanes.awaiting_share, &lane->for_share);
    if (unit->hold || !policy->enabled)
        return unit->hold != NULL;
    if (!unit->repair)
        lane->reserve_after = MAX(lane->reserve_after, unit->waiting_since + policy->delay);
    if (engine->now >= lane->reserve_after) {
        size_t ahead = nodes_reserved_ahead(engine, unit);

        if (ahead && ahead + least_share(engine, unit, was_offered) > node_allowance(engine))
            lane_await_share(&engine->lanes, lane);
        else
            try_to_reserve(engine, unit, ahead);
    }
    /* What this unit left of the share goes to the next in line. */
    engine->lanes.share_on_offer |= was_offered && !lane->awaits_share;
    return unit->hold != NULL;
}

void reservation_review(struct engine *engine, struct unit_hold *hold)
{
    struct lane *lane = hold->unit->lane;
    double shortage = reservation_shortage(engine, hold);

    if (shortage < hold->shortage) {
        hold->shortage = shortage;
        timer_set(&engine->timers, &hold->expiry, engine->now + engine->policy->reservation.expiry,
                  hold->expiry.fire);
        return;
    }
    hold_drop(engine, hold, "it expired");
    if (lane) {
        postpone(engine, lane);
        lane_set_state(&engine->lanes, lane, LANE_AWAKE);
    }
}
