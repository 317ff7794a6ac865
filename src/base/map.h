/* map.h - hash tables from keys to non-NULL pointers.
 *
 * A zeroed map is empty. A map owns neither keys nor values, so a key's bytes must stay valid and
 * unchanged while it is in the map; usually the value holds them. A map cannot be iterated, so no
 * decision can depend on hash order: keep a list or vector beside it.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
};

/* A get gives NULL for an absent key. A put replaces both key and value of an equal key. A remove
 * gives the value that it removed, or NULL. One map takes one kind of key. */
void *map_get_bytes(const struct map *map, const void *key, size_t length);
void map_put_bytes(struct map *map, const void *key, size_t length, void *value);
void *map_remove_bytes(struct map *map, const void *key, size_t length);

void *map_get_string(const struct map *map, const char *key);
void map_put_string(struct map *map, const char *key, void *value);
void *map_remove_string(struct map *map, const char *key);

/* Keyed by the address itself, which suits atoms and other interned values. */
void *map_get(const struct map *map, const void *key);
void map_put(struct map *map, const void *key, void *value);
void *map_remove(struct map *map, const void *key);

void map_free(struct map *map);
