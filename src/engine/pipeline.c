#include "engine/pipeline.h"

#include "engine/engine.h"

void **plugin_states_create(struct world *world)
{
    void **states = xcalloc(plugin_count, sizeof(void *));

    for (size_t row = 0; row < plugin_count; row++) {
        if (plugin_table[row]->create)
            states[row] = plugin_table[row]->create(world);
    }
    return states;
}

void plugin_states_destroy(void **states)
{
    for (size_t row = 0; row < plugin_count; row++) {
        if (plugin_table[row]->destroy)
            plugin_table[row]->destroy(states[row]);
    }
    free(states);
}

/* The first row that can play the part under that name, or -1. */
static int find_row(const char *name, bool as_score)
{
    for (size_t row = 0; row < plugin_count; row++) {
        const struct plugin *plugin = plugin_table[row];
        bool can = as_score ? plugin->score || plugin->score_all : plugin->filter != NULL;

        if (can && strcmp(plugin->name, name) == 0)
            return (int)row;
    }
    return -1;
}

bool engine_has_plugin(const char *name, bool as_score)
{
    return find_row(name, as_score) >= 0;
}

static void append_stage(struct stages *by_scope, struct stage stage)
{
    struct stages *stages = &by_scope[stage.plugin->scope];

    stages->items[stages->count++] = stage;
}

void pipeline_assemble(struct pipeline *pipeline, const struct profile *profile,
                       const struct world *world, void **states, struct arena *arena)
{
    *pipeline = (struct pipeline){.profile = profile, .world = world, .states = states};
    pipeline->checks_all_resources =
        atoms_contain(&profile->filters, atom_find("NodeResourcesFit")) &&
        !profile->ignored_resources.count && !profile->ignored_resource_groups.count;
    for (size_t scope = 0; scope < SCOPE_COUNT; scope++) {
        pipeline->filters[scope].items = arena_alloc(arena, plugin_count, sizeof(struct stage));
        pipeline->scores[scope].items =
            arena_alloc(arena, profile->scores.count, sizeof(struct stage));
    }
    for (size_t row = 0; row < plugin_count; row++) {
        const struct plugin *plugin = plugin_table[row];

        if (plugin->filter && atoms_contain(&profile->filters, atom_find(plugin->name)))
            append_stage(pipeline->filters,
                         (struct stage){plugin, world, profile, states[row], NULL});
    }
    VECTOR_EACH (setting, &profile->scores) {
        int row = find_row(setting->plugin, true);

        if (row >= 0 && setting->weight)
            append_stage(pipeline->scores,
                         (struct stage){plugin_table[row], world, profile, states[row], setting});
    }
}

bool pipeline_build(struct pipeline *pipeline, const struct profile *profile,
                    const struct world *world, void **states, struct arena *arena,
                    struct error *error)
{
    VECTOR_EACH (name, &profile->filters) {
        if (find_row(*name, false) < 0)
            return error_set(error, "profile %s: there is no filter %s", profile->name, *name);
    }
    VECTOR_EACH (setting, &profile->scores) {
        if (find_row(setting->plugin, true) < 0)
            return error_set(error, "profile %s: there is no score %s", profile->name,
                             setting->plugin);
    }
    pipeline_assemble(pipeline, profile, world, states, arena);
    return true;
}

enum filter_plan stage_prepare_filter(const struct stage *stage, const struct query *query,
                                      struct text *refusal)
{
    const struct plugin *plugin = stage->plugin;

    return plugin->prepare_filter ? plugin->prepare_filter(query, refusal) : FILTER_RUN;
}

void stage_filter_all(const struct stage *stage, const struct query *query, struct bitmap *nodes,
                      struct objections *why)
{
    if (stage->plugin->filter_all) {
        stage->plugin->filter_all(query, nodes, why);
        return;
    }
    BITMAP_EACH (node, nodes) {
        if (!stage->plugin->filter(query, node, why))
            bitmap_put(nodes, node, false);
    }
}

bool stages_pass_node(const struct stages *filters, const struct shape *shape,
                      const struct pod *pod, int node, struct text *refusal)
{
    VECTOR_EACH (stage, filters) {
        struct query query = stage_query(stage, shape, pod);
        enum filter_plan plan = stage_prepare_filter(stage, &query, refusal);

        if (plan == FILTER_REFUSE ||
            (plan == FILTER_RUN && !stage->plugin->filter(&query, node, NULL)))
            return false;
    }
    return true;
}

static uint64_t filter_each(const struct stage *stage, const struct query *query,
                            const struct node_batch *batch, uint64_t passing)
{
    for (size_t i = 0; i < batch->count; i++) {
        if ((passing >> i & 1) && !stage->plugin->filter(query, batch->nodes[i], NULL))
            passing &= ~(UINT64_C(1) << i);
    }
    return passing;
}

uint64_t stages_filter_batch(const struct stages *filters, const struct shape *shape,
                             const struct node_batch *batch, struct text *refusal)
{
    uint64_t passing = batch_bits(batch);

    VECTOR_EACH (stage, filters) {
        struct query query = stage_query(stage, shape, NULL);
        enum filter_plan plan = stage_prepare_filter(stage, &query, refusal);

        if (plan == FILTER_REFUSE)
            return 0;
        if (plan == FILTER_RUN && stage->plugin->filter_batch)
            passing &= stage->plugin->filter_batch(&query, batch);
        else if (plan == FILTER_RUN)
            passing = filter_each(stage, &query, batch, passing);
    }
    return passing;
}

size_t pipeline_capacity(const struct pipeline *pipeline, const struct shape *shape, int node)
{
    size_t capacity = INT32_MAX;

    VECTOR_EACH (stage, &pipeline->filters[SCOPE_NODE]) {
        struct query query = stage_query(stage, shape, NULL);
        size_t most = stage->plugin->capacity ? stage->plugin->capacity(&query, node) : capacity;

        capacity = MIN(capacity, most);
    }
    return capacity;
}

bool stage_prepare_score(const struct stage *stage, const struct query *query)
{
    if (stage->setting->nodes == NODES_WITH_GPUS && !query->cluster->gpu_node_count)
        return false;
    return !stage->plugin->prepare_score || stage->plugin->prepare_score(query);
}

bool stage_covers(const struct stage *stage, int node)
{
    enum node_class wanted = stage->setting->nodes;

    return wanted == ALL_NODES ||
           bitmap_test(&stage->world->cluster.with_gpus, node) == (wanted == NODES_WITH_GPUS);
}

bool stage_covers_all(const struct stage *stage)
{
    return stage->setting->nodes == ALL_NODES ||
           (stage->setting->nodes == NODES_WITHOUT_GPUS && !stage->world->cluster.gpu_node_count);
}

const struct bitmap *stage_coverage(const struct stage *stage, const struct bitmap *nodes,
                                    struct bitmap *scratch)
{
    if (stage_covers_all(stage))
        return nodes;
    bitmap_copy(scratch, nodes);
    if (stage->setting->nodes == NODES_WITH_GPUS)
        bitmap_and(scratch, &stage->world->cluster.with_gpus);
    else
        bitmap_and_not(scratch, &stage->world->cluster.with_gpus);
    return scratch;
}

void stage_score_all(const struct stage *stage, const struct query *query,
                     const struct bitmap *nodes, double *scores)
{
    if (stage->plugin->score_all && stage->plugin->score_all(query, nodes, scores))
        return;
    BITMAP_EACH (node, nodes)
        scores[node] = stage->plugin->score(query, node);
}

static void add_batch_score(const struct stage *stage, const struct query *query,
                            const struct node_batch *batch, double *sums)
{
    const struct plugin *plugin = stage->plugin;
    double weight = (double)stage->setting->weight;
    double scores[BATCH_SIZE];
    bool scored = plugin->score_batch && plugin->score_batch(query, batch, scores);

    if (scored && stage_covers_all(stage)) {
        for (size_t i = 0; i < batch->count; i++)
            sums[i] += weight * scores[i];
        return;
    }
    for (size_t i = 0; i < batch->count; i++) {
        if (stage_covers(stage, batch->nodes[i]))
            sums[i] += weight * (scored ? scores[i] : plugin->score(query, batch->nodes[i]));
    }
}

void stages_score_batch(const struct stages *scores, const struct shape *shape,
                        const struct node_batch *batch, double *sums)
{
    memset(sums, 0, batch->count * sizeof(*sums));
    VECTOR_EACH (stage, scores) {
        struct query query = stage_query(stage, shape, NULL);

        if (stage_prepare_score(stage, &query))
            add_batch_score(stage, &query, batch, sums);
    }
}

double stage_scale(const struct stage *stage, double score, double maximum)
{
    double weight = (double)stage->setting->weight;

    if (stage->plugin->scaling == SCALE_NONE ||
        (stage->plugin->scaling == SCALE_TO_MAXIMUM && stage->setting->unscaled))
        return weight * score;

    int percent = maximum > 0 ? (int)(MAX_SCORE * score / maximum) : 0;

    return weight * (stage->plugin->scaling == SCALE_REVERSED ? MAX_SCORE - percent : percent);
}
