#include "objects.h"

#include <stdio.h>

#include "history.h"
#include "model/budget.h"

#define NAMESPACE "default"
#define SCHEDULER "berth"
#define GPU_RESOURCE "nvidia.com/gpu"
#define RACK_LABEL "rack"
#define COLOUR_LABEL "colour"
#define GROUP_FAMILY "groups.example.com"
#define POD_FAMILY "pods.example.com"

static const char *const role_names[ROLES] = {"leader", "worker"};

/* Names and amounts */

struct name name_of(const char *prefix, int number)
{
    struct name name;
    char *end = stpcpy(name.text, prefix);

    /* Most numbers have one digit, and formatting would show in a profile. */
    if (number >= 0 && number < 10) {
        end[0] = (char)('0' + number);
        end[1] = '\0';
    } else {
        snprintf(end, sizeof(name.text) - (size_t)(end - name.text), "%d", number);
    }
    return name;
}

int number_in_name(const char *name)
{
    return name ? (int)strtol(name + 1, NULL, 10) : NONE;
}

static atom numbered(struct arena *arena, const char *prefix, int number)
{
    return number == NONE ? NULL : arena_atom(arena, name_of(prefix, number).text);
}

static struct resources resources_of_amounts(struct arena *arena, struct amounts amounts)
{
    static const char *const names[RESOURCE_KINDS] = {"cpu", GPU_RESOURCE, "pods"};
    struct resources resources = {arena_alloc(arena, RESOURCE_KINDS, sizeof(struct amount)), 0};

    for (enum resource kind = 0; kind < RESOURCE_KINDS; kind++) {
        int64_t value = (int64_t)amounts.of[kind] * (kind == CPUS ? 1000 : 1);

        if (value)
            resources.items[resources.count++] =
                (struct amount){arena_atom(arena, names[kind]), value};
    }
    return resources;
}

struct amounts amounts_of_resources(const struct resources *resources)
{
    struct amounts amounts = {0};

    VECTOR_EACH (amount, resources) {
        if (amount->name == RESOURCE_CPU)
            amounts.of[CPUS] = (int)(amount->value / 1000);
        else
            amounts.of[amount->name == RESOURCE_PODS ? PODS : GPUS] = (int)amount->value;
    }
    return amounts;
}

/* The keys must be added in order. */
static void add_label(struct labels *labels, struct arena *arena, const char *key, atom value)
{
    if (value)
        *arena_append(arena, labels) = (struct label){arena_atom(arena, key), value};
}

static struct selector select_colour(struct arena *arena, int colour)
{
    struct selector selector = {.present = true};
    struct requirement *requirement = arena_append(arena, &selector.requirements);

    requirement->key = arena_atom(arena, COLOUR_LABEL);
    requirement->test = SELECT_IN;
    atoms_add(&requirement->values, arena, name_of("c", colour).text);
    return selector;
}

/* Templates */

static const struct shape *make_shape(const struct workload *workload, struct amounts request)
{
    struct node_rules *rules = node_rules_draft();
    struct shape *shape = shape_draft();
    struct arena *arena = &shape->shared.arena;

    add_label(&rules->node_selector, &rules->shared.arena, RACK_LABEL,
              numbered(&rules->shared.arena, "r", workload->only_rack));
    shape->rules = node_rules_intern(rules);
    shape->request = resources_of_amounts(arena, request);
    shape->scored_placed.cpu = resources_get(&shape->request, RESOURCE_CPU);
    shape->scored_incoming = shape->scored_placed;
    if (workload->shuns != NONE) {
        struct pod_term *term = arena_append(arena, &shape->anti_affinity);

        term->selector = select_colour(arena, workload->shuns);
        term->topology_key = arena_atom(arena, workload->shuns_rack ? RACK_LABEL : HOSTNAME_LABEL);
        atoms_add(&term->namespaces, arena, NAMESPACE);
    }
    return shape_intern(shape);
}

/* This and the next two give new references. */
static const struct shape *shape_for(struct history *history, int workload, struct amounts request)
{
    VECTOR_EACH (known, &history->templates.shapes) {
        if (known->workload == workload && memcmp(&known->request, &request, sizeof(request)) == 0)
            return shape_retain(known->shape);
    }

    const struct shape *shape = make_shape(&history->workloads[workload], request);

    vector_push(&history->templates.shapes, (struct sized_shape){workload, request, shape});
    return shape_retain(shape);
}

static const struct identity *identity_for(struct history *history, int workload)
{
    const struct identity **known = &history->templates.identities[workload];

    if (!*known) {
        struct identity *draft = identity_draft();
        struct arena *arena = &draft->shared.arena;

        draft->namespace = arena_atom(arena, NAMESPACE);
        add_label(&draft->labels, arena, COLOUR_LABEL,
                  numbered(arena, "c", history->workloads[workload].colour));
        *known = identity_intern(draft);
    }
    return identity_retain(*known);
}

static void add_roles(struct history *history, int number, struct gang_rules *rules)
{
    const struct workload *workload = &history->workloads[number];
    struct arena *arena = &rules->shared.arena;

    if (workload->kind != DECLARED_GANG) {
        if (workload->needs_leader)
            *arena_append(arena, &rules->roles) =
                (struct role){arena_atom(arena, role_names[LEADER]), .minimum = 1};
        return;
    }
    arena_slice(arena, &rules->roles, ROLES);
    for (enum role_number role = 0; role < ROLES; role++)
        rules->roles.items[role] = (struct role){
            arena_atom(arena, role_names[role]), role == LEADER ? 1 : rules->minimum - 1,
            shape_for(history, number, workload->requests[role]), identity_for(history, number)};
    rules->on_timeout = workload->fails_on_timeout ? TIMEOUT_FAILS : TIMEOUT_DISSOLVES;
    rules->timeout = workload->timeout;
}

static const struct gang_rules *make_rules(struct history *history, int number, int minimum)
{
    const struct workload *workload = &history->workloads[number];
    struct gang_rules *rules = gang_rules_draft();
    struct arena *arena = &rules->shared.arena;

    rules->minimum = minimum;
    add_roles(history, number, rules);
    if (workload->racks != ANY_RACKS)
        atoms_add(workload->racks == ONE_RACK_REQUIRED ? &rules->locality.required
                                                       : &rules->locality.preferred,
                  arena, RACK_LABEL);
    if (workload->kind == GROUP_GANG)
        rules->queue = arena_atom(arena, queue_paths[workload->queue]);
    if (workload->needs_admission) {
        struct amounts least = {.of[CPUS] = minimum * workload->requests[WORKER].of[CPUS]};

        rules->needs_admission = true;
        rules->minimum_resources = resources_of_amounts(arena, least);
    }
    return gang_rules_intern(rules);
}

void templates_free(struct templates *templates)
{
    for (size_t i = 0; i < MOST_WORKLOADS; i++) {
        identity_release(templates->identities[i]);
        gang_rules_release(templates->rules[i]);
    }
    VECTOR_EACH (known, &templates->shapes)
        shape_release(known->shape);
    vector_free(&templates->shapes);
}

/* Pods */

static void join_gang(struct history *history, const struct pod_state *state, struct pod *pod)
{
    const struct workload *workload = &history->workloads[state->workload];
    const struct gang_rules **rules = &history->templates.rules[state->workload];
    struct arena *arena = &pod->object.arena;
    struct membership *membership = arena_new(arena, struct membership);

    pod->membership = membership;
    membership->gang.family =
        arena_atom(arena, workload->kind == GROUP_GANG ? GROUP_FAMILY : POD_FAMILY);
    membership->gang.name = pod->owner.name;
    membership->role = arena_atom(arena, role_names[role_of_slot(state->slot)]);
    membership->mark = state->mark;
    if (workload->kind == DECLARED_GANG) {
        pod->application = pod->owner.name;
        membership->optional = workload->leader_drives && state->slot > 0;
    }
    if (workload->kind == GROUP_GANG || membership->optional)
        return;
    if (!*rules)
        *rules = make_rules(history, state->workload, workload->minimum);
    membership->rules = gang_rules_retain(*rules);
}

static void follow_template(const struct workload *workload, struct pod *pod)
{
    struct arena *arena = &pod->object.arena;
    struct submitter *submitter = arena_new(arena, struct submitter);

    submitter->user = submitter->key = numbered(arena, "u", workload->user);
    pod->submitter = submitter;
    pod->scheduler_name = arena_atom(arena, workload->kind == FOREIGN_PODS ? "other" : SCHEDULER);
    pod->queue = arena_atom(arena, queue_paths[workload->queue]);
    pod->priority = workload->priority;
    pod->never_preempts = workload->never_preempts;
    pod->consent = workload->consent;
    pod->run_limit = workload->run_limit;
    pod->keep_room_for = workload->keep_room_for;
    pod->replacement_key = workload->keep_room_for ? pod->owner.name : NULL;
}

static struct object *make_pod(struct history *history, const struct record *record)
{
    const struct pod_state *state = &record->pod;
    const struct workload *workload = workload_of(history, record);
    struct pod *pod = pod_create();
    struct arena *arena = &pod->object.arena;

    pod->object.namespace = arena_atom(arena, NAMESPACE);
    pod->object.uid = arena_copy(arena, name_of("p", record->number).text);
    pod->object.name = workload->reuses_names
                           ? arena_format(arena, "w%d-%d", state->workload, state->slot)
                           : pod->object.uid;
    pod->owner.name = pod->owner.uid = numbered(arena, "w", state->workload);
    pod->shape = shape_for(history, state->workload, state->request);
    pod->identity = identity_for(history, state->workload);
    follow_template(workload, pod);
    if (workload_is_gang(workload))
        join_gang(history, state, pod);
    pod->is_driver = workload->leader_drives && state->slot == 0;
    pod->node_name = numbered(arena, "n", state->node);
    pod->nominated_node = numbered(arena, "n", state->nominated);
    pod->phase = state->phase;
    pod->started = state->started;
    pod->terminating = state->deletion_due != 0;
    pod->deletion_due = state->deletion_due;
    pod->gates = state->gated ? "example.com/gate" : NULL;
    return &pod->object;
}

/* Queues and the policy */

static struct queue_settings settings_of(struct arena *arena, const struct queue_facts *facts)
{
    struct queue_settings settings = {
        .maximum = resources_of_amounts(arena, facts->maximum),
        .guaranteed = resources_of_amounts(arena, facts->guaranteed),
        .max_jobs = facts->max_jobs,
        .weight = facts->weight,
        .closed = facts->closed,
        .job_order = facts->fair ? JOBS_FAIR : JOBS_FIRST_COME,
    };
    struct resources of_each_user = resources_of_amounts(arena, facts->user_maximum);

    if (of_each_user.count) {
        struct queue_limit *limit = arena_append(arena, &settings.limits);

        atoms_add(&limit->users, arena, "*");
        limit->maximum = of_each_user;
    }
    return settings;
}

struct policy *policy_of_configuration(const struct configuration *configuration)
{
    struct policy *policy = policy_create_default();
    struct arena *arena = &policy->arena;

    atoms_add(&policy->scheduler_names, arena, SCHEDULER);
    policy->reservation = configuration->reservation;
    policy->gangs = configuration->gangs;
    policy->preemption = configuration->preemption;
    policy->queues.rules.items[0].final = true;
    for (enum queue_number queue = 0; queue < QUEUE_C; queue++)
        *arena_append(arena, &policy->queues.queues) =
            (struct queue_spec){arena_atom(arena, queue_paths[queue]), queue == QUEUE_B,
                                .settings = settings_of(arena, &configuration->queues[queue])};
    return policy;
}

static struct object *make_queue(const struct record *record)
{
    struct queue_object *queue = object_create(OBJECT_QUEUE, sizeof(*queue));

    queue->object.name = "c";
    queue->object.family = arena_atom(&queue->object.arena, GROUP_FAMILY);
    queue->settings = settings_of(&queue->object.arena, &record->queue);
    queue->digest = (uint64_t)record->incarnation;
    return &queue->object;
}

/* Other kinds */

static struct object *make_node(const struct record *record)
{
    struct node *node = node_create();
    struct arena *arena = &node->object.arena;

    node->object.name = numbered(arena, "n", record->number);
    add_label(&node->labels, arena, HOSTNAME_LABEL, node->object.name);
    add_label(&node->labels, arena, RACK_LABEL, numbered(arena, "r", record->node.rack));
    node->allocatable = resources_of_amounts(arena, record->node.allocatable);
    node->unschedulable = record->node.cordoned;
    return &node->object;
}

static struct object *make_group(struct history *history, const struct record *record)
{
    struct gang_object *group = object_create(OBJECT_GANG, sizeof(*group));
    struct arena *arena = &group->object.arena;

    group->object.family = arena_atom(arena, GROUP_FAMILY);
    group->object.namespace = arena_atom(arena, NAMESPACE);
    group->object.name = numbered(arena, "w", record->number);
    arena_append(arena, &group->parts)->rules =
        make_rules(history, record->number, record->group.minimum);
    group->shown_admitted = record->group.admitted;
    group->shown_started = record->group.started;
    return &group->object;
}

static struct object *make_budget(const struct record *record)
{
    struct budget *budget = object_create(OBJECT_BUDGET, sizeof(*budget));
    struct arena *arena = &budget->object.arena;

    budget->object.namespace = arena_atom(arena, NAMESPACE);
    budget->object.name = numbered(arena, "c", record->number);
    budget->selector = select_colour(arena, record->number);
    budget->allowed = record->disruptions_allowed;
    return &budget->object;
}

static struct object *make_object(struct history *history, const struct record *record)
{
    switch (record->kind) {
    case POD_RECORD:
        return make_pod(history, record);
    case NODE_RECORD:
        return make_node(record);
    case GROUP_RECORD:
        return make_group(history, record);
    case QUEUE_RECORD:
        return make_queue(record);
    default:
        return make_budget(record);
    }
}

struct object *object_of_record(struct history *history, const struct record *record)
{
    struct object *object = make_object(history, record);

    if (!object->uid)
        object->uid = arena_copy(&object->arena, name_of("i", record->incarnation).text);
    object->created = record->created;
    return object;
}
