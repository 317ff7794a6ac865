/* Seeded histories of pods and nodes in several pools, with each bind checked against the pods that
 * it passed over. One queue has a cap, since several may have to give way in a circle. */
#include "support/generate.h"

enum {
    SEEDS = 60,
    QUEUES = 3,
    CAPPED = 0,
    POOLS = 3,
    NODES = 6,
    NODE_CPUS = 8,
    PODS = 90,
    NONE = -1
};

struct model_pod {
    int queue, pool, cpus, priority;
    int node; /* NONE while it waits */
    bool exists;
};

struct model {
    struct sim *sim;
    struct random random;
    int seed;
    int maximum;
    int pool_of_node[NODES];     /* NONE where there is no node */
    struct model_pod pods[PODS]; /* oldest first */
    int count;
    size_t contests_for_quota;
};

struct sums {
    int node[NODES];
    int pool[POOLS][QUEUES];
    int capped;
};

static struct sums add_up(const struct model *model)
{
    struct sums sums = {0};

    for (const struct model_pod *pod = model->pods; pod < model->pods + model->count; pod++) {
        if (!pod->exists || pod->node == NONE)
            continue;
        sums.node[pod->node] += pod->cpus;
        if (model->pool_of_node[pod->node] != NONE)
            sums.pool[model->pool_of_node[pod->node]][pod->queue] += pod->cpus;
        if (pod->queue == CAPPED)
            sums.capped += pod->cpus;
    }
    return sums;
}

static bool could_go(const struct model *model, const struct sums *sums,
                     const struct model_pod *pod)
{
    if (!pod->exists || pod->node != NONE ||
        (pod->queue == CAPPED && sums->capped + pod->cpus > model->maximum))
        return false;
    for (int node = 0; node < NODES; node++) {
        if (model->pool_of_node[node] == pod->pool && sums->node[node] + pod->cpus <= NODE_CPUS)
            return true;
    }
    return false;
}

static bool contend(const struct model_pod *a, const struct model_pod *b)
{
    return a->pool == b->pool || (a->queue == CAPPED && b->queue == CAPPED);
}

/* For two that contend. */
static bool is_ahead(const struct sums *sums, const struct model_pod *a, const struct model_pod *b)
{
    if (a->priority != b->priority)
        return a->priority > b->priority;
    if (a->queue != b->queue)
        return sums->pool[a->pool][a->queue] < sums->pool[b->pool][b->queue];
    return a < b;
}

static const char *pod_name(const struct model *model, const struct model_pod *pod)
{
    return sim_format(model->sim, "p%d", (int)(pod - model->pods));
}

/* NULL if the engine has placed none that the model doesn't know of. */
static struct model_pod *find_newly_placed(struct model *model)
{
    for (struct model_pod *pod = model->pods; pod < model->pods + model->count; pod++) {
        if (pod->exists && pod->node == NONE && *sim_node_of(model->sim, pod_name(model, pod)))
            return pod;
    }
    return NULL;
}

/* False once nothing more can be placed. */
static bool check_next_bind(struct model *model)
{
    struct sums sums = add_up(model);

    sim_step_within(model->sim, (struct step_limits){1, SIZE_MAX, SIZE_MAX});

    struct model_pod *placed = find_newly_placed(model);

    for (const struct model_pod *pod = model->pods; pod < model->pods + model->count; pod++) {
        if (!could_go(model, &sums, pod))
            continue;
        if (!placed) {
            fail_msg("seed %d: %s waits with room and quota", model->seed, pod_name(model, pod));
        } else if (contend(pod, placed)) {
            model->contests_for_quota += pod->pool != placed->pool;
            if (is_ahead(&sums, pod, placed))
                fail_msg("seed %d: %s overtook %s", model->seed, pod_name(model, placed),
                         pod_name(model, pod));
        }
    }
    if (placed)
        placed->node = sim_node_of(model->sim, pod_name(model, placed))[1] - '0';
    return placed != NULL;
}

static void add_pod(struct model *model)
{
    struct sim *sim = model->sim;
    struct random *random = &model->random;
    struct model_pod *pod = &model->pods[model->count++];

    *pod = (struct model_pod){.node = NONE, .exists = true};
    pod->queue = chance(random, 30) ? CAPPED : between(random, 0, QUEUES - 1);
    pod->pool = between(random, 0, POOLS - 1);
    pod->cpus = between(random, 1, 3);
    pod->priority = chance(random, 15);
    sim_pod(sim, pod_name(model, pod), sim_format(sim, "cpu: %d", pod->cpus),
            .labels = sim_format(sim, "berth.dev/queue: org.q%d", pod->queue),
            .spec =
                sim_format(sim, "priority: %d, preemptionPolicy: Never, nodeSelector: {pool: k%d}",
                           pod->priority, pod->pool));
}

static void delete_pod(struct model *model)
{
    struct model_pod *pod = &model->pods[between(&model->random, 0, model->count - 1)];

    if (pod->exists)
        sim_delete(model->sim, "Pod", pod_name(model, pod));
    pod->exists = false;
}

/* It comes, goes or changes pools. */
static void change_node(struct model *model)
{
    struct sim *sim = model->sim;
    int node = between(&model->random, 0, NODES - 1);
    int pool = between(&model->random, NONE, POOLS - 1);
    const char *name = sim_format(sim, "n%d", node);

    if (pool != NONE)
        sim_node(sim, name, sim_format(sim, "cpu: %d", NODE_CPUS),
                 .labels = sim_format(sim, "pool: k%d", pool));
    else if (model->pool_of_node[node] != NONE)
        sim_delete(sim, "Node", name);
    model->pool_of_node[node] = pool;
}

static void change_things(struct model *model)
{
    struct random *random = &model->random;

    for (int count = between(random, 1, 8); count > 0 && model->count < PODS; count--)
        add_pod(model);
    for (int count = between(random, 0, 10); count > 0; count--)
        delete_pod(model);
    for (int count = between(random, 0, 2); count > 0; count--)
        change_node(model);
    if (chance(random, 30))
        model->sim->now += between(random, 0, 3000);
    if (chance(random, 5))
        sim_reload(model->sim, model->sim->config);
}

static void test_no_pod_overtakes_one_with_which_it_contends(void **state)
{
    static const char config[] =
        POLICY "reservation: {enabled: false}\n"
               "queues: [{name: org, children: [{name: q0, maximum: {cpu: %d}}, {name: q1}, "
               "{name: q2}]}]";
    struct sim *sim = *state;
    size_t contests_for_quota = 0;

    for (int seed = 0; seed < SEEDS; seed++) {
        struct model model = {sim, {(uint64_t)seed}, .seed = seed};

        model.maximum = between(&model.random, 4, 24);
        for (int node = 0; node < NODES; node++)
            model.pool_of_node[node] = NONE;
        sim_reset(sim);
        sim_configure(sim, sim_format(sim, config, model.maximum));
        while (model.count < PODS) {
            /* Changes also come while lanes are still awake. */
            int binds = chance(&model.random, 30) ? between(&model.random, 0, 2) : PODS;

            change_things(&model);
            while (binds > 0 && check_next_bind(&model))
                binds--;
        }
        contests_for_quota += model.contests_for_quota;
    }
    assert_true(contests_for_quota > (size_t)SEEDS * 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_no_pod_overtakes_one_with_which_it_contends),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
