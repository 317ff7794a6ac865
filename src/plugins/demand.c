#include "plugins/demand.h"

#include <math.h>

#include "plugins/remnants.h"

enum {
    MOST_KINDS = 2048,
    MOST_USUAL_PODS = 256,
    /* Each usual pod costs time on every node that is scored. A kind with under one pod in this
     * many says little, so it is taken only to make up a sample. */
    RARITY = 1000,
    SAMPLE_SIZE = 32,
    /* Counts are scaled down to this many pods in all, so older ones fade. */
    REMEMBERED_PODS = 8192,
    /* Cached scores go with each lesson, so one lasts until the pods seen grow by this part. */
    GROWTH_DIVISOR = 4,
};

/* Pods that are alike in all that the lesson reads. The key holds references. */
struct kind {
    struct kind_key {
        int64_t cpu;
        int64_t memory;
        int64_t whole_gpus;
        atom resource;
        const struct node_rules *rules;
        const struct device_request *devices;
    } key;
    double count;
    uint64_t sequence;
};

struct demand {
    const struct cluster *cluster;
    struct map kinds_by_key;
    VECTOR(struct kind *) kinds;
    uint64_t next_sequence;
    size_t learned; /* how many pods the lesson rests on */
    size_t unlearned;
    uint64_t node_epoch; /* of the guess that stands in for a first lesson */
    struct lesson lesson;
};

/* Counting */

static int compare_counts(const void *first, const void *second)
{
    const struct kind *a = *(const struct kind *const *)first;
    const struct kind *b = *(const struct kind *const *)second;

    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(b->sequence, a->sequence);
}

static void keep_first_kinds(struct demand *demand, size_t count)
{
    while (demand->kinds.count > count) {
        struct kind *kind = vector_pop(&demand->kinds);

        map_remove_bytes(&demand->kinds_by_key, &kind->key, sizeof(kind->key));
        atom_release(kind->key.resource);
        node_rules_release(kind->key.rules);
        device_request_release(kind->key.devices);
        free(kind);
    }
}

static struct kind *add_kind(struct demand *demand, const struct kind_key *key)
{
    struct kind *kind = xcalloc(1, sizeof(*kind));

    if (demand->kinds.count == MOST_KINDS) {
        vector_sort(&demand->kinds, compare_counts);
        keep_first_kinds(demand, MOST_KINDS / 2);
    }
    kind->key = *key;
    kind->sequence = demand->next_sequence++;
    atom_retain(key->resource);
    node_rules_retain(key->rules);
    device_request_retain(key->devices);
    map_put_bytes(&demand->kinds_by_key, &kind->key, sizeof(kind->key), kind);
    vector_push(&demand->kinds, kind);
    return kind;
}

void demand_count(struct demand *demand, const struct pod *pod)
{
    const struct shape *shape = pod->shape;

    if (!shape_wants_gpus(shape) || pod_belongs_to_node(pod))
        return;

    struct kind_key key = {resources_get(&shape->request, RESOURCE_CPU),
                           resources_get(&shape->request, RESOURCE_MEMORY), .rules = shape->rules,
                           .devices = shape->devices};

    VECTOR_EACH (amount, &shape->request) {
        if (!shape->devices && resource_is_gpu(amount->name)) {
            key.resource = amount->name;
            key.whole_gpus = amount->value;
        }
    }

    struct kind *kind = map_get_bytes(&demand->kinds_by_key, &key, sizeof(key));

    if (!kind)
        kind = add_kind(demand, &key);
    kind->count++;
    demand->unlearned++;
}

/* Reaches */

bool gpu_reach_includes(const struct gpu_reach *reach, const struct node *node)
{
    bool has_gpus = reach->resource && resources_get(&node->allocatable, reach->resource) > 0;

    VECTOR_EACH (device, &node->devices) {
        has_gpus |= !reach->resource &&
                    (!reach->devices || device_filter_allows(&reach->devices->filter, device));
    }
    return has_gpus && node_rules_tolerate_node(reach->rules, node) &&
           node_rules_select(reach->rules, node);
}

/* Its index, adding it if need be; MOST_GPU_REACHES if there is no room for it. */
static unsigned find_reach(struct lesson *lesson, const struct kind_key *key)
{
    bool filtered = key->devices && !device_filter_is_empty(&key->devices->filter);
    struct gpu_reach reach = {key->rules, key->resource, filtered ? key->devices : NULL};
    unsigned index = 0;

    while (index < lesson->reaches.count &&
           memcmp(&lesson->reaches.items[index], &reach, sizeof(reach)) != 0)
        index++;
    if (index == lesson->reaches.count && index < MOST_GPU_REACHES) {
        node_rules_retain(reach.rules);
        atom_retain(reach.resource);
        device_request_retain(reach.devices);
        vector_push(&lesson->reaches, reach);
    }
    return index;
}

static void forget_lesson(struct lesson *lesson)
{
    VECTOR_EACH (reach, &lesson->reaches) {
        node_rules_release(reach->rules);
        atom_release(reach->resource);
        device_request_release(reach->devices);
    }
    lesson->reaches.count = 0;
    lesson->pods.count = 0;
}

/* Learning */

/* The memory that most devices have, if most agree; else that of one of them. */
static int32_t usual_device_memory(const struct cluster *cluster)
{
    int32_t memory = INT32_MAX;
    size_t lead = 0;

    BITMAP_EACH (node, &cluster->with_gpus) {
        VECTOR_EACH (device, &cluster_node(cluster, node)->devices) {
            if (!lead)
                memory = device->memory;
            lead = device->memory == memory ? lead + 1 : lead - 1;
        }
    }
    return memory;
}

/* A pod with several asks counts as if each were its largest. */
static struct gpu_need need_of(const struct kind_key *key, int32_t device_memory)
{
    struct gpu_need need = {.share = 1};

    if (!key->devices)
        return (struct gpu_need){(double)key->whole_gpus, WHOLE_DEVICE};
    VECTOR_EACH (ask, &key->devices->asks) {
        int64_t memory = ask->memory_share + (int64_t)ask->memory * WHOLE_DEVICE / device_memory;
        int64_t share = MIN(MAX(memory, ask->compute), WHOLE_DEVICE);

        need.count += ask->count;
        need.share = MAX(need.share, (int)share);
    }
    return need;
}

static int compare_needs(const void *first, const void *second)
{
    const struct usual_pod *a = first;
    const struct usual_pod *b = second;
    int orders[] = {
        COMPARE(a->need.share, b->need.share),
        COMPARE(a->need.count, b->need.count),
        COMPARE(a->cpu, b->cpu),
        COMPARE(a->memory, b->memory),
        COMPARE(a->reach, b->reach),
        COMPARE(a->weight, b->weight),
    };

    for (size_t i = 0; i < ARRAY_LEN(orders); i++) {
        if (orders[i])
            return orders[i];
    }
    return 0;
}

/* Weights lean to small pods, which are the ones that can still use a nearly full cluster. */
static void choose_usual_pods(struct demand *demand, int32_t device_memory)
{
    struct lesson *lesson = &demand->lesson;
    double total = 0;

    for (size_t i = 0; i < demand->kinds.count && lesson->pods.count < MOST_USUAL_PODS; i++) {
        const struct kind *kind = demand->kinds.items[i];

        if (lesson->pods.count >= SAMPLE_SIZE && kind->count * RARITY < (double)demand->learned)
            break;

        struct gpu_need need = need_of(&kind->key, device_memory);
        struct usual_pod pod = {kind->count / sqrt(need.count * need.share), (double)kind->key.cpu,
                                (double)kind->key.memory, need, find_reach(lesson, &kind->key)};

        if (pod.reach == MOST_GPU_REACHES)
            continue;
        total += pod.weight;
        vector_push(&lesson->pods, pod);
    }
    VECTOR_EACH (pod, &lesson->pods)
        pod->weight /= total;
    vector_sort(&lesson->pods, compare_needs);
}

static void learn_averages(struct demand *demand, int32_t device_memory)
{
    double arrivals[WHOLE_DEVICE] = {0};
    double cpu = 0;
    double memory = 0;
    double shares = 0;

    VECTOR_EACH (item, &demand->kinds) {
        const struct kind *kind = *item;
        struct gpu_need need = need_of(&kind->key, device_memory);

        cpu += kind->count * (double)kind->key.cpu;
        memory += kind->count * (double)kind->key.memory;
        shares += kind->count * need.count * need.share;
        if (need.share < WHOLE_DEVICE)
            arrivals[need.share] += kind->count * need.count;
    }
    demand->lesson.cpu_per_share = cpu / shares;
    demand->lesson.memory_per_share = memory / shares;
    remnants_learn(&demand->lesson, arrivals);
}

static void fade(struct demand *demand)
{
    double factor = (double)REMEMBERED_PODS / (double)demand->learned;
    size_t kept = 0;

    VECTOR_EACH (kind, &demand->kinds) {
        (*kind)->count *= factor;
        kept += (*kind)->count * REMEMBERED_PODS >= 1;
    }
    keep_first_kinds(demand, kept);
    demand->learned = REMEMBERED_PODS;
}

/* Until a GPU pod comes, supposes that the nodes were built in the proportions of their pods. */
static void guess_from_nodes(struct demand *demand)
{
    const struct cluster *cluster = demand->cluster;
    double cpu = 0;
    double memory = 0;
    double gpus = 0;

    BITMAP_EACH (index, &cluster->with_gpus) {
        const struct node *node = cluster_node(cluster, index);

        cpu += (double)resources_get(&node->allocatable, RESOURCE_CPU);
        memory += (double)resources_get(&node->allocatable, RESOURCE_MEMORY);
        gpus += (double)node->devices.count;
        VECTOR_EACH (column, &cluster->columns)
            gpus += column->is_gpu && !node->devices.count ? (double)column->allocatable[index] : 0;
    }
    demand->node_epoch = cluster->node_epoch;
    demand->lesson.cpu_per_share = cpu / gpus / WHOLE_DEVICE;
    demand->lesson.memory_per_share = memory / gpus / WHOLE_DEVICE;
    demand->lesson.epoch++;
}

void demand_review(struct demand *demand)
{
    if (!demand->cluster->gpu_node_count)
        return;
    if (!demand->kinds.count && demand->node_epoch != demand->cluster->node_epoch)
        guess_from_nodes(demand);
    if (demand->unlearned <= demand->learned / GROWTH_DIVISOR)
        return;

    int32_t device_memory = usual_device_memory(demand->cluster);

    demand->learned += demand->unlearned;
    demand->unlearned = 0;
    vector_sort(&demand->kinds, compare_counts);
    forget_lesson(&demand->lesson);
    choose_usual_pods(demand, device_memory);
    learn_averages(demand, device_memory);
    demand->lesson.epoch++;
    if (demand->learned > REMEMBERED_PODS)
        fade(demand);
}

const struct lesson *demand_lesson(const struct demand *demand)
{
    return &demand->lesson;
}

struct demand *demand_create(struct cluster *cluster)
{
    struct demand *demand = xcalloc(1, sizeof(*demand));

    demand->cluster = cluster;
    cluster->remnant_costs = &demand->lesson.remnant_costs;
    return demand;
}

void demand_destroy(struct demand *demand)
{
    keep_first_kinds(demand, 0);
    forget_lesson(&demand->lesson);
    vector_free(&demand->kinds);
    vector_free(&demand->lesson.pods);
    vector_free(&demand->lesson.reaches);
    free(demand);
}
