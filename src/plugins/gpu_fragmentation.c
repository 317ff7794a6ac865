/* Prefers the node where the pod least raises the GPU capacity that the usual pods could not use.
 * That goes for pods with no GPU too, which strand GPUs by taking the CPU and memory beside them.
 */
#include <math.h>

#include "base/hash.h"
#include "plugins/plugin.h"
#include "plugins/waste.h"

enum {
    MEMO_SIZE = 1 << 14
};

/* A rise in waste of this many thousandths scores 25, none scores 50, and such a fall 75. */
#define HALFWAY_RISE 250.0
/* This part of what is left free counts as waste, so that the fuller of two equal nodes wins. */
#define PACKING 1e-6

struct memo {
    uint64_t digest; /* of a vacancy and an epoch */
    double waste;
};

struct node_reaches {
    uint64_t epoch; /* of the lesson, plus 1; 0 while they are unknown */
    uint64_t bits;
};

struct state {
    struct memo *memos; /* nodes pass through the same few states; NULL until one is scored */
    VECTOR(struct node_reaches) by_node;
};

/* What is read of the pod and the cluster for every node. */
struct setting {
    struct state *state;
    const struct cluster *cluster;
    const struct lesson *lesson;
    const struct shape *shape;
    const struct column *cpu;
    const struct column *memory;
    double asked_cpu;
    double asked_memory;
};

static struct setting find_setting(const struct query *query)
{
    const struct resources *request = &query->shape->request;
    struct state *state = query->state;

    if (!state->memos)
        state->memos = xcalloc(MEMO_SIZE, sizeof(*state->memos));
    while (state->by_node.count < query->cluster->width)
        vector_push(&state->by_node, (struct node_reaches){0});
    return (struct setting){
        .state = state,
        .cluster = query->cluster,
        .lesson = demand_lesson(query->world->demand),
        .shape = query->shape,
        .cpu = cluster_column(query->cluster, RESOURCE_CPU),
        .memory = cluster_column(query->cluster, RESOURCE_MEMORY),
        .asked_cpu = (double)resources_get(request, RESOURCE_CPU),
        .asked_memory = (double)resources_get(request, RESOURCE_MEMORY),
    };
}

static uint64_t reaches_of(const struct setting *setting, int node)
{
    const struct lesson *lesson = setting->lesson;
    struct node_reaches *reaches = &setting->state->by_node.items[node];

    if (reaches->epoch == lesson->epoch + 1)
        return reaches->bits;
    *reaches = (struct node_reaches){.epoch = lesson->epoch + 1};
    for (size_t i = 0; i < lesson->reaches.count; i++) {
        if (gpu_reach_includes(&lesson->reaches.items[i], cluster_node(setting->cluster, node)))
            reaches->bits |= UINT64_C(1) << i;
    }
    return reaches->bits;
}

static void read_devices(struct vacancy *vacancy, const struct device_view *view)
{
    vacancy->idle_gpus = 0;
    vacancy->remnant_count = 0;
    for (size_t index = 0; index < view->count; index++) {
        int left = device_view_left(view, index);
        size_t position = vacancy->remnant_count;

        vacancy->idle_gpus += left == WHOLE_DEVICE;
        if (!left || left == WHOLE_DEVICE)
            continue;
        for (; position && vacancy->remnants[position - 1] > left; position--)
            vacancy->remnants[position] = vacancy->remnants[position - 1];
        vacancy->remnants[position] = (uint16_t)left;
        vacancy->remnant_count++;
    }
}

static void read_shared_gpus(const struct setting *setting, int node, struct vacancy *before,
                             struct vacancy *after)
{
    struct device_view view;

    cluster_view_devices(setting->cluster, node, &view);
    read_devices(before, &view);
    if (setting->shape->devices)
        device_view_take(&view, setting->shape->devices, setting->cluster->remnant_costs);
    read_devices(after, &view);
}

static void read_whole_gpus(const struct setting *setting, int node, struct vacancy *before,
                            struct vacancy *after)
{
    before->idle_gpus = after->idle_gpus = 0;
    before->remnant_count = after->remnant_count = 0;
    VECTOR_EACH (column, &setting->cluster->columns) {
        if (!column->is_gpu || column->room[node] <= 0)
            continue;

        int64_t asked = resources_get(&setting->shape->request, column->name);

        before->idle_gpus += (double)column->room[node];
        after->idle_gpus += (double)MAX(column->room[node] - asked, 0);
    }
}

static double room_in(const struct column *column, int node)
{
    return column ? (double)MAX(column->room[node], 0) : 0;
}

static double waste_of(const struct setting *setting, const struct vacancy *vacancy)
{
    size_t size = offsetof(struct vacancy, remnants) + vacancy->remnant_count * sizeof(uint16_t);
    uint64_t digest = XXH3_64bits_withSeed(vacancy, size, setting->lesson->epoch);
    struct memo *memo = &setting->state->memos[digest % MEMO_SIZE];

    if (memo->digest != digest)
        *memo = (struct memo){digest, vacancy_waste(vacancy, setting->lesson)};
    return memo->waste;
}

static double score_node(const struct setting *setting, int node)
{
    struct vacancy before;
    struct vacancy after;

    before.reaches = after.reaches = reaches_of(setting, node);
    before.cpu = room_in(setting->cpu, node);
    before.memory = room_in(setting->memory, node);
    after.cpu = MAX(before.cpu - setting->asked_cpu, 0);
    after.memory = MAX(before.memory - setting->asked_memory, 0);
    if (cluster_node(setting->cluster, node)->devices.count)
        read_shared_gpus(setting, node, &before, &after);
    else
        read_whole_gpus(setting, node, &before, &after);

    double rise = waste_of(setting, &after) - waste_of(setting, &before) +
                  PACKING * vacancy_free_gpus(&after);

    return MAX_SCORE * (1 - rise / (fabs(rise) + HALFWAY_RISE)) / 2;
}

static double score(const struct query *query, int node)
{
    struct setting setting = find_setting(query);

    return score_node(&setting, node);
}

static bool score_all(const struct query *query, const struct bitmap *nodes, double *scores)
{
    struct setting setting = find_setting(query);

    BITMAP_EACH (node, nodes)
        scores[node] = score_node(&setting, node);
    return true;
}

static bool score_batch(const struct query *query, const struct node_batch *batch, double *scores)
{
    struct setting setting = find_setting(query);

    for (size_t i = 0; i < batch->count; i++)
        scores[i] = score_node(&setting, batch->nodes[i]);
    return true;
}

static void node_added(void *context, const struct site *site)
{
    struct state *state = context;

    if ((size_t)site->index < state->by_node.count)
        state->by_node.items[site->index].epoch = 0;
}

static void *create(struct world *world)
{
    struct state *state = xcalloc(1, sizeof(*state));
    struct observer observer = {.node_added = node_added, .context = state};

    vector_push(&world->cluster.observers, observer);
    return state;
}

static void destroy(void *context)
{
    struct state *state = context;

    vector_free(&state->by_node);
    free(state->memos);
    free(state);
}

const struct plugin gpu_fragmentation_plugin = {
    .name = "GpuFragmentation",
    .scope = SCOPE_NODE,
    .create = create,
    .destroy = destroy,
    .score = score,
    .score_all = score_all,
    .score_batch = score_batch,
};
