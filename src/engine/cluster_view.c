/* A read-only picture of the cluster as a whole. */
#include "engine/state.h"

static void add_up_nodes(const struct cluster *cluster, struct arena *arena,
                         struct cluster_view *out)
{
    arena_slice(arena, &out->capacity, cluster->columns.count);
    arena_slice(arena, &out->used, cluster->columns.count);
    out->capacity.count = out->used.count = 0;
    VECTOR_EACH (column, &cluster->columns) {
        wide_amount capacity = 0;
        wide_amount used = 0;

        for (size_t node = 0; node < cluster->width; node++) {
            capacity += column->allocatable[node];
            used += column->used[node];
        }
        if (!capacity && !used)
            continue;

        atom name = arena_retain(arena, column->name);

        out->capacity.items[out->capacity.count++] = (struct amount){name, narrow_amount(capacity)};
        out->used.items[out->used.count++] = (struct amount){name, narrow_amount(used)};
    }
    resources_sort(&out->capacity);
    resources_sort(&out->used);
    BITMAP_EACH (node, &cluster->present)
        out->unschedulable_nodes += cluster_node(cluster, node)->unschedulable;
}

static size_t pods_in_lane(const struct lane *lane)
{
    size_t pods = 0;

    if (lane->key.shape)
        return lane->units.count;
    WAITLIST_EACH (entry, &lane->units) {
        const struct unit *unit = CONTAINER_OF(entry, struct unit, in_lane);

        if (!unit->of_gang)
            pods++;
        else if (unit_gang(unit)->stage != GANG_LOOSE)
            pods += unit_gang(unit)->total.ready;
    }
    return pods;
}

static void count_reasons(const struct engine *engine, struct cluster_view *out)
{
    out->untried_pods = out->waiting_pods;
    for (size_t state = 0; state < LANE_STATE_COUNT; state++) {
        LIST_EACH (lane, &engine->lanes.by_state[state], struct lane, in_state) {
            /* A gang's count of its members lags until the next step. */
            size_t pods = lane->diagnosis.cause ? MIN(pods_in_lane(lane), out->untried_pods) : 0;

            out->waiting_by_reason[lane->diagnosis.reason] += pods;
            out->untried_pods -= pods;
        }
    }
}

void engine_view_cluster(const struct engine *engine, struct arena *arena, struct cluster_view *out)
{
    const struct cluster *cluster = &engine->world.cluster;
    const struct task *oldest = backlog_oldest(engine);

    *out = (struct cluster_view){
        .nodes = cluster->node_count,
        .node_epoch = cluster->node_epoch,
        .jobs = engine->jobs.roll.count,
        .holds = engine->hold_roll.count,
        .bound_pods = cluster->allocation_count - cluster->foreign_count,
        .foreign_pods = cluster->foreign_count,
        .waiting_pods = engine->waiting.count,
        .oldest_waiting = oldest && !oldest->pod->gates ? oldest->unit.waiting_since : 0,
    };
    add_up_nodes(cluster, arena, out);
    count_reasons(engine, out);
}
