#include "engine/supply.h"

#include "engine/crew.h"
#include "engine/state.h"

/* Outlooks */

const struct outlook OVERLOOKING_HOLDS = {{INT32_MAX, true, INT64_MIN, 0}, .evicts = false};

static bool own_hold_is_ahead(const struct unit *unit, const struct standing *standing)
{
    return unit->hold && standing_before(&unit->hold->hold.standing, standing);
}

/* Whether holds_show_to may excuse a hold that is ahead of the unit, now or later in its sleep. */
static bool may_be_excused(const struct engine *engine, const struct unit *unit)
{
    if (engine->shards || (unit->hold && unit->hold->kind != HOLD_RESERVATION))
        return true;
    if (unit->of_gang)
        return unit_gang(unit)->crew->run_limit != 0;

    const struct task *task = unit_task(unit);

    return task->pod->run_limit || task->pod->replacement_key || unit->lane->key.gang ||
           hold_with_seat_for(engine, task);
}

struct outlook outlook_for_placing(const struct engine *engine, const struct unit *unit)
{
    struct standing standing = unit_standing(unit);

    if (may_be_excused(engine, unit) || own_hold_is_ahead(unit, &standing))
        standing = OVERLOOKING_HOLDS.standing;
    return (struct outlook){standing, .evicts = false};
}

struct outlook outlook_for_bidding(const struct unit *unit)
{
    /* Of its own priority only the firm holds are counted, since any bid is bound by those. */
    struct standing standing = {unit->priority, true, NEVER, UINT64_MAX};

    if (own_hold_is_ahead(unit, &standing))
        standing = OVERLOOKING_HOLDS.standing;
    return (struct outlook){standing, .evicts = true};
}

/* One node */

/* How many times the amount fits, counting no further than `enough`. */
static inline size_t count_on(const struct engine *engine, const struct column *column, int node,
                              int64_t amount, const struct outlook *outlook, size_t enough)
{
    wide_amount room = column->allocatable[node] - column->used[node];

    if (outlook->evicts)
        room += spoils_below(&engine->preemption.spoils.by_node.items[node],
                             outlook->standing.priority, column->name);
    if (room < amount)
        return 0;
    room -= holds_sure_to_bind(&engine->holds, node, column->name, &outlook->standing);
    if (room < amount)
        return 0;
    return enough > 1 ? MIN((size_t)(narrow_amount(room) / amount), enough) : enough;
}

bool supply_may_fit(const struct engine *engine, const struct resources *request, int node,
                    const struct outlook *outlook)
{
    VECTOR_EACH (asked, request) {
        const struct column *column = cluster_column(&engine->world.cluster, asked->name);

        if (!column || !count_on(engine, column, node, asked->value, outlook, 1))
            return false;
    }
    return true;
}

/* Needs */

static bool needs_its_request(struct engine *engine, const struct task *task)
{
    return placer_pipeline(&engine->placer, task->pod->shape, task->pipeline)->checks_all_resources;
}

bool unit_next_need(struct engine *engine, const struct unit *unit, size_t *cursor,
                    struct unit_need *out)
{
    if (!unit->of_gang) {
        *out = (struct unit_need){&unit_task(unit)->pod->shape->request, 1};
        return (*cursor)++ == 0 && needs_its_request(engine, unit_task(unit));
    }

    const struct crew *crew = unit_gang(unit)->crew;

    while (*cursor < crew->kinds.count) {
        const struct member_kind *kind = &crew->kinds.items[(*cursor)++];

        *out = (struct unit_need){&kind->example->pod->shape->request, kind->mandatory};
        if (kind->mandatory && needs_its_request(engine, kind->example))
            return true;
    }
    return false;
}

static size_t nodes_for(const struct cluster *cluster, const struct amount *asked, size_t count)
{
    const struct column *column = cluster_column(cluster, asked->name);
    int64_t largest = asked->value;

    for (size_t node = 0; column && count > 1 && node < cluster->width; node++)
        largest = MAX(largest, column->allocatable[node]);
    return (count - 1) / (size_t)(largest / asked->value) + 1;
}

size_t supply_fewest_nodes(struct engine *engine, const struct unit *unit)
{
    struct unit_need need;
    size_t fewest = 1;

    for (size_t cursor = 0; unit_next_need(engine, unit, &cursor, &need);) {
        VECTOR_EACH (asked, need.request) {
            size_t nodes = nodes_for(&engine->world.cluster, asked, need.count);

            fewest = MAX(fewest, nodes);
        }
    }
    return fewest;
}

/* Shortages */

size_t shortage_count_on(const struct engine *engine, const struct shortage *shortage, int node,
                         size_t enough)
{
    const struct column *column = cluster_column(&engine->world.cluster, shortage->resource);

    if (!column || !engine->world.cluster.sites[node])
        return 0;
    return count_on(engine, column, node, shortage->amount, &shortage->outlook, enough);
}

size_t shortage_count(const struct engine *engine, const struct shortage *shortage, size_t enough)
{
    const struct cluster *cluster = &engine->world.cluster;
    const struct column *column = cluster_column(cluster, shortage->resource);
    size_t count = 0;

    if (!column)
        return 0;

    const int32_t *first_spoils = engine->preemption.spoils.first_priority.items;
    int32_t evicts_below =
        shortage->outlook.evicts ? shortage->outlook.standing.priority : INT32_MIN;
    size_t width = engine->preemption.spoils.by_node.count;

    for (size_t node = 0; node < width && count < enough; node++) {
        if ((column->allocatable[node] - column->used[node] >= shortage->amount ||
             first_spoils[node] < evicts_below) &&
            cluster->sites[node])
            count += count_on(engine, column, (int)node, shortage->amount, &shortage->outlook,
                              enough - count);
    }
    return count;
}

bool shortage_find(struct engine *engine, const struct unit *unit, const struct outlook *outlook,
                   struct shortage *out)
{
    struct unit_need need;

    for (size_t cursor = 0; unit_next_need(engine, unit, &cursor, &need);) {
        VECTOR_EACH (asked, need.request) {
            *out = (struct shortage){asked->name, asked->value, .outlook = *outlook};
            out->most = shortage_count(engine, out, need.count);
            if (out->most < need.count)
                return true;
        }
    }
    return false;
}

bool shortage_stops(const struct shortage *shortage, const struct unit_need *need,
                    const struct outlook *outlook)
{
    return shortage->most < need->count &&
           !standing_before(&outlook->standing, &shortage->outlook.standing) &&
           resources_get(need->request, shortage->resource) >= shortage->amount;
}
