/* Seeded random gangs on small clusters: each starts whole or not at all, and it starts whenever
 * brute force, asking the plain placer about every order and assignment, finds a way. */
#include "support/gangs.h"
#include "support/generate.h"
#include "support/reference.h"

enum {
    SEEDS = 1200,
    MOST_NODES = 5,
    MOST_MEMBERS = 6
};

struct puzzle {
    struct snapshot snapshot;
    struct pod members[MOST_MEMBERS]; /* shallow copies, to be given nodes */
    int node_of[MOST_MEMBERS];
    int count;
    int minimum;
    bool one_rack;
    uint8_t seen[46656]; /* (MOST_NODES + 1) to the power of MOST_MEMBERS */
};

static bool in_one_rack(const struct puzzle *puzzle, int node)
{
    atom key = atom_find("rack");
    atom rack = labels_get(&puzzle->snapshot.nodes.items[node]->labels, key);

    for (int i = 0; i < puzzle->count; i++) {
        if (puzzle->node_of[i] >= 0 &&
            labels_get(&puzzle->snapshot.nodes.items[puzzle->node_of[i]]->labels, key) != rack)
            return false;
    }
    return true;
}

static bool first_visit(struct puzzle *puzzle)
{
    size_t state = 0;

    for (int i = 0; i < puzzle->count; i++)
        state = state * (MOST_NODES + 1) + (size_t)(puzzle->node_of[i] + 1);
    if (puzzle->seen[state])
        return false;
    puzzle->seen[state] = true;
    return true;
}

static bool solve(struct puzzle *puzzle, int placed)
{
    bool solved = placed == puzzle->minimum;

    if (solved || !first_visit(puzzle))
        return solved;
    for (int i = 0; i < puzzle->count && !solved; i++) {
        int64_t totals[MOST_NODES];

        if (puzzle->node_of[i] >= 0)
            continue;
        reference_place(&puzzle->snapshot, &puzzle->members[i], totals);
        for (int node = 0; node < (int)puzzle->snapshot.nodes.count && !solved; node++) {
            if (totals[node] < 0 || (puzzle->one_rack && !in_one_rack(puzzle, node)))
                continue;
            puzzle->node_of[i] = node;
            puzzle->members[i].node_name = puzzle->snapshot.nodes.items[node]->object.name;
            vector_push(&puzzle->snapshot.bound, &puzzle->members[i]);
            solved = solve(puzzle, placed + 1);
            puzzle->snapshot.bound.count--;
            puzzle->node_of[i] = -1;
        }
    }
    return solved;
}

static const char *random_rule(struct sim *sim, struct random *random)
{
    const char *key = chance(random, 50) ? "rack" : "kubernetes.io/hostname";
    const char *selector =
        sim_format(sim, "topologyKey: %s, labelSelector: {matchLabels: {part: p%d}}", key,
                   between(random, 0, 1));

    if (chance(random, 55))
        return "";
    if (chance(random, 20))
        return sim_format(sim, "nodeSelector: {rack: r%d}", between(random, 0, 1));
    if (chance(random, 30))
        return sim_format(
            sim, "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, %s}]",
            selector);
    return sim_format(sim,
                      "affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [{%s}]}}",
                      chance(random, 50) ? "podAffinity" : "podAntiAffinity", selector);
}

static void set_up(struct sim *sim, struct random *random, struct puzzle *puzzle)
{
    struct pod_options options = {0};

    for (int i = between(random, 1, MOST_NODES); i > 0; i--)
        sim_node(
            sim, sim_format(sim, "n%d", i),
            sim_format(sim, "cpu: %d, memory: %dGi", between(random, 3, 9), between(random, 3, 9)),
            .labels = sim_format(sim, "rack: r%d", between(random, 0, 1)));
    puzzle->count = between(random, 2, MOST_MEMBERS);
    puzzle->minimum = chance(random, 70) ? puzzle->count : between(random, 1, puzzle->count);
    puzzle->one_rack = chance(random, 20);
    options.annotations = puzzle->one_rack ? "berth.dev/required-topology: rack" : "";
    for (int i = 0; i < puzzle->count; i++) {
        if (!i || chance(random, 60)) {
            options.requests = sim_format(sim, "cpu: %d, memory: %dGi", between(random, 1, 5),
                                          between(random, 1, 5));
            options.labels = sim_format(sim, "part: p%d", between(random, 0, 1));
            options.spec = random_rule(sim, random);
        }
        sim_add_member(sim, "g", i, puzzle->minimum, options);
        puzzle->members[i] = *sim_get_pod(sim, sim_format(sim, "g-%d", i));
        puzzle->node_of[i] = -1;
    }
    LIST_EACH (record, &sim->store.records, struct record, link) {
        if (record->object->kind == OBJECT_NODE)
            vector_push(&puzzle->snapshot.nodes, (const struct node *)record->object);
    }
}

static void test_gang_starts_exactly_when_brute_force_can_start_it(void **state)
{
    struct sim *sim = *state;
    struct policy *policy = policy_create_default();
    struct puzzle *puzzle = xmalloc(sizeof(*puzzle));
    size_t solvable = 0;

    policy->profiles.items[0].scores.count = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        memset(puzzle, 0, sizeof(*puzzle));
        puzzle->snapshot.profile = &policy->profiles.items[0];
        sim_reset(sim);
        set_up(sim, &(struct random){seed}, puzzle);

        bool possible = solve(puzzle, 0);
        /* A limit of one bind must not split a gang either. */
        size_t binds = sim_step_within(sim, (struct step_limits){1, SIZE_MAX, SIZE_MAX});

        if (possible ? binds < (size_t)puzzle->minimum : binds != 0)
            fail_msg("seed %d: %zu binds for a minimum of %d, which is %s", (int)seed, binds,
                     puzzle->minimum, possible ? "possible" : "impossible");
        if (!possible && strstr(sim_message(sim, "g-0"), "gave up"))
            fail_msg("seed %d: the search gave up", (int)seed);
        solvable += possible;
        vector_free(&puzzle->snapshot.nodes);
        vector_free(&puzzle->snapshot.bound);
    }
    assert_in_range(solvable, SEEDS / 4, SEEDS * 3 / 4);
    free(puzzle);
    policy_free(policy);
}

static void assert_whole_or_absent(struct sim *sim, const int *sizes, int gangs, uint64_t seed)
{
    for (int gang = 0; gang < gangs; gang++) {
        size_t placed = sim_count_placed(sim, sim_format(sim, "g%d-", gang));

        if (placed && placed != (size_t)sizes[gang])
            fail_msg("seed %d: %zu of g%d's %d members", (int)seed, placed, gang, sizes[gang]);
    }
}

static void test_no_step_commits_part_of_a_gang(void **state)
{
    enum {
        HISTORIES = 40,
        GANGS = 12,
        ROUNDS = 150
    };
    struct sim *sim = *state;
    size_t binds = 0;

    for (uint64_t seed = 0; seed < HISTORIES; seed++) {
        struct random random = {seed};
        int sizes[GANGS];
        int made[GANGS] = {0};

        sim_reset(sim);
        sim_nodes(sim, "n", between(&random, 2, 12), "cpu: 8");
        for (int gang = 0; gang < GANGS; gang++)
            sizes[gang] = between(&random, 1, 7);
        for (int round = 0; round < ROUNDS; round++) {
            int gang = between(&random, 0, GANGS - 1);
            const char *name = sim_format(sim, "g%d", gang);

            if (made[gang] < sizes[gang])
                sim_member(sim, name, made[gang]++, sizes[gang],
                           sim_format(sim, "cpu: %d", between(&random, 1, 6)));
            else if (chance(&random, 50))
                while (made[gang])
                    sim_delete(sim, "Pod", sim_format(sim, "%s-%d", name, --made[gang]));
            sim->now += SECONDS(between(&random, 0, 3));
            sim_step_within(sim, (struct step_limits){(size_t)between(&random, 0, 3), 2, 2});
            assert_whole_or_absent(sim, sizes, GANGS, seed);
        }
        binds += sim->binds;
    }
    assert_true(binds > (size_t)HISTORIES * 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_gang_starts_exactly_when_brute_force_can_start_it),
        SIM_TEST(test_no_step_commits_part_of_a_gang),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
