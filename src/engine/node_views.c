/* Read-only pictures of nodes, and of the holds on them. */
#include "engine/paging.h"

/* Nodes */

static struct node_view view_node(const struct cluster *cluster, int index, struct arena *arena)
{
    const struct site *site = cluster->sites[index];
    const struct resources *allocatable = &site->node->allocatable;
    struct node_view view = {site->node, .devices = site->devices.used.items,
                             .pods = site->allocations.count, .reserved = site->reserved_seats > 0};

    arena_slice(arena, &view.used, allocatable->count);
    arena_slice(arena, &view.held, allocatable->count);
    for (size_t i = 0; i < allocatable->count; i++) {
        atom name = allocatable->items[i].name;

        view.used.items[i] = (struct amount){name, cluster_column(cluster, name)->used[index]};
        view.held.items[i].name = name;
    }
    return view;
}

/* The ledger's own figures depend on who last looked, so the seats are added up here. `views` are
 * those of the nodes from `first` on, by index, with NULL where there is none. */
static void add_holds(const struct engine *engine, struct node_view *const *views, int first,
                      int end)
{
    VECTOR_EACH (hold, &engine->holds.ranked) {
        VECTOR_EACH (seat, &(*hold)->seats) {
            if (seat->node < first || seat->node >= end)
                continue;
            VECTOR_EACH (held, &views[seat->node - first]->held)
                held->value =
                    saturating_add(held->value, resources_get(&seat->shape->request, held->name));
        }
    }
}

void engine_page_nodes(const struct engine *engine, struct page *page, struct arena *arena,
                       struct node_views *out)
{
    const struct cluster *cluster = &engine->world.cluster;
    int first = (int)MIN(page->cursor, (uint64_t)cluster->width);
    int next = bitmap_next(&cluster->present, first);
    VECTOR(struct node_view *) by_index = {0};

    arena_slice(arena, out, MIN(page->limit, cluster->node_count));
    out->count = 0;
    for (; next >= 0 && out->count < page->limit; next = bitmap_next(&cluster->present, next + 1)) {
        struct node_view *view = &out->items[out->count++];

        *view = view_node(cluster, next, arena);
        while (first + (int)by_index.count < next)
            vector_push(&by_index, NULL);
        vector_push(&by_index, view);
    }
    if (by_index.count)
        add_holds(engine, by_index.items, first, first + (int)by_index.count);
    page->cursor += by_index.count;
    page->done = next < 0;
    page->total = cluster->node_count;
    vector_free(&by_index);
}

void engine_view_nodes(const struct engine *engine, struct arena *arena, struct node_views *out)
{
    engine_page_nodes(engine, &(struct page){.limit = SIZE_MAX}, arena, out);
}

bool engine_view_node(const struct engine *engine, const char *name, struct arena *arena,
                      struct node_view *out)
{
    const struct site *site = cluster_find_site(&engine->world.cluster, name);

    if (!site || !site->node)
        return false;
    *out = view_node(&engine->world.cluster, site->index, arena);
    add_holds(engine, &out, site->index, site->index + 1);
    return true;
}

/* Holds */

static const char *name_holder(const struct unit_hold *hold, struct arena *arena)
{
    const struct unit *unit = hold->unit;

    if (hold->kind == HOLD_REPLACEMENT)
        return arena_format(arena, "%s/%s", hold->replaces.namespace, hold->replaces.key);
    if (!unit)
        return NULL;
    if (unit->of_gang)
        return arena_format(arena, "%s/%s", unit_gang(unit)->key.namespace,
                            unit_gang(unit)->key.name.name);
    return arena_format(arena, "%s/%s", unit_task(unit)->pod->object.namespace,
                        unit_task(unit)->pod->object.name);
}

/* `seen` is as wide as the cluster, and is clear before and after. */
static struct hold_view view_hold(const struct cluster *cluster, const struct unit_hold *hold,
                                  struct bitmap *seen, struct arena *arena)
{
    static const char *const kinds[] = {
        [HOLD_RESERVATION] = "reservation", [HOLD_EVICTION] = "eviction",
        [HOLD_MEMBERS] = "members",         [HOLD_REPLACEMENT] = "replacement",
        [HOLD_PROMISE] = "promise",
    };
    const struct job *job = hold->unit ? unit_job(hold->unit) : NULL;
    struct tally held = {0};
    struct hold_view view = {
        .kind = kinds[hold->kind],
        .holder = name_holder(hold, arena),
        .job = job ? job->number : 0,
        .queue = job && !job->rejected ? arena_retain(arena, job->queue->path) : NULL,
        .nodes.items = arena_alloc(arena, HOLD_VIEW_NODES, sizeof(const char *)),
        .expires = hold->expiry.due,
    };

    VECTOR_EACH (seat, &hold->hold.seats) {
        tally_add(&held, &seat->shape->request, 1);
        if (bitmap_test(seen, seat->node))
            continue;
        bitmap_put(seen, seat->node, true);
        if (view.node_count++ < HOLD_VIEW_NODES)
            view.nodes.items[view.nodes.count++] =
                arena_retain(arena, cluster->sites[seat->node]->name);
    }
    VECTOR_EACH (seat, &hold->hold.seats)
        bitmap_put(seen, seat->node, false);
    view.resources = tally_to_resources(&held, arena);
    tally_free(&held);
    return view;
}

void engine_page_holds(const struct engine *engine, struct page *page, struct arena *arena,
                       struct hold_views *out)
{
    const struct cluster *cluster = &engine->world.cluster;
    struct picks picks = page_pick(page, &engine->hold_roll, NULL, NULL, arena);
    struct bitmap seen = {0};

    page->total = engine->hold_roll.count;
    bitmap_resize(&seen, cluster->width);
    arena_slice(arena, out, picks.count);
    for (size_t i = 0; i < picks.count; i++)
        out->items[i] = view_hold(cluster, picks.items[i], &seen, arena);
    bitmap_free(&seen);
}
