/* heap.h - an intrusive binary heap whose entries can be removed or re-keyed in place.
 *
 * A heap owns its array, not its entries. An entry is in at most one heap; a zeroed one is in none.
 * After an entry's key changes, call heap_update before anything else touches that heap.
 */
#pragma once

#include "base/util.h"
#include "base/vector.h"

struct heap_entry {
    size_t position; /* 1 for the top; 0 outside a heap */
};

struct heap {
    /* True if a comes out before b. */
    bool (*before)(const struct heap_entry *a, const struct heap_entry *b);
    VECTOR(struct heap_entry *) entries;
};

void heap_push(struct heap *heap, struct heap_entry *entry);
/* Does nothing to an entry that is in no heap. */
void heap_remove(struct heap *heap, struct heap_entry *entry);
void heap_update(struct heap *heap, struct heap_entry *entry);
void heap_free(struct heap *heap);

/* NULL if the heap is empty. */
static inline struct heap_entry *heap_top(const struct heap *heap)
{
    return heap->entries.count ? heap->entries.items[0] : NULL;
}
