#include "plugins/shelves.h"

static void insert(const struct shelves *shelves, struct shelf *shelf, const void *item)
{
    size_t place = shelf->items.count;

    vector_push(&shelf->items, item);
    if (!shelves->compare)
        return;

    const void **items = shelf->items.items;
    size_t lowest = 0;

    while (lowest < place) {
        size_t middle = lowest + (place - lowest) / 2;

        if (shelves->compare(items[middle], item) > 0)
            place = middle;
        else
            lowest = middle + 1;
    }
    memmove(&items[place + 1], &items[place], (shelf->items.count - 1 - place) * sizeof(*items));
    items[place] = item;
}

void shelves_put(struct shelves *shelves, struct shelf_key key, const void *item, bool present)
{
    struct shelf *shelf = map_get_bytes(&shelves->by_key, &key, sizeof(key));

    if (!shelf) {
        shelf = xcalloc(1, sizeof(*shelf));
        shelf->key = key;
        map_put_bytes(&shelves->by_key, &shelf->key, sizeof(key), shelf);
    }
    if (present)
        insert(shelves, shelf, item);
    else
        vector_remove_value(&shelf->items, item);
    if (shelf->items.count)
        return;
    map_remove_bytes(&shelves->by_key, &key, sizeof(key));
    vector_free(&shelf->items);
    free(shelf);
}

const struct shelf *shelves_get(const struct shelves *shelves, struct shelf_key key)
{
    static const struct shelf empty;
    const struct shelf *shelf = map_get_bytes(&shelves->by_key, &key, sizeof(key));

    return shelf ? shelf : &empty;
}
