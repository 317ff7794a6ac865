/* How far a reservation is from starting: in room, and in time where pods have deadlines. */
#include "engine/reservation.h"

/* A reservation's seats on one node; they are sorted by node. */
struct bench {
    const struct seat *seats;
    size_t count;
};

static bool next_bench(const struct hold *hold, struct bench *bench)
{
    const struct seat *end = hold->seats.items + hold->seats.count;

    bench->seats = bench->seats ? bench->seats + bench->count : hold->seats.items;
    bench->count = 0;
    while (bench->seats + bench->count < end &&
           bench->seats[bench->count].node == bench->seats->node)
        bench->count++;
    return bench->count > 0;
}

static int64_t needed_of(const struct bench *bench, const struct column *column)
{
    int64_t needed = 0;

    for (size_t i = 0; i < bench->count; i++)
        needed =
            saturating_add(needed, resources_get(&bench->seats[i].shape->request, column->name));
    return needed;
}

/* How much of the resource must end on the node before the seats fit. */
static int64_t lacking(const struct bench *bench, const struct column *column)
{
    int node = bench->seats->node;
    int64_t needed = needed_of(bench, column);

    return needed ? saturating_add(column->used[node] - column->allocatable[node], needed) : 0;
}

double reservation_shortage(const struct engine *engine, const struct unit_hold *hold)
{
    double shortage = 0;

    for (struct bench bench = {0}; next_bench(&hold->hold, &bench);) {
        VECTOR_EACH (column, &engine->world.cluster.columns) {
            if (lacking(&bench, column) > 0)
                shortage += (double)lacking(&bench, column) / (double)needed_of(&bench, column);
        }
    }
    return shortage;
}

struct ending {
    millis time;
    const struct shape *shape;
};

struct endings {
    struct ending *items;
    size_t count;
    size_t capacity;
};

static int compare_endings(const void *a, const void *b)
{
    return COMPARE(((const struct ending *)a)->time, ((const struct ending *)b)->time);
}

static void list_endings(const struct engine *engine, int node, struct endings *out)
{
    out->count = 0;
    LIST_EACH (allocation, &engine->world.cluster.sites[node]->allocations, struct allocation,
               on_site) {
        const struct pod *pod = allocation->pod;
        millis start = pod->started ? pod->started : allocation_task(allocation)->placed_at;

        if (pod->run_limit)
            vector_push(out, (struct ending){saturating_add(start, pod->run_limit), pod->shape});
    }
    vector_sort(out, compare_endings);
}

/* NEVER if pods with no deadline must end first. */
static millis sure_start_on(const struct engine *engine, const struct bench *bench,
                            struct endings *endings)
{
    millis start = 0;

    list_endings(engine, bench->seats->node, endings);
    VECTOR_EACH (column, &engine->world.cluster.columns) {
        int64_t left = lacking(bench, column);

        for (size_t i = 0; left > 0 && i < endings->count; i++) {
            left -= resources_get(&endings->items[i].shape->request, column->name);
            start = MAX(start, endings->items[i].time);
        }
        if (left > 0)
            return NEVER;
    }
    return start;
}

void reservations_find_sure_starts(struct engine *engine)
{
    struct endings endings = {0};

    if (engine->sure_starts_known)
        return;
    engine->sure_starts_known = true;
    VECTOR_EACH (item, &engine->holds.ranked) {
        struct hold *hold = *item;
        millis start = 0;

        if (!hold->is_reservation)
            continue;
        for (struct bench bench = {0}; start != NEVER && next_bench(hold, &bench);) {
            millis here = sure_start_on(engine, &bench, &endings);

            start = MAX(start, here);
        }
        hold->sure_start = start == NEVER ? 0 : start;
    }
    vector_free(&endings);
}
