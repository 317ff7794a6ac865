/* vector.h - typed arrays.
 *
 * A VECTOR owns its storage, but not what its items point to; a zeroed one is empty. Growing it
 * moves its items. A SLICE is a fixed array whose storage belongs to someone else, usually an
 * arena. The macros evaluate the vector argument more than once.
 */
#pragma once

#include <string.h>

#include "base/alloc.h"

#define SLICE(type)   \
    struct {          \
        type *items;  \
        size_t count; \
    }

#define VECTOR(type)     \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

#define ITEM_SIZE(vector) sizeof(__typeof__(*(vector)->items))

static inline void *vector_storage(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    if (items && wanted <= *capacity)
        return items;
    *capacity = wanted > 2 * *capacity ? wanted : 2 * *capacity;
    return xrealloc(items, *capacity, item_size);
}

#define vector_reserve(vector, wanted) \
    ((vector)->items =                 \
         vector_storage((void *)(vector)->items, &(vector)->capacity, wanted, ITEM_SIZE(vector)))

/* The item must not read the same vector's count. */
#define vector_push(vector, ...) \
    (vector_reserve(vector, (vector)->count + 1), (vector)->items[(vector)->count++] = __VA_ARGS__)

#define vector_pop(vector) ((vector)->items[--(vector)->count])

/* Fills the gap with the last item. */
#define vector_swap_remove(vector, index) \
    ((vector)->items[index] = (vector)->items[(vector)->count - 1], (void)(vector)->count--)

/* Removes the first item equal to the value, if there is one, keeping the order of the rest. */
#define vector_remove_value(vector, value)                            \
    do {                                                              \
        for (size_t at_ = 0; at_ < (vector)->count; at_++) {          \
            if ((vector)->items[at_] != (value))                      \
                continue;                                             \
            (vector)->count--;                                        \
            memmove(&(vector)->items[at_], &(vector)->items[at_ + 1], \
                    ((vector)->count - at_) * ITEM_SIZE(vector));     \
            break;                                                    \
        }                                                             \
    } while (0)

/* Short lists, such as an object's labels, are sorted by insertion, which is inlined. */
static inline void sort_items(void *items, size_t count, size_t size,
                              int (*compare)(const void *, const void *))
{
    char held[16];
    char *first = items;

    if (count > 1 && (count > 12 || size > sizeof(held))) {
        qsort(items, count, size, compare);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        for (char *at = first + i * size; at > first && compare(at - size, at) > 0; at -= size) {
            memcpy(held, at, size);
            memcpy(at, at - size, size);
            memcpy(at - size, held, size);
        }
    }
}

#define vector_sort(vector, compare) \
    sort_items((void *)(vector)->items, (vector)->count, ITEM_SIZE(vector), compare)

#define vector_free(vector) \
    (free((void *)(vector)->items), (void)memset(vector, 0, sizeof(*(vector))))

/* Declares `item` as a pointer to each item of a vector or slice, which must not grow meanwhile. */
#define VECTOR_EACH(item, vector)                              \
    for (__typeof__(*(vector)->items) *item = (vector)->items; \
         item && item < (vector)->items + (vector)->count; item++)
