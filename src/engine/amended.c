#include "engine/amended.h"

#include "engine/territory.h"
#include "model/amendment.h"

struct entry {
    struct entry_key {
        const struct pipeline *original;
        const struct amendment *amendment; /* a reference */
    } key;
    struct link by_use;
    struct arena arena;
    struct pipeline pipeline;
};

static void evict(struct amended_pipelines *cache, struct rankings *rankings, struct entry *entry)
{
    rankings_forget(rankings, &entry->pipeline);
    map_remove_bytes(&cache->by_key, &entry->key, sizeof(entry->key));
    list_remove(&cache->by_use, &entry->by_use);
    amendment_release(entry->key.amendment);
    arena_free(&entry->arena);
    free(entry);
}

static struct entry *derive(struct entry_key key)
{
    const struct pipeline *original = key.original;
    struct entry *entry = xcalloc(1, sizeof(*entry));
    const struct profile *profile = profile_amend(original->profile, key.amendment, &entry->arena);

    entry->key = (struct entry_key){original, amendment_retain(key.amendment)};
    pipeline_assemble(&entry->pipeline, profile, original->world, original->states, &entry->arena);
    pipeline_take_territory(&entry->pipeline, original, &entry->arena);
    return entry;
}

const struct pipeline *amended_pipelines_get(struct amended_pipelines *cache,
                                             struct rankings *rankings,
                                             const struct pipeline *original,
                                             const struct amendment *amendment)
{
    struct entry_key key = {original, amendment};
    struct entry *entry = map_get_bytes(&cache->by_key, &key, sizeof(key));

    if (entry) {
        list_remove(&cache->by_use, &entry->by_use);
    } else {
        if (cache->by_use.count == MOST_AMENDED_PIPELINES)
            evict(cache, rankings, LIST_FIRST_ITEM(&cache->by_use, struct entry, by_use));
        entry = derive(key);
        map_put_bytes(&cache->by_key, &entry->key, sizeof(key), entry);
    }
    list_append(&cache->by_use, &entry->by_use);
    return &entry->pipeline;
}

void amended_pipelines_clear(struct amended_pipelines *cache, struct rankings *rankings)
{
    LIST_EACH (entry, &cache->by_use, struct entry, by_use)
        evict(cache, rankings, entry);
    map_free(&cache->by_key);
}
