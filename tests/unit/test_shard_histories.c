/* Three instances through random histories, in which any stream may lag and any instance die. */
#include "support/fleet.h"
#include "support/gangs.h"

#include "base/random.h"

enum {
    HISTORIES = 60,
    ACTIONS = 2500,
    INSTANCES = 3,
    NODE_CPUS = 4,
    QUOTA = 5,
    GANG_SIZE = 3,
    MOST_UNITS = 24,
};

static const char *const names[INSTANCES] = {"a", "b", "c"};

struct history {
    struct fleet *fleet;
    uint64_t seed;
    struct random random;
    int units;
    bool has_deaths;
};

/* Unit N is the pod "pN", or the gang "gN"; the pods of every third one are in the capped queue. */
static const char *pod_of(const struct history *history, int unit, int member)
{
    struct sim *cluster = history->fleet->cluster;

    return unit % 2 ? sim_format(cluster, "g%d-%d", unit, member)
                    : sim_format(cluster, "p%d", unit);
}

static int size_of(int unit)
{
    return unit % 2 ? GANG_SIZE : 1;
}

static void submit(struct history *history)
{
    struct sim *cluster = history->fleet->cluster;
    int unit = history->units++;
    const char *queue = unit % 3 ? "berth.dev/queue: free" : "berth.dev/queue: capped";

    if (unit % 2)
        sim_gang(cluster, sim_format(cluster, "g%d", unit), GANG_SIZE, "cpu: 1", queue);
    else
        sim_pod(cluster, pod_of(history, unit, 0), "cpu: 1", queue);
}

static bool exists(const struct history *history, int unit)
{
    return store_find(&history->fleet->cluster->store, "Pod", pod_of(history, unit, 0)) != NULL;
}

static const char *node_of(const struct history *history, int unit, int member)
{
    return sim_node_of(history->fleet->cluster, pod_of(history, unit, member));
}

/* True if it was running whole, and has now gone. */
static bool finish(struct history *history, int unit)
{
    for (int member = 0; member < size_of(unit); member++) {
        if (!exists(history, unit) || !*node_of(history, unit, member))
            return false;
    }
    for (int member = 0; member < size_of(unit); member++)
        fleet_delete_pod(history->fleet, pod_of(history, unit, member));
    return true;
}

static void check(const struct history *history)
{
    int on_node[INSTANCES] = {0};
    int capped = 0;

    for (int unit = 0; unit < history->units; unit++) {
        const char *first = "";

        for (int member = 0; member < size_of(unit) && exists(history, unit); member++) {
            const char *node = node_of(history, unit, member);

            if (!*node)
                continue;
            if (++on_node[*node - 'a'] > NODE_CPUS)
                fail_msg("seed %d: node %s is overbooked", (int)history->seed, node);
            if (unit % 3 == 0 && ++capped > QUOTA)
                fail_msg("seed %d: the quota is overspent", (int)history->seed);
            if (*first && *first != *node && !history->has_deaths)
                fail_msg("seed %d: gang %d is split", (int)history->seed, unit);
            first = node;
        }
    }
}

/* As a driver does, a new term begins with all that the last one wrote. */
static void die_or_come_back(struct history *history, int index)
{
    struct instance_sim *instance = &history->fleet->instances[index];

    if (instance->sim && history->has_deaths)
        fleet_kill(instance);
    else if (!instance->sim && instance->term)
        fleet_expire(history->fleet, instance);
    else if (!instance->sim)
        fleet_start(history->fleet, names[index], NULL);
}

static void act(struct history *history)
{
    struct fleet *fleet = history->fleet;
    int index = (int)random_between(&history->random, 0, INSTANCES - 1);
    struct instance_sim *instance = &fleet->instances[index];
    int64_t choice = random_between(&history->random, 0, 199);
    /* In each history, one instance hears of pods much later than of Leases. */
    int64_t listening = (uint64_t)index == history->seed % INSTANCES ? 32 : 70;

    if (choice < 2 && history->units < MOST_UNITS)
        submit(history);
    else if (choice < 8)
        finish(history, (int)random_between(&history->random, 0, MOST_UNITS - 1));
    else if (choice < 10)
        die_or_come_back(history, index);
    else if (choice < 25)
        fleet->cluster->now += random_between(&history->random, 1, 600);
    else if (choice < listening)
        fleet_pass_change(fleet, instance);
    else if (choice < 110)
        fleet_pass_lineup(fleet, instance);
    else if (choice < 160)
        fleet_step(fleet, instance);
    else if (fleet_write(fleet, instance))
        check(history);
}

static void run_all_to_the_end(struct history *history)
{
    for (int index = 0; index < INSTANCES; index++) {
        if (!history->fleet->instances[index].sim)
            fleet_start(history->fleet, names[index], NULL);
    }
    for (bool any = true; any;) {
        fleet_advance(history->fleet, SECONDS(600));
        check(history);
        any = false;
        for (int unit = 0; unit < history->units; unit++)
            any |= finish(history, unit);
    }
    for (int unit = 0; unit < history->units; unit++) {
        if (exists(history, unit))
            fail_msg("seed %d: unit %d never ran: %s", (int)history->seed, unit,
                     fleet_message(history->fleet, pod_of(history, unit, GANG_SIZE - 1)));
    }
}

static void test_nothing_is_overspent_and_everything_runs(void **state)
{
    const char *asked = getenv("BERTH_HISTORIES");
    int64_t count = HISTORIES;

    if (asked)
        assert_true(parse_whole_number(asked, &count));
    for (uint64_t seed = 0; seed < (uint64_t)count; seed++) {
        fleet_teardown(state);
        fleet_setup(state);

        struct history history = {*state, seed, {seed}, .has_deaths = seed % 2};
        struct sim *cluster = history.fleet->cluster;

        history.fleet->config = sim_format(
            cluster, POLICY "queues: [{name: capped, maximum: {cpu: %d}}, {name: free}]", QUOTA);
        for (int index = 0; index < INSTANCES; index++)
            sim_node(cluster, names[index], sim_format(cluster, "cpu: %d", NODE_CPUS),
                     sim_format(cluster, "zone: %s", names[index]));
        for (int action = 0; action < ACTIONS; action++)
            act(&history);
        run_all_to_the_end(&history);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FLEET_TEST(test_nothing_is_overspent_and_everything_runs),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
