/* Seeded random trees and workloads, checked against sums that the test makes from the pods. */
#include "base/text.h"
#include "support/gangs.h"
#include "support/generate.h"

enum {
    LEAVES = 4,
    USERS = 3,
    NODES = 4,
    NODE_CPUS = 12,
    MOST_PODS = 400
};

/* Leaves 0 and 1 are under parent 0, and the rest under parent 1. Caps are in CPUs. */
struct tree {
    int parent_maximum[2];
    int maximum[LEAVES];
    int user_maximum[LEAVES];
    int weight[LEAVES];
};

struct workload {
    struct {
        int leaf, user, cpus;
        bool exists;
    } pods[MOST_PODS];
    int count;
};

struct sums {
    int parent[2];
    int leaf[LEAVES];
    int user[LEAVES][USERS];
    int node[NODES];
};

static const char *spell_tree(struct sim *sim, const struct tree *tree)
{
    struct text yaml = {0};

    text_append(&yaml, POLICY "reservation: {enabled: false}\nqueues:\n");
    for (int leaf = 0; leaf < LEAVES; leaf++) {
        if (leaf % 2 == 0)
            text_format(&yaml, "- name: p%d\n  maximum: {cpu: %d}\n  children:\n", leaf / 2,
                        tree->parent_maximum[leaf / 2]);
        text_format(&yaml,
                    "  - {name: q%d, weight: %d, order: %s, maximum: {cpu: %d}, "
                    "limits: [{users: ['*'], maximum: {cpu: %d}}]}\n",
                    leaf, tree->weight[leaf], leaf % 2 ? "fair" : "fifo", tree->maximum[leaf],
                    tree->user_maximum[leaf]);
    }

    const char *config = arena_copy(&sim->arena, yaml.bytes);

    text_free(&yaml);
    return config;
}

static void add_pod(struct sim *sim, struct workload *work, int leaf, int user, int cpus)
{
    int index = work->count++;

    work->pods[index].leaf = leaf;
    work->pods[index].user = user;
    work->pods[index].cpus = cpus;
    work->pods[index].exists = true;
    sim_pod(sim, sim_format(sim, "p%d", index), sim_format(sim, "cpu: %d", cpus),
            .labels = sim_format(sim, "berth.dev/queue: root.p%d.q%d", leaf / 2, leaf),
            .annotations =
                sim_format(sim, "yunikorn.apache.org/user.info: '{\"user\": \"u%d\"}'", user));
}

static const char *node_of(struct sim *sim, const struct workload *work, int index)
{
    return work->pods[index].exists ? sim_node_of(sim, sim_format(sim, "p%d", index)) : "";
}

static void delete_pod(struct sim *sim, struct workload *work, int index)
{
    if (work->pods[index].exists)
        sim_delete(sim, "Pod", sim_format(sim, "p%d", index));
    work->pods[index].exists = false;
}

static struct sums add_up(struct sim *sim, const struct workload *work)
{
    struct sums sums = {0};

    for (int i = 0; i < work->count; i++) {
        const char *node = node_of(sim, work, i);
        int leaf = work->pods[i].leaf;
        int cpus = work->pods[i].cpus;

        if (!*node)
            continue;
        sums.parent[leaf / 2] += cpus;
        sums.leaf[leaf] += cpus;
        sums.user[leaf][work->pods[i].user] += cpus;
        sums.node[node[1] - '0'] += cpus;
    }
    return sums;
}

static bool within_caps(const struct tree *tree, const struct sums *sums, int leaf, int user,
                        int more)
{
    return sums->parent[leaf / 2] + more <= tree->parent_maximum[leaf / 2] &&
           sums->leaf[leaf] + more <= tree->maximum[leaf] &&
           sums->user[leaf][user] + more <= tree->user_maximum[leaf];
}

static void check(struct sim *sim, const struct tree *tree, const struct workload *work, int seed)
{
    struct sums sums = add_up(sim, work);
    int most_room = 0;

    for (int node = 0; node < NODES; node++)
        most_room = MAX(most_room, NODE_CPUS - sums.node[node]);
    for (int i = 0; i < work->count; i++) {
        int leaf = work->pods[i].leaf;
        int user = work->pods[i].user;
        int cpus = work->pods[i].cpus;

        if (!within_caps(tree, &sums, leaf, user, 0))
            fail_msg("seed %d: queue q%d is past a cap", seed, leaf);
        if (work->pods[i].exists && !*node_of(sim, work, i) && cpus <= most_room &&
            within_caps(tree, &sums, leaf, user, cpus))
            fail_msg("seed %d: p%d waits with room and quota", seed, i);
    }
}

static void test_caps_hold_and_nothing_waits_needlessly(void **state)
{
    struct sim *sim = *state;
    size_t binds = 0;

    for (int seed = 0; seed < 60; seed++) {
        struct random random = {(uint64_t)seed};
        struct workload work = {0};
        struct tree tree = {.parent_maximum = {between(&random, 15, 40), between(&random, 15, 40)}};

        for (int leaf = 0; leaf < LEAVES; leaf++) {
            tree.maximum[leaf] = between(&random, 4, tree.parent_maximum[leaf / 2]);
            tree.user_maximum[leaf] = between(&random, 3, tree.maximum[leaf]);
            tree.weight[leaf] = between(&random, 1, 4);
        }
        sim_reset(sim);
        sim_configure(sim, spell_tree(sim, &tree));
        sim_nodes(sim, "n", NODES, sim_format(sim, "cpu: %d", NODE_CPUS));
        while (work.count < 120) {
            if (chance(&random, 60))
                add_pod(sim, &work, between(&random, 0, LEAVES - 1), between(&random, 0, USERS - 1),
                        between(&random, 1, 5));
            else if (work.count)
                delete_pod(sim, &work, between(&random, 0, work.count - 1));
            if (chance(&random, 2))
                sim_restart(sim);
            if (chance(&random, 2))
                sim_reload(sim, sim->config);
            if (chance(&random, 50)) {
                sim_advance(sim, between(&random, 0, 1500));
                check(sim, &tree, &work, seed);
            }
        }
        binds += sim->binds;
    }
    assert_true(binds > 2000);
}

/* One queue starts with the whole cluster. As its pods end, with every queue backlogged, the
 * parents come to have half each, and their leaves split that by weight. */
static void test_shares_converge(void **state)
{
    enum {
        TOTAL = NODES * NODE_CPUS
    };
    struct sim *sim = *state;

    for (int seed = 0; seed < 10; seed++) {
        struct random random = {(uint64_t)seed};
        struct workload work = {0};
        struct tree tree = {.parent_maximum = {TOTAL, TOTAL}};

        for (int leaf = 0; leaf < LEAVES; leaf++) {
            tree.maximum[leaf] = tree.user_maximum[leaf] = TOTAL;
            tree.weight[leaf] = between(&random, 1, 5);
        }
        sim_reset(sim);
        sim_configure(sim, spell_tree(sim, &tree));
        sim_nodes(sim, "n", NODES, sim_format(sim, "cpu: %d", NODE_CPUS));
        for (int i = 0; i < TOTAL; i++)
            add_pod(sim, &work, 0, 0, 1);
        sim_step(sim);
        for (int i = 0; i < LEAVES * TOTAL; i++)
            add_pod(sim, &work, i / TOTAL, between(&random, 0, USERS - 1), 1);
        for (int i = 0; i < TOTAL; i++) {
            delete_pod(sim, &work, i);
            sim_step(sim);
        }

        struct sums sums = add_up(sim, &work);

        for (int leaf = 0; leaf < LEAVES; leaf++) {
            double due =
                TOTAL / 2.0 * tree.weight[leaf] / (tree.weight[leaf] + tree.weight[leaf ^ 1]);

            if (sums.leaf[leaf] < due - 1 || sums.leaf[leaf] > due + 1)
                fail_msg("seed %d: q%d has %d, and is due %.1f", seed, leaf, sums.leaf[leaf], due);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_caps_hold_and_nothing_waits_needlessly),
        SIM_TEST(test_shares_converge),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
