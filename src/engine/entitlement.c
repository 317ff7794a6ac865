#include "engine/entitlement.h"

#include <math.h>

#include "engine/state.h"

enum {
    /* Halvings that find a level to well within TOLERANCE. */
    BISECTIONS = 64,
    NO_DUE = -1,
};

#define TOLERANCE 1e-12

static bool shares_by_weight(const struct engine *engine)
{
    return engine->policy->preemption.reclaim && engine->policy->preemption.reclaim_by_weight;
}

/* Demand */

static void add_demand(struct queue *queue, const struct resources *request, size_t count)
{
    for (; queue; queue = queue->parent)
        tally_add(&queue->demand, request, (int64_t)count);
}

static void add_demand_of_lane(const struct lane *lane)
{
    const struct unit *unit = lane_first(lane);
    struct queue *queue = unit_job(unit)->queue;

    if (!unit->of_gang) {
        add_demand(queue, &lane->key.shape->request, lane->units.count);
    } else if (unit_gang(unit)->crew) {
        VECTOR_EACH (kind, &unit_gang(unit)->crew->kinds)
            add_demand(queue, &kind->example->pod->shape->request, kind->count);
    }
}

void entitlement_prepare(struct engine *engine)
{
    if (engine->preemption.demand_known || !shares_by_weight(engine))
        return;
    engine->preemption.demand_known = true;
    LIST_EACH (queue, &engine->queues.all, struct queue, link) {
        tally_free(&queue->demand);
        tally_add_tally(&queue->demand, &queue->quota.account.used, 1);
    }
    for (size_t state = 0; state < LANE_BARRED; state++) {
        LIST_EACH (lane, &engine->lanes.by_state[state], struct lane, in_state)
            add_demand_of_lane(lane);
    }
}

/* Dues */

static double configured_due(const struct queue *queue, atom resource)
{
    const struct amount *guaranteed = resources_find(&queue->settings.guaranteed, resource);
    const struct amount *deserved = resources_find(&queue->settings.deserved, resource);

    if (!guaranteed && !deserved)
        return NO_DUE;
    return (double)MAX(guaranteed ? guaranteed->value : 0, deserved ? deserved->value : 0);
}

/* One sibling's part in sharing out one resource. */
struct party {
    double least;
    double weight;
    double demand;
};

static struct party party_of(const struct queue *queue, atom resource)
{
    const struct amount *maximum = resources_find(&queue->settings.maximum, resource);
    int64_t demand = narrow_amount(tally_get(&queue->demand, resource));

    return (struct party){fmax(configured_due(queue, resource), 0),
                          (double)MAX(queue->settings.weight, 1),
                          (double)(maximum ? MIN(demand, maximum->value) : demand)};
}

static double taken_at(struct party party, double level)
{
    return fmin(party.demand, fmax(party.least, level * party.weight));
}

/* The level at which the children, each taking no more than it wants, use up the capacity. */
static double find_level(const struct queue *parent, atom resource, double capacity)
{
    VECTOR(struct party) parties = {0};
    double demand = 0;
    double low = 0;
    double high = capacity;

    LIST_EACH (child, &parent->children, struct queue, in_parent) {
        struct party party = party_of(child, resource);

        demand += party.demand;
        if (party.demand > 0)
            vector_push(&parties, party);
    }
    for (int i = 0; demand > capacity && i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        double taken = 0;

        VECTOR_EACH (party, &parties)
            taken += taken_at(*party, middle);
        *(taken > capacity ? &high : &low) = middle;
    }
    vector_free(&parties);
    return demand > capacity ? high * (1 + TOLERANCE) : INFINITY;
}

/* By the resource's column. */
static const double *levels_below(struct entitlement *entitlement, const struct queue *parent)
{
    const struct cluster *cluster = &entitlement->engine->world.cluster;
    double *levels = map_get(&entitlement->levels, parent);

    if (levels)
        return levels;
    levels = arena_alloc(entitlement->arena, cluster->columns.count, sizeof(*levels));
    for (size_t i = 0; i < cluster->columns.count; i++) {
        atom resource = cluster->columns.items[i].name;
        double above = parent->parent ? levels_below(entitlement, parent->parent)[i] : INFINITY;
        double capacity = taken_at(party_of(parent, resource), above);

        levels[i] = find_level(parent, resource, fmin(capacity, entitlement->capacity[i]));
    }
    map_put(&entitlement->levels, parent, levels);
    return levels;
}

static double due_of(struct entitlement *entitlement, const struct queue *queue, atom resource)
{
    const struct engine *engine = entitlement->engine;

    if (!engine->policy->preemption.reclaim) {
        const struct amount *guaranteed = resources_find(&queue->settings.guaranteed, resource);

        return guaranteed ? (double)guaranteed->value : NO_DUE;
    }

    const struct column *column = cluster_column(&engine->world.cluster, resource);

    if (!shares_by_weight(engine) || resource == RESOURCE_PODS || !column)
        return configured_due(queue, resource);

    struct party party = party_of(queue, resource);
    ptrdiff_t index = column - engine->world.cluster.columns.items;

    return fmax(party.least, levels_below(entitlement, queue->parent)[index] * party.weight);
}

enum balance {
    HAS_NO_DUE,
    WITHIN_DUE,
    PAST_DUE,
};

enum counting {
    COUNT_USED,
    COUNT_HELD_TOO,
    COUNT_ASKED_TOO,
};

static enum balance balance_of(struct entitlement *entitlement, const struct queue *queue,
                               const struct resources *request, enum counting counting)
{
    const struct account *account = &queue->quota.account;
    enum balance balance = HAS_NO_DUE;

    VECTOR_EACH (asked, request) {
        double due = due_of(entitlement, queue, asked->name);

        if (due < 0)
            continue;

        wide_amount has = tally_get(&account->used, asked->name);

        if (counting >= COUNT_HELD_TOO)
            has += tally_get(&account->held, asked->name);
        if (counting == COUNT_ASKED_TOO)
            has += asked->value;
        if ((double)narrow_amount(has) > due)
            return PAST_DUE;
        balance = WITHIN_DUE;
    }
    return balance;
}

/* The entitlement */

/* Idle nodes that the unit can't use must not swell the shares that stand in its way. */
static void measure_capacity(struct entitlement *entitlement, const struct crew *crew)
{
    struct engine *engine = entitlement->engine;
    const struct cluster *cluster = &engine->world.cluster;
    struct bitmap usable = {0};

    bitmap_resize(&usable, cluster->width);
    VECTOR_EACH (kind, &crew->kinds) {
        const struct task *task = kind->example;

        bitmap_or(&usable, placer_screened(&engine->placer, task->pod->shape, task->pipeline));
    }
    entitlement->capacity = arena_alloc(entitlement->arena, cluster->columns.count, sizeof(double));
    for (size_t i = 0; i < cluster->columns.count; i++) {
        const struct column *column = &cluster->columns.items[i];
        const struct bitmap *nodes =
            resources_find(&entitlement->asked, column->name) ? &usable : &cluster->present;
        wide_amount capacity = tally_get(&engine->queues.root->quota.account.used, column->name);

        BITMAP_EACH (node, nodes)
            capacity += MAX(column->allocatable[node] - column->used[node], 0);
        entitlement->capacity[i] = (double)narrow_amount(capacity);
    }
    bitmap_free(&usable);
}

void entitlement_init(struct entitlement *entitlement, struct engine *engine, struct arena *arena,
                      const struct crew *crew)
{
    bool has_due = false;

    *entitlement = (struct entitlement){engine, arena, .queue = unit_job(crew->unit)->queue};
    if (!engine->policy->preemption.reclaim)
        return;
    entitlement->asked = crew_least_request(crew, arena);
    if (shares_by_weight(engine))
        measure_capacity(entitlement, crew);
    for (const struct queue *queue = entitlement->queue; queue->parent; queue = queue->parent) {
        enum balance balance = balance_of(entitlement, queue, &entitlement->asked, COUNT_ASKED_TOO);

        if (balance == PAST_DUE)
            return;
        has_due |= balance == WITHIN_DUE;
        if (has_due)
            vector_push(&entitlement->scopes, queue->parent);
    }
}

void entitlement_free(struct entitlement *entitlement)
{
    map_free(&entitlement->levels);
    vector_free(&entitlement->scopes);
}

bool queue_could_reclaim(const struct engine *engine, const struct queue *queue)
{
    for (; engine->policy->preemption.reclaim && queue->parent; queue = queue->parent) {
        const struct queue_settings *settings = &queue->settings;

        if (shares_by_weight(engine) || settings->guaranteed.count || settings->deserved.count)
            return true;
    }
    return false;
}

bool entitlement_covers(const struct entitlement *entitlement, const struct queue *other)
{
    VECTOR_EACH (scope, &entitlement->scopes) {
        if (*scope == common_ancestor(entitlement->queue, other))
            return true;
    }
    return false;
}

static bool is_within_due(struct entitlement *entitlement, const struct queue *other,
                          const struct resources *request, enum counting counting)
{
    const struct queue *shared = common_ancestor(entitlement->queue, other);

    for (; other != shared; other = other->parent) {
        if (balance_of(entitlement, other, request, counting) == WITHIN_DUE)
            return true;
    }
    return false;
}

bool entitlement_finds_borrowing(struct entitlement *entitlement, const struct queue *other)
{
    return !is_within_due(entitlement, other, &entitlement->asked, COUNT_HELD_TOO);
}

bool entitlement_shields(struct entitlement *entitlement, const struct queue *other,
                         const struct resources *request)
{
    return is_within_due(entitlement, other, &entitlement->asked, COUNT_USED) ||
           is_within_due(entitlement, other, request, COUNT_USED);
}

bool entitlement_is_kept(struct entitlement *entitlement)
{
    enum balance balance = HAS_NO_DUE;

    for (const struct queue *queue = entitlement->queue; queue->parent && balance == HAS_NO_DUE;
         queue = queue->parent)
        balance = balance_of(entitlement, queue, &entitlement->asked, COUNT_USED);
    return balance == WITHIN_DUE;
}

bool entitlement_has_debtor(struct entitlement *entitlement)
{
    if (!entitlement->scopes.count)
        return false;
    LIST_EACH (queue, &entitlement->engine->queues.all, struct queue, link) {
        const struct account *account = &queue->quota.account;

        if (queue->jobs && (account->used.count || account->held.count) &&
            entitlement_covers(entitlement, queue) &&
            entitlement_finds_borrowing(entitlement, queue))
            return true;
    }
    return false;
}
