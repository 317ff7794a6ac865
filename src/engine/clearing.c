#include "engine/clearing.h"

struct option {
    struct heap_entry entry;
    int node;
    struct cost cost;
};

int cost_compare(const struct cost *a, const struct cost *b)
{
    for (size_t i = 0; i < COST_PARTS; i++) {
        if (a->parts[i] != b->parts[i])
            return a->parts[i] < b->parts[i] ? -1 : 1;
    }
    return 0;
}

static bool is_cheaper(const struct heap_entry *first, const struct heap_entry *second)
{
    const struct option *a = CONTAINER_OF(first, struct option, entry);
    const struct option *b = CONTAINER_OF(second, struct option, entry);
    int order = cost_compare(&a->cost, &b->cost);

    return order ? order < 0 : a->node < b->node;
}

void clearing_reset(struct clearing *clearing)
{
    clearing->example = NULL;
    clearing->options.count = 0;
    clearing->in_heap = false;
    clearing->cheapest.entries.count = 0;
    clearing->cheapest.before = is_cheaper;
}

static void appraise_all(struct clearing *clearing, const struct task *member,
                         const struct bitmap *within)
{
    struct request request = {member->pod, member->pipeline, within};
    struct clearer *clearer = clearing->clearer;

    clearing_reset(clearing);
    clearing->example = member;
    placer_find_hopeful(clearing->placer, &request, &clearing->nodes);
    BITMAP_EACH (node, &clearing->nodes) {
        struct option option = {.node = node};

        if ((clearer->estimate ? clearer->estimate : clearer->appraise)(clearer, member, node,
                                                                        &option.cost))
            vector_push(&clearing->options, option);
    }
}

/* NO_NODE unless the cheapest option was priced exactly, and can be cleared. */
static int clear_the_cheapest(struct clearing *clearing, const struct task *member)
{
    struct clearer *clearer = clearing->clearer;
    const struct option *best = NULL;
    struct cost cost;

    VECTOR_EACH (option, &clearing->options) {
        if (!best || cost_compare(&option->cost, &best->cost) < 0)
            best = option;
    }
    if (best && clearer->appraise(clearer, member, best->node, &cost) &&
        cost_compare(&cost, &best->cost) == 0 && clearer->clear(clearer, member, best->node))
        return best->node;
    return NO_NODE;
}

static void fill_heap(struct clearing *clearing)
{
    VECTOR_EACH (option, &clearing->options)
        heap_push(&clearing->cheapest, &option->entry);
    clearing->in_heap = true;
}

int clearing_make_room(struct clearing *clearing, const struct task *member,
                       const struct bitmap *within)
{
    struct clearer *clearer = clearing->clearer;
    const struct task *example = clearing->example;

    if (!example || example->pod->shape != member->pod->shape ||
        example->pipeline != member->pipeline || example->pod->volumes || member->pod->volumes) {
        appraise_all(clearing, member, within);

        int node = clear_the_cheapest(clearing, member);

        if (node != NO_NODE)
            return node;
    }
    if (!clearing->in_heap)
        fill_heap(clearing);
    /* Earlier members may have changed a cost, so the cheapest is appraised again until it holds.
     */
    while (heap_top(&clearing->cheapest)) {
        struct option *option = CONTAINER_OF(heap_top(&clearing->cheapest), struct option, entry);

        if (clearer->appraise(clearer, member, option->node, &option->cost)) {
            heap_update(&clearing->cheapest, &option->entry);
            if (heap_top(&clearing->cheapest) != &option->entry)
                continue;
            if (clearer->clear(clearer, member, option->node))
                return option->node;
        }
        heap_remove(&clearing->cheapest, &option->entry);
    }
    return NO_NODE;
}

void clearing_free(struct clearing *clearing)
{
    vector_free(&clearing->options);
    heap_free(&clearing->cheapest);
    bitmap_free(&clearing->nodes);
}
