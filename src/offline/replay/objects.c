#include "offline/replay/objects.h"

#include <stdio.h>

#include "offline/replay/thousandths.h"

enum {
    UNLIMITED_PODS = INT32_MAX,
    /* What kube-scheduler's scores count for a request that is absent. */
    SCORED_CPU = 100,
    SCORED_MEMORY = 200 << 20,
};

static void set_resources(struct resources *resources, struct arena *arena, const struct load *load,
                          int64_t pods)
{
    const struct amount amounts[] = {
        {RESOURCE_CPU, load->cpu},
        {RESOURCE_MEMORY, load->memory},
        {GPU_RESOURCE, load->gpu},
        {RESOURCE_PODS, pods},
    };

    for (size_t i = 0; i < ARRAY_LEN(amounts); i++) {
        if (amounts[i].value)
            resources_set(resources, arena, amounts[i].name, amounts[i].value);
    }
}

static void add_label(struct node *node, const char *key, atom value)
{
    struct arena *arena = &node->object.arena;

    *arena_append(arena, &node->labels) =
        (struct label){arena_atom(arena, key), arena_retain(arena, value)};
    labels_sort(&node->labels);
}

struct node *node_from_trace(const struct trace_node *row)
{
    struct node *node = node_create();
    struct arena *arena = &node->object.arena;

    node->object.name = node->object.uid = arena_retain(arena, row->name);
    add_label(node, HOSTNAME_LABEL, row->name);
    if (row->model)
        add_label(node, MODEL_LABEL, row->model);
    set_resources(&node->allocatable, arena, &row->capacity, UNLIMITED_PODS);
    arena_slice(arena, &node->devices, (size_t)(row->capacity.gpu / WHOLE_DEVICE));
    for (size_t i = 0; i < node->devices.count; i++) {
        char number[24];

        snprintf(number, sizeof(number), "%zu", i);
        node->devices.items[i] = (struct device){
            .id = arena_atom(arena, number),
            .model = arena_atom(arena, row->model ? row->model : ""),
            .memory = WHOLE_DEVICE,
            .slots = WHOLE_DEVICE,
            .healthy = true,
        };
    }
    return node;
}

static const struct node_rules *rules_for(const struct atoms *models)
{
    struct node_rules *rules = node_rules_draft();
    struct arena *arena = &rules->shared.arena;

    if (models->count) {
        struct selector *selector = &arena_append(arena, &rules->required.terms)->labels;

        rules->required.present = selector->present = true;
        *arena_append(arena, &selector->requirements) = (struct requirement){
            arena_atom(arena, MODEL_LABEL), SELECT_IN, atoms_copy(arena, models)};
    }
    return node_rules_intern(rules);
}

static const struct device_request *devices_for(const struct trace_pod *row)
{
    struct device_request *request = device_request_draft();
    int32_t share = (int32_t)(row->request.gpu / row->gpu_count);

    *arena_append(&request->shared.arena, &request->asks) =
        (struct device_ask){.count = row->gpu_count, .memory_share = share, .compute = share};
    return device_request_intern(request);
}

static const struct shape *shape_for(const struct trace_pod *row)
{
    struct shape *shape = shape_draft();

    set_resources(&shape->request, &shape->shared.arena, &row->request, 1);
    shape->scored_placed = shape->scored_incoming = (struct scored_request){
        .cpu = row->request.cpu ? row->request.cpu : SCORED_CPU,
        .memory = row->request.memory ? row->request.memory : SCORED_MEMORY,
    };
    shape->rules = rules_for(&row->models);
    shape->devices = row->gpu_count ? devices_for(row) : NULL;
    return shape_intern(shape);
}

static const struct identity *identity_in(const char *namespace)
{
    struct identity *identity = identity_draft();

    identity->namespace = arena_atom(&identity->shared.arena, namespace);
    return identity_intern(identity);
}

static const struct membership *membership_of(const struct trace_gang *gang,
                                              const struct start_mark *mark, struct arena *arena)
{
    struct membership *membership = arena_new(arena, struct membership);
    struct gang_rules *rules = gang_rules_draft();

    rules->minimum = gang->minimum;
    membership->gang.family = arena_atom(arena, "berth.dev");
    membership->gang.name = arena_retain(arena, gang->name);
    membership->rules = gang_rules_intern(rules);
    if (mark)
        membership->mark = *mark;
    return membership;
}

struct pod *pod_from_trace(const struct trace_pod *row, const char *uid,
                           const struct start_mark *mark)
{
    struct pod *pod = pod_create();
    struct arena *arena = &pod->object.arena;

    pod->object.namespace = arena_atom(arena, trace_pod_namespace(row));
    pod->object.name = arena_copy(arena, row->name);
    pod->object.uid = arena_copy(arena, uid);
    pod->shape = shape_for(row);
    pod->identity = identity_in(pod->object.namespace);
    pod->scheduler_name = arena_atom(arena, "berth");
    pod->queue = arena_retain(arena, row->queue);
    pod->priority = row->priority;
    /* A queue's bare pods would be one job together, and its cap on jobs would mean nothing. */
    if (row->gang)
        pod->membership = membership_of(row->gang, mark, arena);
    else
        pod->application = arena_atom(arena, uid);
    return pod;
}

struct queue_object *queue_from_trace(atom name)
{
    struct queue_object *queue = object_create(OBJECT_QUEUE, sizeof(*queue));

    queue->object.name = queue->object.uid = arena_retain(&queue->object.arena, name);
    queue->settings.weight = 1;
    queue->settings.priority_fence = true;
    return queue;
}
