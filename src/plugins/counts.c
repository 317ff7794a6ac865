#include "plugins/counts.h"

#include <assert.h>

/* A list no longer than this is searched rather than indexed. */
enum {
    SHORT_LIST = 8
};

/* A map holds addresses, none of them NULL. */
static void *as_address(size_t number)
{
    return (void *)(number + 1); /* NOLINT(performance-no-int-to-ptr) */
}

static void index_entry(struct counts *counts, size_t position)
{
    size_t node = (size_t)counts->list.items[position].node;

    map_put(&counts->positions, as_address(node), as_address(position));
}

/* The list's length if the node is not in it. */
static size_t position_of(const struct counts *counts, int node)
{
    size_t position = 0;

    if (counts->positions.count) {
        void *found = map_get(&counts->positions, as_address((size_t)node));

        return found ? (uintptr_t)found - 1 : counts->list.count;
    }
    while (position < counts->list.count && counts->list.items[position].node != node)
        position++;
    return position;
}

static void append(struct counts *counts, int node)
{
    vector_push(&counts->list, (struct node_count){node, 0});
    if (counts->positions.count || counts->list.count > SHORT_LIST) {
        while (counts->positions.count < counts->list.count)
            index_entry(counts, counts->positions.count);
    }
}

static void remove_at(struct counts *counts, size_t position)
{
    map_remove(&counts->positions, as_address((size_t)counts->list.items[position].node));
    vector_swap_remove(&counts->list, position);
    if (counts->positions.count && position < counts->list.count)
        index_entry(counts, position);
}

void counts_add(struct counts *counts, int node, int change)
{
    size_t position = position_of(counts, node);

    if (position == counts->list.count)
        append(counts, node);
    counts->list.items[position].count += change;
    assert(counts->list.items[position].count >= 0);
    if (!counts->list.items[position].count)
        remove_at(counts, position);
}

void counts_add_all(struct counts *counts, const struct counts *others)
{
    VECTOR_EACH (other, &others->list)
        counts_add(counts, other->node, other->count);
}

void counts_free(struct counts *counts)
{
    vector_free(&counts->list);
    map_free(&counts->positions);
}
