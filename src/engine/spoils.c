#include "engine/spoils.h"

#include <assert.h>

#include "engine/bid.h"

void spoils_note_node(struct spoils *spoils, int node)
{
    if (node == NO_NODE)
        return;
    while (spoils->by_node.count <= (size_t)node) {
        vector_push(&spoils->by_node, (struct node_spoils){0});
        vector_push(&spoils->first_priority, INT32_MAX);
        bitmap_resize(&spoils->stale, spoils->by_node.count);
    }
    bitmap_put(&spoils->stale, node, true);
}

static int compare_spoils(const void *first, const void *second)
{
    const struct spoil *a = first;
    const struct spoil *b = second;

    return a->priority != b->priority ? COMPARE(a->priority, b->priority)
                                      : COMPARE(b->started, a->started);
}

static void list_spoils(const struct engine *engine, const struct site *site,
                        struct node_spoils *out)
{
    out->pods.count = 0;
    out->lowest_fair_game = INT32_MAX;
    LIST_EACH (allocation, &site->allocations, struct allocation, on_site) {
        const struct task *task = allocation_task(allocation);
        const struct pod *pod = task->pod;
        bool is_fair_game = task_is_fair_game(engine, task);

        if (is_fair_game)
            out->lowest_fair_game = MIN(out->lowest_fair_game, pod->priority);
        if (!task_is_staying(task))
            vector_push(&out->pods, (struct spoil){INT32_MIN, true, 0, pod->shape});
        else if (is_fair_game)
            vector_push(&out->pods,
                        (struct spoil){pod->priority, false, task_started(task), pod->shape});
    }
    vector_sort(&out->pods, compare_spoils);
}

static int32_t first_priority(const struct node_spoils *spoils)
{
    return spoils->pods.count ? spoils->pods.items[0].priority : INT32_MAX;
}

void spoils_refresh(struct engine *engine)
{
    struct spoils *spoils = &engine->preemption.spoils;

    assert(!txn_mark(&engine->txn));
    BITMAP_EACH (node, &spoils->stale) {
        const struct site *site = engine->world.cluster.sites[node];

        if (site)
            list_spoils(engine, site, &spoils->by_node.items[node]);
        spoils->first_priority.items[node] = first_priority(&spoils->by_node.items[node]);
        bitmap_put(&spoils->stale, node, false);
    }
}

wide_amount spoils_below(const struct node_spoils *spoils, int32_t priority, atom resource)
{
    wide_amount sum = 0;

    for (size_t i = 0; i < spoils->pods.count && spoils->pods.items[i].priority < priority; i++)
        sum += resources_get(&spoils->pods.items[i].shape->request, resource);
    return sum;
}

static bool spoils_equal(const struct node_spoils *a, const struct node_spoils *b,
                         const struct cluster *cluster)
{
    bool equal = a->pods.count == b->pods.count && a->lowest_fair_game == b->lowest_fair_game;

    for (size_t i = 0; equal && i < a->pods.count; i++)
        equal = compare_spoils(&a->pods.items[i], &b->pods.items[i]) == 0;
    VECTOR_EACH (column, &cluster->columns)
        equal = equal && spoils_below(a, INT32_MAX, column->name) ==
                             spoils_below(b, INT32_MAX, column->name);
    return equal;
}

bool spoils_audit(const struct engine *engine, struct error *error)
{
    const struct cluster *cluster = &engine->world.cluster;
    const struct spoils *spoils = &engine->preemption.spoils;
    struct node_spoils expected = {0};
    bool sound = true;

    BITMAP_EACH (node, &cluster->present) {
        if (bitmap_test(&spoils->stale, node))
            continue;
        list_spoils(engine, cluster->sites[node], &expected);
        if (spoils->first_priority.items[node] != first_priority(&expected) ||
            !spoils_equal(&spoils->by_node.items[node], &expected, cluster))
            sound = error_set(error, "the possible victims on %s are not those of its pods",
                              cluster->sites[node]->name);
    }
    vector_free(&expected.pods);
    return sound;
}

void spoils_free(struct spoils *spoils)
{
    VECTOR_EACH (node, &spoils->by_node)
        vector_free(&node->pods);
    vector_free(&spoils->by_node);
    vector_free(&spoils->first_priority);
    bitmap_free(&spoils->stale);
}
