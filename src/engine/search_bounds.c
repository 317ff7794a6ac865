/* Counts room, to turn down a gang that can't fit without placing any of it. */
#include "engine/search.h"

static const struct ranking *ranking_of(struct search *search, const struct member_kind *kind)
{
    return placer_ranking(&search->engine->placer, kind->example->pod->shape,
                          kind->example->pipeline);
}

size_t search_capacity(struct search *search, const struct member_kind *kind,
                       const struct bitmap *within, size_t enough)
{
    const struct ranking *ranking = ranking_of(search, kind);
    const struct bitmap *feasible = &ranking->feasible;
    size_t capacity = 0;

    for (size_t index = 0; index < feasible->word_count; index++) {
        uint64_t word = feasible->words[index] & (within ? within->words[index] : UINT64_MAX);

        for (; word && capacity < enough; word &= word - 1) {
            int node = (int)index * BITMAP_WORD_BITS + __builtin_ctzll(word);

            capacity += pipeline_capacity(ranking->key.pipeline, ranking->key.shape, node);
        }
    }
    return capacity;
}

static bool has_enough_of(const struct crew *crew, const struct column *column,
                          const struct bitmap *nodes)
{
    int64_t wanted = 0;

    VECTOR_EACH (kind, &crew->kinds) {
        int64_t each = resources_get(&kind->example->pod->shape->request, column->name);

        if (kind->example->pipeline->checks_all_resources)
            wanted = saturating_add(wanted, saturating_multiply(each, (int64_t)kind->mandatory));
    }
    for (int node = bitmap_next(nodes, 0); wanted > 0 && node >= 0;
         node = bitmap_next(nodes, node + 1))
        wanted -= MAX(column->room[node], 0);
    return wanted <= 0;
}

/* Each kind may fit alone, and yet all of them ask for more than there is. */
static bool has_enough_in_all(struct search *search, const struct bitmap *within)
{
    const struct cluster *cluster = &search->engine->world.cluster;
    struct bitmap usable = {0};
    bool enough = true;

    bitmap_resize(&usable, cluster->width);
    VECTOR_EACH (kind, &search->crew->kinds)
        bitmap_or(&usable, &ranking_of(search, kind)->feasible);
    if (within)
        bitmap_and(&usable, within);
    VECTOR_EACH (column, &cluster->columns)
        enough = enough && has_enough_of(search->crew, column, &usable);
    bitmap_free(&usable);
    return enough;
}

bool search_may_fit(struct search *search, const struct bitmap *within)
{
    const struct crew *crew = search->crew;
    size_t placeable = 0;

    VECTOR_EACH (kind, &crew->kinds) {
        size_t capacity = search_capacity(search, kind, within, kind->count);

        if (capacity < kind->mandatory)
            return false;
        placeable += MIN(capacity, kind->count);
    }
    return placeable >= crew_shortfall(crew) &&
           (crew->kinds.count == 1 || has_enough_in_all(search, within));
}
