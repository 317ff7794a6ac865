#include "support/generate_contest.h"

#include "codec/time.h"

/* Numbers */

static struct contest_rules generate_rules(struct random *random)
{
    struct contest_rules rules = {0};

    rules.enabled = chance(random, 97);
    rules.by_priority = chance(random, 85);
    rules.within_queue = chance(random, 25);
    rules.reclaim = chance(random, 65);
    rules.by_weight = chance(random, 50);
    rules.spares_higher = chance(random, 30);
    rules.needs_consent = chance(random, 10);
    rules.strict_budgets = chance(random, 20);
    rules.foreign_victims = chance(random, 40);
    rules.reserves = chance(random, 30);
    rules.delay = chance(random, 25) ? between(random, 1, 20) : 0;
    rules.minimum_run_time = chance(random, 25) ? between(random, 1, 40) : 0;
    return rules;
}

/* The guarantees together fit the cluster. */
static void generate_shares(struct contest *contest, struct random *random, int resource)
{
    struct contest_queue *parent = &contest->queues[CONTEST_PARENT];
    int total = 0;

    for (int node = 0; node < contest->node_count; node++)
        total += contest->capacity[node][resource];
    for (int leaf = 0; leaf < CONTEST_LEAVES; leaf++) {
        struct contest_queue *queue = &contest->queues[leaf];

        if (chance(random, 35))
            queue->guaranteed[resource] = between(random, 0, total / CONTEST_LEAVES);
        if (chance(random, 30))
            queue->deserved[resource] = between(random, 0, total / 2);
        if (chance(random, 15))
            queue->maximum[resource] = between(random, total / 2, total);
    }
    parent->guaranteed[resource] =
        contest->queues[0].guaranteed[resource] + contest->queues[1].guaranteed[resource];
    if (chance(random, 20) && !contest->queues[0].maximum[resource] &&
        !contest->queues[1].maximum[resource])
        parent->maximum[resource] = between(random, total / 2, total);
}

static struct contest_job generate_job(struct random *random)
{
    struct contest_job job = {0};

    job.queue = between(random, 0, CONTEST_LEAVES - 1);
    job.priority = 10 * between(random, 0, 3);
    job.request[0] = between(random, 1, 4);
    job.request[1] = chance(random, 35) ? between(random, 1, 2) : 0;
    job.size = between(random, 1, CONTEST_MOST_MEMBERS);
    job.minimum = chance(random, 45) ? between(random, 1, job.size) : 0;
    job.in_one_zone = job.minimum && chance(random, 30);
    job.has_port = chance(random, 10);
    job.never_preempts = chance(random, 7);
    job.consents = chance(random, 70);
    job.refuses = !job.consents && chance(random, 20);
    job.budgeted = chance(random, 25);
    job.replaces_early = chance(random, 50);
    job.arrives = between(random, 0, CONTEST_LAST_ARRIVAL);
    return job;
}

struct contest generate_contest(struct random *random)
{
    struct contest contest = {.rules = generate_rules(random)};

    contest.node_count = between(random, 1, CONTEST_MOST_NODES);
    for (int node = 0; node < contest.node_count; node++) {
        contest.capacity[node][0] = between(random, 4, 10);
        contest.capacity[node][1] = between(random, 0, 4);
    }
    for (int queue = 0; queue < CONTEST_QUEUES; queue++) {
        contest.queues[queue].weight = between(random, 1, 3);
        contest.queues[queue].unreclaimable = chance(random, 5);
        contest.queues[queue].fenced = chance(random, 5);
    }
    for (int resource = 0; resource < CONTEST_RESOURCES; resource++)
        generate_shares(&contest, random, resource);
    contest.job_count = between(random, 4, CONTEST_MOST_JOBS);
    for (int job = 0; job < contest.job_count; job++)
        contest.jobs[job] = generate_job(random);
    if (chance(random, 30))
        contest.jobs[0] = (struct contest_job){.request = {2}, .size = 1, .foreign = true};
    contest.budget = between(random, 0, 3);
    return contest;
}

/* Objects */

static const char *spell_amounts(struct sim *sim, const int amounts[static CONTEST_RESOURCES])
{
    return sim_format(sim, "%s%s", amounts[0] ? sim_format(sim, "cpu: %d, ", amounts[0]) : "",
                      amounts[1] ? sim_format(sim, "nvidia.com/gpu: %d", amounts[1]) : "");
}

static const char *spell_bool(bool value)
{
    return value ? "true" : "false";
}

static const char *spell_queue(const struct contest *contest, struct sim *sim, int index)
{
    const struct contest_queue *queue = &contest->queues[index];

    return sim_format(sim,
                      "name: q%d, weight: %d, guaranteed: {%s}, deserved: {%s}, maximum: {%s}, "
                      "reclaimable: %s, preemptionFence: %s",
                      index, queue->weight, spell_amounts(sim, queue->guaranteed),
                      spell_amounts(sim, queue->deserved), spell_amounts(sim, queue->maximum),
                      spell_bool(!queue->unreclaimable), spell_bool(queue->fenced));
}

static const char *spell_policy(const struct contest *contest, struct sim *sim)
{
    const struct contest_rules *rules = &contest->rules;

    return sim_format(
        sim,
        POLICY "reservation: {enabled: %s}\n"
               "preemption: {enabled: %s, byPriority: %s, withinQueue: %s, reclaim: %s, "
               "reclaimByWeight: %s, reclaimSparesHigher: %s, needsConsent: %s, strictBudgets: %s, "
               "foreignVictims: %s, delay: %ds, minimumRunTime: %ds}\n"
               "queues:\n- {%s, children: [\n  {%s},\n  {%s}]}\n- {%s}\n- {%s}\n",
        spell_bool(rules->reserves), spell_bool(rules->enabled), spell_bool(rules->by_priority),
        spell_bool(rules->within_queue), spell_bool(rules->reclaim), spell_bool(rules->by_weight),
        spell_bool(rules->spares_higher), spell_bool(rules->needs_consent),
        spell_bool(rules->strict_budgets), spell_bool(rules->foreign_victims), rules->delay,
        rules->minimum_run_time, spell_queue(contest, sim, CONTEST_PARENT),
        spell_queue(contest, sim, 0), spell_queue(contest, sim, 1), spell_queue(contest, sim, 2),
        spell_queue(contest, sim, 3));
}

void contest_set_up(const struct contest *contest, struct sim *sim)
{
    sim_reset(sim);
    sim_configure(sim, spell_policy(contest, sim));
    for (int node = 0; node < contest->node_count; node++)
        sim_node(sim, sim_format(sim, "n%d", node), spell_amounts(sim, contest->capacity[node]),
                 .labels = sim_format(sim, "zone: z%d", node % CONTEST_ZONES));
    sim_apply(sim,
              "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: budget}, "
              "spec: {selector: {matchLabels: {budgeted: 'true'}}}, "
              "status: {disruptionsAllowed: %d}}",
              contest->budget);
}

static const char *spell_labels(struct sim *sim, const struct contest_job *job, int index)
{
    return sim_format(sim, "berth.dev/queue: root.%sq%d, budgeted: '%s', %s",
                      job->queue < 2 ? sim_format(sim, "q%d.", CONTEST_PARENT) : "", job->queue,
                      spell_bool(job->budgeted),
                      job->minimum ? sim_format(sim, "berth.dev/gang: g%d", index) : "");
}

static const char *spell_annotations(struct sim *sim, const struct contest_job *job)
{
    return sim_format(
        sim, "%s%s%s",
        job->minimum ? sim_format(sim, "berth.dev/min-members: '%d', ", job->minimum) : "",
        job->in_one_zone ? "berth.dev/required-topology: zone, " : "",
        job->consents || job->refuses
            ? sim_format(sim, "volcano.sh/preemptable: '%s'", spell_bool(job->consents))
            : "");
}

void contest_add_pod(struct contest *contest, struct sim *sim, int job, int node)
{
    const struct contest_job *settings = &contest->jobs[job];
    struct contest_pod pod = {sim_format(sim, "j%d-%zu", job, contest->pods.count), job,
                              settings->foreign ? CONTEST_RUNNING : CONTEST_WAITING, node,
                              .created = contest->now};
    const char *placement =
        settings->foreign ? sim_format(sim, "schedulerName: other, nodeName: n%d", node) : "";
    char now[TIME_TEXT_SIZE];

    vector_push(&contest->pods, pod);
    sim_pod(
        sim, pod.name, spell_amounts(sim, settings->request),
        .labels = spell_labels(sim, settings, job), .annotations = spell_annotations(sim, settings),
        .metadata = sim_format(sim, "creationTimestamp: '%s'", time_format(sim->now, now)),
        .container = settings->has_port ? "ports: [{containerPort: 80, hostPort: 80}]" : NULL,
        .spec = sim_format(sim, "priority: %d, preemptionPolicy: %s, %s", settings->priority,
                           settings->never_preempts ? "Never" : "PreemptLowerPriority", placement));
}
