#include "offline/summary.h"

struct builder {
    struct summary *summary;
    bool group_bare_pods;
    struct text key;
};

/* "ml/worker-12" gives the length of "ml/worker-". */
static size_t stem_length(const char *id)
{
    size_t length = strlen(id);

    while (length && strchr("0123456789", id[length - 1]))
        length--;
    return length;
}

static struct pod_group *find_group(struct builder *builder, struct pod_groups *groups,
                                    const struct pod_record *record)
{
    struct arena *arena = &builder->summary->arena;
    struct text *key = &builder->key;

    text_truncate(key, 0);
    key_add_address(key, record->controller);
    key_add_address(key, record->gang);
    if (!record->controller)
        text_append_bytes(key, record->id,
                          builder->group_bare_pods || record->gang ? stem_length(record->id)
                                                                   : strlen(record->id));

    struct pod_group *group = map_get_bytes(&groups->by_key, key->bytes, key->length);

    if (!group) {
        group = arena_new(arena, struct pod_group);
        group->controller = record->controller;
        group->gang = record->gang;
        group->name = record->controller ? record->controller->id : record->id;
        group->request = &record->shape->request;
        map_put_bytes(&groups->by_key, arena_copy_bytes(arena, key->bytes, key->length),
                      key->length, group);
        vector_push(&groups->list, group);
    }
    return group;
}

static void add_to_group(struct builder *builder, struct pod_groups *groups,
                         struct pod_record *record)
{
    struct pod_group *group = find_group(builder, groups, record);

    vector_push(&group->pods, record);
    if (group->request && !resources_equal(group->request, &record->shape->request))
        group->request = NULL;
    if (!group->controller && group->pods.count == 2)
        group->name = arena_format(&builder->summary->arena, "%.*s*", (int)stem_length(record->id),
                                   record->id);
}

static void free_groups(struct pod_groups *groups)
{
    VECTOR_EACH (group, &groups->list)
        vector_free(&(*group)->pods);
    vector_free(&groups->list);
    map_free(&groups->by_key);
}

static void add_to_cause(struct builder *builder, struct map *causes, struct pod_record *record)
{
    struct summary *summary = builder->summary;
    struct cause *cause = map_get(causes, record->message);

    if (!cause) {
        cause = arena_new(&summary->arena, struct cause);
        cause->reason = record->reason;
        cause->message = record->message;
        cause->position = summary->causes.count;
        map_put(causes, record->message, cause);
        vector_push(&summary->causes, cause);
    }
    cause->pod_count++;
    add_to_group(builder, &cause->groups, record);
}

static int compare_causes(const void *left, const void *right)
{
    const struct cause *a = *(const struct cause *const *)left;
    const struct cause *b = *(const struct cause *const *)right;

    return a->pod_count != b->pod_count ? COMPARE(b->pod_count, a->pod_count)
                                        : COMPARE(a->position, b->position);
}

static void group_pods(struct summary *summary, const struct plan *plan, bool group_bare_pods)
{
    struct builder builder = {.summary = summary, .group_bare_pods = group_bare_pods};
    struct map causes = {0};

    VECTOR_EACH (record, &plan->manifests.roster.records) {
        summary->outcomes[(*record)->outcome]++;
        if ((*record)->outcome == OUTCOME_PLACED)
            add_to_group(&builder, &summary->placed, *record);
        else if ((*record)->outcome == OUTCOME_EVICTED)
            add_to_group(&builder, &summary->evicted, *record);
        else if ((*record)->outcome == OUTCOME_PENDING)
            add_to_cause(&builder, &causes, *record);
    }
    vector_sort(&summary->causes, compare_causes);
    map_free(&causes);
    text_free(&builder.key);
}

struct usage_figures *node_usage_find(const struct node_usage *node, atom resource)
{
    VECTOR_EACH (usage, &node->resources) {
        if (usage->name == resource)
            return &usage->figures;
    }
    return NULL;
}

static void copy_node_view(struct node_usage *node, const struct node_view *view,
                           struct arena *arena)
{
    node->node = view->node;
    arena_slice(arena, &node->resources, view->used.count);
    for (size_t i = 0; i < view->used.count; i++) {
        const struct amount *allocatable = &view->node->allocatable.items[i];
        int64_t used = view->used.items[i].value;

        node->resources.items[i] =
            (struct resource_usage){allocatable->name, {allocatable->value, used, 0}};
        if (allocatable->value)
            node->fullness = MAX(node->fullness, (double)used / (double)allocatable->value);
    }
}

static void measure_nodes(struct summary *summary, const struct plan *plan)
{
    struct node_views views = {0};
    struct map by_name = {0};

    engine_view_nodes(plan->engine, &summary->arena, &views);
    arena_slice(&summary->arena, &summary->nodes, views.count);
    for (size_t i = 0; i < views.count; i++) {
        copy_node_view(&summary->nodes.items[i], &views.items[i], &summary->arena);
        map_put_string(&by_name, views.items[i].node->object.name, &summary->nodes.items[i]);
    }
    VECTOR_EACH (record, &plan->placed) {
        struct node_usage *node = map_get_string(&by_name, (*record)->node);

        summary->receiving_nodes += !node->received_pods;
        node->received_pods = true;
        VECTOR_EACH (amount, &(*record)->shape->request) {
            struct usage_figures *figures = node_usage_find(node, amount->name);

            if (figures)
                figures->added = saturating_add(figures->added, amount->value);
        }
    }
    map_free(&by_name);
}

static int resource_rank(atom name)
{
    if (name == RESOURCE_CPU)
        return 0;
    if (name == RESOURCE_MEMORY)
        return 1;
    if (resource_is_gpu(name))
        return 2;
    return name == RESOURCE_PODS ? 4 : 3;
}

static int compare_resources(const void *left, const void *right)
{
    atom a = ((const struct resource_usage *)left)->name;
    atom b = ((const struct resource_usage *)right)->name;
    int order = resource_rank(a) - resource_rank(b);

    return order ? order : strcmp(a, b);
}

static void measure_cluster(struct summary *summary)
{
    VECTOR(struct resource_usage *) sums = {0};
    struct map by_name = {0};

    VECTOR_EACH (node, &summary->nodes) {
        VECTOR_EACH (usage, &node->resources) {
            struct resource_usage *sum = map_get(&by_name, usage->name);

            if (!sum) {
                sum = arena_new(&summary->arena, struct resource_usage);
                sum->name = usage->name;
                map_put(&by_name, sum->name, sum);
                vector_push(&sums, sum);
            }
            sum->figures = (struct usage_figures){
                saturating_add(sum->figures.allocatable, usage->figures.allocatable),
                saturating_add(sum->figures.used, usage->figures.used),
                saturating_add(sum->figures.added, usage->figures.added),
            };
        }
    }
    VECTOR_EACH (sum, &sums) {
        if ((*sum)->figures.allocatable)
            vector_push(&summary->resources, **sum);
    }
    vector_sort(&summary->resources, compare_resources);
    vector_free(&sums);
    map_free(&by_name);
}

void summary_build(struct summary *summary, const struct plan *plan, bool group_bare_pods)
{
    *summary = (struct summary){0};
    group_pods(summary, plan, group_bare_pods);
    measure_nodes(summary, plan);
    measure_cluster(summary);
}

static int compare_tallies(const void *left, const void *right)
{
    const struct node_tally *a = left;
    const struct node_tally *b = right;

    return a->pod_count != b->pod_count ? COMPARE(b->pod_count, a->pod_count)
                                        : strverscmp(a->node, b->node);
}

struct node_tallies summary_tally_nodes(struct summary *summary, const struct pod_group *group)
{
    size_t most = group->pods.count;
    struct node_tallies tallies = {arena_alloc(&summary->arena, most, sizeof(*tallies.items)), 0};
    struct map by_node = {0};

    VECTOR_EACH (record, &group->pods) {
        struct node_tally *tally = map_get(&by_node, (*record)->node);

        if (!tally) {
            tally = &tallies.items[tallies.count++];
            tally->node = (*record)->node;
            map_put(&by_node, tally->node, tally);
        }
        tally->pod_count++;
        VECTOR_EACH (number, &(*record)->gpus)
            tally->gpus |= UINT64_C(1) << *number;
    }
    vector_sort(&tallies, compare_tallies);
    map_free(&by_node);
    return tallies;
}

size_t pod_group_count_claimants(const struct pod_group *group, const struct pod_record **first)
{
    struct map seen = {0};
    size_t count = 0;

    *first = NULL;
    VECTOR_EACH (record, &group->pods) {
        const struct pod_record *claimant = (*record)->claimant;

        if (!claimant || map_get(&seen, claimant))
            continue;
        map_put(&seen, claimant, *record);
        if (!count++)
            *first = claimant;
    }
    map_free(&seen);
    return count;
}

void summary_free(struct summary *summary)
{
    free_groups(&summary->evicted);
    free_groups(&summary->placed);
    VECTOR_EACH (cause, &summary->causes)
        free_groups(&(*cause)->groups);
    vector_free(&summary->causes);
    vector_free(&summary->resources);
    arena_free(&summary->arena);
}
