#include "base/heap.h"

#include <assert.h>

static struct heap_entry *entry_at(const struct heap *heap, size_t position)
{
    return heap->entries.items[position - 1];
}

static void put(struct heap *heap, size_t position, struct heap_entry *entry)
{
    heap->entries.items[position - 1] = entry;
    entry->position = position;
}

void heap_update(struct heap *heap, struct heap_entry *entry)
{
    size_t position = entry->position;
    size_t count = heap->entries.count;

    assert(position);
    while (position > 1 && heap->before(entry, entry_at(heap, position / 2))) {
        put(heap, position, entry_at(heap, position / 2));
        position /= 2;
    }
    while (2 * position <= count) {
        size_t child = 2 * position;

        if (child < count && heap->before(entry_at(heap, child + 1), entry_at(heap, child)))
            child++;
        if (!heap->before(entry_at(heap, child), entry))
            break;
        put(heap, position, entry_at(heap, child));
        position = child;
    }
    put(heap, position, entry);
}

void heap_push(struct heap *heap, struct heap_entry *entry)
{
    assert(!entry->position);
    vector_push(&heap->entries, entry);
    entry->position = heap->entries.count;
    heap_update(heap, entry);
}

void heap_remove(struct heap *heap, struct heap_entry *entry)
{
    if (!entry->position)
        return;

    struct heap_entry *last = vector_pop(&heap->entries);

    if (last != entry) {
        put(heap, entry->position, last);
        heap_update(heap, last);
    }
    entry->position = 0;
}

void heap_free(struct heap *heap)
{
    vector_free(&heap->entries);
}
