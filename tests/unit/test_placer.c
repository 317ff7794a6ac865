/* The fast placer against the plain one, through seeded random histories of pods and nodes coming,
 * changing and going, so that every cache and its upkeep is in play. */
#include "plugins/scan.h"
#include "support/generate.h"
#include "support/generate_neighbours.h"
#include "support/reference.h"

enum {
    SEEDS = 16,
    SOCIABLE_SEEDS = 24,
    ROUNDS = 120,
    MOST_NODES = 200,
    TEMPLATES = 8,
};

struct history {
    struct sim *sim;
    struct random random;
    uint64_t seed;
    bool sociable; /* pods care about each other, and labels change */
    struct policy *policy;
    struct pod_options templates[TEMPLATES];
    bool has_node[MOST_NODES]; /* node nI has index I, since the lowest free name is always used */
    int node_limit;
    int pods_made;
};

/* The reference goes by priority and age alone, so namespaces must not take turns as queues. */
static void use_one_queue(struct policy *policy)
{
    arena_slice(&policy->arena, &policy->queues.rules, 1);
    policy->queues.rules.items[0] = (struct placement_rule){
        .source = RULE_FIXED, .value = arena_atom(&policy->arena, "all"), .create = true};
}

static struct policy *create_least_allocated(void)
{
    struct policy *policy = policy_create_default();

    profile_set_kubernetes_defaults(&policy->profiles.items[0], &policy->arena);
    use_one_queue(policy);
    policy->reservation.enabled = false; /* the reference holds no room */
    return policy;
}

static struct policy *create_most_allocated(void)
{
    struct policy *policy = create_least_allocated();

    VECTOR_EACH (score, &policy->profiles.items[0].scores) {
        if (strcmp(score->plugin, "NodeResourcesFit") != 0)
            continue;
        score->strategy = MOST_ALLOCATED;
        score->weight = 5;
        arena_slice(&policy->arena, &score->resources, 3);
        score->resources.items[0] = (struct resource_weight){.name = RESOURCE_CPU, .weight = 3};
        score->resources.items[1] = (struct resource_weight){.name = RESOURCE_MEMORY, .weight = 1};
        score->resources.items[2] = (struct resource_weight){
            .name = arena_atom(&policy->arena, "nvidia.com/gpu"), .weight = 7};
    }
    return policy;
}

static const char *node_name(struct history *history, int index)
{
    return sim_format(history->sim, "n%d", index);
}

static void put_node(struct history *history, int index)
{
    sim_add_node(history->sim, node_name(history, index),
                 generate_node(history->sim, &history->random, history->seed % 5 == 0));
    history->has_node[index] = true;
}

static void change_a_node(struct history *history)
{
    int index = between(&history->random, 0, history->node_limit - 1);

    if (history->has_node[index] && chance(&history->random, 40)) {
        sim_delete(history->sim, "Node", node_name(history, index));
        history->has_node[index] = false;
        return;
    }
    if (!history->has_node[index]) {
        for (index = 0; history->has_node[index]; index++)
            continue;
    }
    put_node(history, index);
}

static const char *pod_name(struct history *history, int number)
{
    bool far = history->sociable && number % 4 == 0;

    return sim_format(history->sim, "%sp%d", far ? FAR_NAMESPACE "/" : "", number);
}

/* NULL if the one that is drawn has gone. */
static const char *draw_pod(struct history *history)
{
    const char *name = pod_name(history, between(&history->random, 0, history->pods_made));

    return store_find(&history->sim->store, "Pod", name) ? name : NULL;
}

static void add_pods(struct history *history)
{
    struct pod_options options = history->templates[between(&history->random, 0, TEMPLATES - 1)];

    if (chance(&history->random, 20))
        options = generate_pod(history->sim, &history->random, history->sociable);
    for (int copies = between(&history->random, 1, 6); copies > 0; copies--)
        sim_add_pod(history->sim, pod_name(history, history->pods_made++), options);
}

static void delete_pods(struct history *history)
{
    for (int count = between(&history->random, 1, 12); count > 0; count--) {
        const char *name = draw_pod(history);

        if (name)
            sim_delete(history->sim, "Pod", name);
    }
}

/* One change that frees no room, so that only the counts and the waking of hindered pods can make
 * it felt. */
static void change_a_neighbour(struct history *history)
{
    struct sim *sim = history->sim;
    struct random *random = &history->random;
    const char *pod = draw_pod(history);
    int node = between(random, 0, history->node_limit - 1);

    if (pod && chance(random, 50))
        sim_patch(sim, "Pod", pod, "metadata: {labels: {%s}}", generate_pod_labels(sim, random));
    else if (pod && chance(random, 60))
        sim_patch(sim, "Pod", pod, "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}");
    else if (history->has_node[node] && chance(random, 30))
        generate_node_relabelling(sim, random, node_name(history, node));
    else if (chance(random, 50))
        generate_namespace_change(sim, random);
    else
        generate_pod_set_change(sim, random);
}

static struct snapshot take_snapshot(struct history *history)
{
    struct snapshot snapshot = {.profile = &history->policy->profiles.items[0]};
    const struct node *by_index[MOST_NODES] = {0};

    LIST_EACH (record, &history->sim->store.records, struct record, link) {
        const struct pod *pod = (const struct pod *)record->object;

        if (record->object->kind == OBJECT_NODE)
            by_index[strtol(record->name + 1, NULL, 10)] = (const struct node *)record->object;
        else if (record->object->kind == OBJECT_POD && pod->node_name)
            vector_push(&snapshot.bound, pod);
        else if (record->object->kind != OBJECT_POD)
            vector_push(&snapshot.others, record->object);
    }
    for (int index = 0; index < MOST_NODES; index++) {
        if (by_index[index])
            vector_push(&snapshot.nodes, by_index[index]);
    }
    return snapshot;
}

/* The waiting pod that should go next: the highest priority, then the oldest, that fits. */
static const struct record *expected_next(struct history *history, const struct snapshot *snapshot)
{
    const struct record *next = NULL;
    struct map unplaceable = {0};

    LIST_EACH (record, &history->sim->store.records, struct record, link) {
        const struct pod *pod = (const struct pod *)record->object;

        if (record->object->kind != OBJECT_POD || pod->node_name || pod->terminating ||
            map_get(&unplaceable, pod->shape) == pod->identity ||
            (next && ((const struct pod *)next->object)->priority >= pod->priority))
            continue;
        if (reference_place(snapshot, pod, NULL) >= 0)
            next = record;
        else
            map_put(&unplaceable, pod->shape, (void *)pod->identity);
    }
    map_free(&unplaceable);
    return next;
}

static void compare_explanation(struct history *history, const struct record *pod,
                                const int64_t *totals)
{
    struct arena arena = {0};
    struct explanation explanation;

    assert_true(engine_explain(history->sim->engine, pod->object->uid, &arena, &explanation));
    for (size_t i = 0; i < explanation.nodes.count; i++) {
        const struct node_verdict *verdict = &explanation.nodes.items[i];
        double total = verdict->feasible ? verdict->total : -1;

        if (total != (double)totals[i])
            fail_msg("seed %d: %s scores %g on %s, want %d", (int)history->seed, pod->name, total,
                     verdict->name, (int)totals[i]);
    }
    arena_free(&arena);
}

/* False once nothing more can be placed. */
static bool compare_next_bind(struct history *history)
{
    struct snapshot snapshot = take_snapshot(history);
    const struct record *pod = expected_next(history, &snapshot);
    const char *want = NULL;
    int64_t totals[MOST_NODES];

    if (pod) {
        int best = reference_place(&snapshot, (const struct pod *)pod->object, totals);

        want = snapshot.nodes.items[best]->object.name;
        if (chance(&history->random, 10))
            compare_explanation(history, pod, totals);
    }
    vector_free(&snapshot.nodes);
    vector_free(&snapshot.bound);
    vector_free(&snapshot.others);

    size_t binds = sim_step_within(history->sim, (struct step_limits){1, SIZE_MAX, SIZE_MAX});

    if (!pod && binds)
        fail_msg("seed %d: a pod was placed where none fits", (int)history->seed);
    if (pod && strcmp(sim_node_of(history->sim, pod->name), want) != 0)
        fail_msg("seed %d: %s went to \"%s\", want %s", (int)history->seed, pod->name,
                 sim_node_of(history->sim, pod->name), want);
    return pod != NULL;
}

static void compare_binds(struct history *history)
{
    while (compare_next_bind(history))
        continue;
}

static size_t run_history(struct sim *sim, uint64_t seed, bool sociable)
{
    sim->create_policy = seed % 3 ? create_least_allocated : create_most_allocated;
    sim_reset(sim);

    struct history history = {sim, {seed}, seed, sociable, .policy = sim->create_policy()};

    bool large = sociable ? seed % 12 == 0 : seed % 4 >= 2;

    history.node_limit = large ? between(&history.random, 65, sociable ? 80 : MOST_NODES)
                               : between(&history.random, 3, 30);
    for (int index = 0; index < history.node_limit; index++)
        put_node(&history, index);
    for (size_t i = 0; i < TEMPLATES; i++)
        history.templates[i] = generate_pod(sim, &history.random, sociable);
    for (int round = 0; round < (sociable ? ROUNDS / 2 : ROUNDS); round++) {
        if (chance(&history.random, 8))
            change_a_node(&history);
        if (chance(&history.random, 40))
            delete_pods(&history);
        if (chance(&history.random, 60))
            add_pods(&history);
        compare_binds(&history);
        if (sociable) {
            change_a_neighbour(&history);
            compare_binds(&history);
        }
    }
    policy_free(history.policy);
    return sim->binds;
}

static void run_histories(struct sim *sim, bool vectors, uint64_t first_seed)
{
    size_t binds = 0;

    scan_allow_vectors(vectors);
    for (uint64_t seed = first_seed; seed < first_seed + SEEDS; seed++)
        binds += run_history(sim, seed, false);
    assert_true(binds > (size_t)SEEDS * 50);
}

static void test_vector_path_equals_the_reference(void **state)
{
    run_histories(*state, true, 0);
}

static void test_portable_path_equals_the_reference(void **state)
{
    run_histories(*state, false, 1000);
}

static void test_affinity_and_spread_equal_the_reference(void **state)
{
    size_t binds = 0;

    for (uint64_t seed = 2000; seed < 2000 + SOCIABLE_SEEDS; seed++) {
        scan_allow_vectors(seed % 2 == 0);
        binds += run_history(*state, seed, true);
    }
    assert_true(binds > (size_t)SOCIABLE_SEEDS * 25);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_vector_path_equals_the_reference),
        SIM_TEST(test_portable_path_equals_the_reference),
        SIM_TEST(test_affinity_and_spread_equal_the_reference),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
