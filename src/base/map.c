#include "base/map.h"

#include <assert.h>
#include <stdbool.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/alloc.h"

enum {
    SMALLEST_CAPACITY = 8
};
/* Stands in for the length of a key that is compared by address. */
#define BY_ADDRESS UINT32_MAX

/* Open addressing with linear probing; a slot with no value is free. */
struct map_slot {
    const void *key;
    void *value;
    uint32_t hash;
    uint32_t length;
};

static struct map_slot bytes_key(const void *key, size_t length)
{
    assert(length < BY_ADDRESS);
    return (struct map_slot){
        .key = key, .hash = (uint32_t)XXH3_64bits(key, length), .length = (uint32_t)length};
}

static struct map_slot address_key(const void *key)
{
    uint64_t mixed = (uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15);

    return (struct map_slot){.key = key, .hash = (uint32_t)(mixed >> 32), .length = BY_ADDRESS};
}

static bool same_key(const struct map_slot *a, const struct map_slot *b)
{
    if (a->hash != b->hash || a->length != b->length)
        return false;
    if (a->key == b->key || a->length == 0)
        return true;
    return a->length != BY_ADDRESS && memcmp(a->key, b->key, a->length) == 0;
}

/* The slot that holds the key, or the free one where it would go. */
static struct map_slot *probe(const struct map *map, const struct map_slot *wanted)
{
    size_t mask = map->capacity - 1;
    size_t index = wanted->hash & mask;

    while (map->slots[index].value && !same_key(&map->slots[index], wanted))
        index = (index + 1) & mask;
    return &map->slots[index];
}

static void resize(struct map *map, size_t capacity)
{
    struct map old = *map;

    map->slots = xcalloc(capacity, sizeof(*map->slots));
    map->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].value)
            *probe(map, &old.slots[i]) = old.slots[i];
    }
    free(old.slots);
}

static void *get(const struct map *map, struct map_slot wanted)
{
    return map->count ? probe(map, &wanted)->value : NULL;
}

static void put(struct map *map, struct map_slot entry, void *value)
{
    assert(value);
    if (4 * (map->count + 1) > 3 * map->capacity)
        resize(map, map->capacity ? 2 * map->capacity : SMALLEST_CAPACITY);

    struct map_slot *slot = probe(map, &entry);

    map->count += !slot->value;
    *slot = entry;
    slot->value = value;
}

/* Shifts later entries of the probe run back, so that no tombstone is needed. */
static void close_gap(struct map *map, size_t gap)
{
    size_t mask = map->capacity - 1;

    for (size_t next = (gap + 1) & mask; map->slots[next].value; next = (next + 1) & mask) {
        size_t from_home = (next - map->slots[next].hash) & mask;

        if (from_home >= ((next - gap) & mask)) {
            map->slots[gap] = map->slots[next];
            gap = next;
        }
    }
    map->slots[gap].value = NULL;
}

static void *take(struct map *map, struct map_slot wanted)
{
    if (!map->count)
        return NULL;

    struct map_slot *slot = probe(map, &wanted);
    void *value = slot->value;

    if (!value)
        return NULL;
    close_gap(map, (size_t)(slot - map->slots));
    map->count--;
    if (!map->count)
        map_free(map);
    else if (map->capacity > SMALLEST_CAPACITY && 8 * map->count < map->capacity)
        resize(map, map->capacity / 2);
    return value;
}

void *map_get_bytes(const struct map *map, const void *key, size_t length)
{
    return get(map, bytes_key(key, length));
}

void map_put_bytes(struct map *map, const void *key, size_t length, void *value)
{
    put(map, bytes_key(key, length), value);
}

void *map_remove_bytes(struct map *map, const void *key, size_t length)
{
    return take(map, bytes_key(key, length));
}

void *map_get_string(const struct map *map, const char *key)
{
    return map_get_bytes(map, key, strlen(key));
}

void map_put_string(struct map *map, const char *key, void *value)
{
    map_put_bytes(map, key, strlen(key), value);
}

void *map_remove_string(struct map *map, const char *key)
{
    return map_remove_bytes(map, key, strlen(key));
}

void *map_get(const struct map *map, const void *key)
{
    return get(map, address_key(key));
}

void map_put(struct map *map, const void *key, void *value)
{
    put(map, address_key(key), value);
}

void *map_remove(struct map *map, const void *key)
{
    return take(map, address_key(key));
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
