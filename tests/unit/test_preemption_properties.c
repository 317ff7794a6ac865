/* Seeded contests in which every victim comes back, judged one decision at a time.
 * SEEDS=N sets how many are played, and FIRST_SEED=N the first. A lone seed prints its story. */
#include <stdio.h>

#include "support/generate_contest.h"

enum {
    USUAL_SEEDS = 150,
    LONGEST_GRACE = 12,
    /* Longer than any delay, minimum run time or back-off. */
    CALM_SECONDS = 100,
    MOST_SECONDS = 1500,
};

struct game {
    struct sim *sim;
    struct random random;
    struct contest contest;
    long seed;
    bool narrates;
    int last_change;
};

static void narrate(const struct game *game, const struct contest_pod *pod, const char *what)
{
    const struct contest_job *job = &game->contest.jobs[pod->job];

    if (game->narrates)
        printf("%4d %s (q%d, priority %d, %d CPUs, %d GPUs, minimum %d%s%s) at %d: %s\n",
               game->contest.now, pod->name, job->queue, job->priority, job->request[0],
               job->request[1], job->minimum, job->in_one_zone ? ", zone" : "",
               job->has_port ? ", port" : "", pod->node, what);
}

static void report(const struct game *game, const struct contest_pod *pod, const char *fault)
{
    if (fault)
        fail_msg("seed %ld, second %d, %s: %s", game->seed, game->contest.now, pod->name, fault);
}

static int node_index(const char *name)
{
    return name && *name ? name[1] - '0' : NOWHERE;
}

/* Following the engine */

static void follow_waiting_pod(struct game *game, struct contest_pod *pod)
{
    int bound_to = node_index(sim_node_of(game->sim, pod->name));
    int nominated = node_index(sim_get_pod(game->sim, pod->name)->nominated_node);

    if (bound_to != NOWHERE) {
        pod->state = CONTEST_RUNNING;
        pod->node = bound_to;
        pod->started = game->last_change = game->contest.now;
        narrate(game, pod, "starts");
    } else if (nominated != pod->node) {
        pod->node = nominated;
        narrate(game, pod, "its nomination changes");
    }
}

static struct contest_pod *find_pod(struct game *game, const char *name)
{
    VECTOR_EACH (pod, &game->contest.pods) {
        if (strcmp(pod->name, name) == 0)
            return pod;
    }
    fail_msg("seed %ld: a pod was evicted for nobody", game->seed);
    abort();
}

static void replace(struct game *game, size_t index)
{
    int job = game->contest.pods.items[index].job;

    if (!game->contest.jobs[job].foreign)
        contest_add_pod(&game->contest, game->sim, job, NOWHERE);
}

static void judge_evictions(struct game *game)
{
    struct contest *contest = &game->contest;
    struct contest_pod *claimant = NULL;

    VECTOR_EACH (pod, &contest->pods) {
        if (pod->state == CONTEST_RUNNING && *sim_eviction(game->sim, pod->name)) {
            pod->state = CONTEST_DOOMED;
            claimant = find_pod(game, sim_claimant(game->sim, pod->name));
            claimant->has_evicted = true;
            claimant->claimed = game->last_change = contest->now;
            narrate(game, pod, sim_eviction(game->sim, pod->name));
        }
    }
    if (!claimant)
        return;
    report(game, claimant, contest_find_wrong(contest, claimant));
    if (!contest->rules.reserves)
        report(game, claimant, contest_find_waste(contest, claimant));
    for (size_t i = 0; i < contest->pods.count; i++) {
        struct contest_pod *pod = &contest->pods.items[i];

        if (pod->state != CONTEST_DOOMED)
            continue;
        pod->state = CONTEST_LEAVING;
        pod->ends = contest->now + between(&game->random, 1, LONGEST_GRACE);
        contest->budget -= contest->jobs[pod->job].budgeted;
        if (contest->jobs[pod->job].replaces_early)
            replace(game, i);
    }
}

/* One attempt a step, so that the oracle sees what each decision saw. */
static void decide(struct game *game)
{
    do {
        sim_step_within(game->sim, (struct step_limits){SIZE_MAX, SIZE_MAX, 1});
        judge_evictions(game);
        VECTOR_EACH (pod, &game->contest.pods) {
            if (pod->state == CONTEST_WAITING)
                follow_waiting_pod(game, pod);
        }
    } while (game->sim->unfinished || game->sim->last_effects);
}

/* Playing the cluster */

static void come_and_go(struct game *game)
{
    struct contest *contest = &game->contest;

    for (int job = 0; job < contest->job_count; job++) {
        const struct contest_job *settings = &contest->jobs[job];

        for (int i = 0; settings->arrives == contest->now && i < settings->size; i++)
            contest_add_pod(contest, game->sim, job, settings->foreign ? 0 : NOWHERE);
    }
    for (size_t i = 0; i < contest->pods.count; i++) {
        struct contest_pod *pod = &contest->pods.items[i];

        if (pod->state != CONTEST_LEAVING || pod->ends > contest->now)
            continue;
        pod->state = CONTEST_GONE;
        game->last_change = contest->now;
        narrate(game, pod, "is gone");
        sim_delete(game->sim, "Pod", pod->name);
        if (!contest->jobs[pod->job].replaces_early)
            replace(game, i);
    }
}

/* A restart forgets what was spent of a budget, whose status never changes here. */
static void disturb(struct game *game)
{
    if (game->contest.now > 2 * CONTEST_LAST_ARRIVAL)
        return;
    if (chance(&game->random, 1) && !game->contest.rules.strict_budgets)
        sim_restart(game->sim);
    if (chance(&game->random, 1))
        sim_reload(game->sim, game->sim->config);
}

static size_t play(struct sim *sim, long seed, bool narrates)
{
    struct game game = {sim, {(uint64_t)seed}, .seed = seed, .narrates = narrates};
    struct contest *contest = &game.contest;

    *contest = generate_contest(&game.random);
    contest_set_up(contest, sim);
    if (narrates)
        printf("%s", sim->config);
    for (; contest->now < MAX(game.last_change, CONTEST_LAST_ARRIVAL) + CALM_SECONDS;
         contest->now++, sim->now += SECONDS(1)) {
        if (contest->now > MOST_SECONDS)
            fail_msg("seed %ld: evictions never stop", seed);
        come_and_go(&game);
        disturb(&game);
        decide(&game);
    }
    VECTOR_EACH (pod, &contest->pods) {
        if (pod->has_evicted && pod->state == CONTEST_WAITING &&
            !contest_excuses_wait(contest, pod))
            report(&game, pod, "it evicted, and never started");
    }
    vector_free(&contest->pods);
    return sim->evictions;
}

static void test_evictions_are_lawful_needed_and_finite(void **state)
{
    long first = test_setting("FIRST_SEED", 0);
    long count = test_setting("SEEDS", USUAL_SEEDS);
    size_t evictions = 0;

    for (long seed = first; seed < first + count; seed++)
        evictions += play(*state, seed, count == 1);
    print_message("%zu evictions in %ld seeds\n", evictions, count);
    assert_true(count < USUAL_SEEDS || evictions > (size_t)count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(test_evictions_are_lawful_needed_and_finite),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
