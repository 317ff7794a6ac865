#include "engine/rankings.h"

#include "base/random.h"

enum {
    /* The cache holds about this many nodes' scores in all, within the bounds below. */
    CACHED_SCORES = 1 << 22,
    FEWEST_RANKINGS = 32,
    MOST_RANKINGS = 512,
    /* One pod, with its lane and the news of it, holds fewer references to its shape. */
    REFERENCES_OF_MANY_PODS = 8,
};

/* Keeps its arrays, for the next shape. */
static void vacate(struct rankings *rankings, struct ranking *ranking)
{
    map_remove_bytes(&rankings->by_key, &ranking->key, sizeof(ranking->key));
    list_remove(&rankings->by_use, &ranking->by_use);
    screen_release(&rankings->screens, ranking->screen);
    shape_release(ranking->key.shape);
    if (rankings->passing == ranking)
        rankings->passing = NULL;
}

static void destroy(struct rankings *rankings, struct ranking *ranking)
{
    vacate(rankings, ranking);
    ranking_free(ranking);
    free(ranking);
}

static bool is_full(const struct rankings *rankings)
{
    size_t count = rankings->by_use.count;

    return count >= MOST_RANKINGS ||
           (count >= FEWEST_RANKINGS && count * rankings->cluster->width >= CACHED_SCORES);
}

/* A guess from addresses. It sways what is cached, and so no decision. */
static bool will_come_again(struct rankings *rankings, struct ranking_key key)
{
    uint64_t digest =
        random_next(&(struct random){(uintptr_t)key.shape * 3 + (uintptr_t)key.pipeline});
    uint16_t *slot = &rankings->passed[digest % REMEMBERED_KEYS];
    uint16_t mark = (uint16_t)(digest / REMEMBERED_KEYS);
    bool came_before = *slot == mark;

    *slot = mark;
    return came_before || key.shape->shared.references >= REFERENCES_OF_MANY_PODS;
}

static struct ranking *admit(struct rankings *rankings, struct ranking_key key)
{
    struct screen *screen = screen_acquire(&rankings->screens, key.shape->rules, key.pipeline);
    bool stays = will_come_again(rankings, key);
    struct ranking *ranking = stays ? NULL : rankings->passing;

    if (!ranking && is_full(rankings))
        ranking = LIST_FIRST_ITEM(&rankings->by_use, struct ranking, by_use);
    if (ranking)
        vacate(rankings, ranking);
    else
        ranking = xcalloc(1, sizeof(*ranking));
    if (!stays)
        rankings->passing = ranking;
    ranking->key = (struct ranking_key){shape_retain(key.shape), key.pipeline};
    ranking->screen = screen;
    ranking->node_epoch = UINT64_MAX;
    map_put_bytes(&rankings->by_key, &ranking->key, sizeof(key), ranking);
    return ranking;
}

struct ranking *rankings_get(struct rankings *rankings, const struct shape *shape,
                             const struct pipeline *pipeline)
{
    struct ranking_key key = {shape, pipeline};
    struct ranking *ranking = map_get_bytes(&rankings->by_key, &key, sizeof(key));

    if (ranking)
        list_remove(&rankings->by_use, &ranking->by_use);
    else
        ranking = admit(rankings, key);
    list_append(&rankings->by_use, &ranking->by_use);
    ranking_refresh(ranking, &rankings->scratch);
    return ranking;
}

void rankings_trim(struct rankings *rankings)
{
    LIST_EACH (ranking, &rankings->by_use, struct ranking, by_use) {
        if (ranking->key.shape->shared.references == 1)
            destroy(rankings, ranking);
    }
}

void rankings_forget(struct rankings *rankings, const struct pipeline *pipeline)
{
    LIST_EACH (ranking, &rankings->by_use, struct ranking, by_use) {
        if (ranking->key.pipeline == pipeline)
            destroy(rankings, ranking);
    }
}

void rankings_clear(struct rankings *rankings)
{
    LIST_EACH (ranking, &rankings->by_use, struct ranking, by_use)
        destroy(rankings, ranking);
    ranking_scratch_free(&rankings->scratch);
}
