/* Prefers nodes that already have the pod's images. An image counts for less the fewer nodes have
 * it, so that one node doesn't draw every copy of a pod. */
#include "plugins/plugin.h"

#define MEBIBYTE ((int64_t)1 << 20)
#define NEGLIGIBLE_SIZE (23 * MEBIBYTE)
#define FULL_SIZE_PER_CONTAINER (1000 * MEBIBYTE)

struct image_holders {
    int64_t size; /* as the first node reported it */
    size_t count;
    struct bitmap nodes;
};

struct state {
    struct map holders_by_image;
    VECTOR(const struct image_holders *) wanted; /* the prepared pod's, once for each container */
};

static bool holds(const struct image_holders *holders, int node)
{
    return (size_t)node < holders->nodes.word_count * BITMAP_WORD_BITS &&
           bitmap_test(&holders->nodes, node);
}

static void node_added(void *context, const struct site *site)
{
    struct state *state = context;

    VECTOR_EACH (image, &site->node->images) {
        struct image_holders *holders = map_get(&state->holders_by_image, image->name);

        if (!holders) {
            holders = xcalloc(1, sizeof(*holders));
            holders->size = image->size;
            map_put(&state->holders_by_image, image->name, holders);
        }
        if (holds(holders, site->index))
            continue;
        bitmap_resize(&holders->nodes,
                      MAX((size_t)site->index + 1, holders->nodes.word_count * BITMAP_WORD_BITS));
        bitmap_put(&holders->nodes, site->index, true);
        holders->count++;
    }
}

static void node_removed(void *context, const struct site *site)
{
    struct state *state = context;

    VECTOR_EACH (image, &site->node->images) {
        struct image_holders *holders = map_get(&state->holders_by_image, image->name);

        if (!holders || !holds(holders, site->index))
            continue;
        bitmap_put(&holders->nodes, site->index, false);
        if (--holders->count == 0) {
            map_remove(&state->holders_by_image, image->name);
            bitmap_free(&holders->nodes);
            free(holders);
        }
    }
}

static void *create(struct world *world)
{
    struct state *state = xcalloc(1, sizeof(*state));
    struct observer observer = {
        .node_added = node_added, .node_removed = node_removed, .context = state};

    vector_push(&world->cluster.observers, observer);
    return state;
}

static void destroy(void *context)
{
    struct state *state = context;

    vector_free(&state->wanted);
    free(state);
}

static bool prepare_score(const struct query *query)
{
    struct state *state = query->state;

    state->wanted.count = 0;
    VECTOR_EACH (image, &query->shape->images) {
        const struct image_holders *holders = map_get(&state->holders_by_image, *image);

        if (holders)
            vector_push(&state->wanted, holders);
    }
    return state->wanted.count > 0;
}

static double score(const struct query *query, int node)
{
    const struct state *state = query->state;
    int64_t full_size = FULL_SIZE_PER_CONTAINER * (int64_t)query->shape->images.count;
    int64_t sum = 0;

    VECTOR_EACH (holders, &state->wanted) {
        if (!holds(*holders, node))
            continue;

        double share = (double)(*holders)->count / (double)query->cluster->node_count;
        double size = (double)(*holders)->size * share;

        sum += (int64_t)MIN(size, (double)full_size);
    }
    if (sum <= NEGLIGIBLE_SIZE)
        return 0;

    int64_t percent =
        MAX_SCORE * (MIN(sum, full_size) - NEGLIGIBLE_SIZE) / (full_size - NEGLIGIBLE_SIZE);

    return (double)percent;
}

const struct plugin image_locality_plugin = {
    .name = "ImageLocality",
    .scope = SCOPE_NODE,
    .create = create,
    .destroy = destroy,
    .prepare_score = prepare_score,
    .score = score,
};
