/* shelves.h - lists of borrowed items, found by a key of up to three atoms.
 *
 * Zeroed shelves are empty, and own memory only while they hold items. A key's atoms must outlive
 * the items under it, which they do if each item holds them. An item may be added more than once.
 */
#pragma once

#include "base/atom.h"
#include "base/map.h"
#include "base/util.h"
#include "base/vector.h"

struct shelf_key {
    atom first;
    atom second;
    atom third;
};

struct shelf {
    struct shelf_key key;
    VECTOR(const void *) items;
};

struct shelves {
    struct map by_key;
    /* Keeps each shelf sorted; if it is NULL, items stay in the order in which they came. */
    int (*compare)(const void *a, const void *b);
};

/* Adds the item, or removes it once. Removing one that is not there does nothing. */
void shelves_put(struct shelves *shelves, struct shelf_key key, const void *item, bool present);
/* Never NULL. Valid until the shelves change. */
const struct shelf *shelves_get(const struct shelves *shelves, struct shelf_key key);
