#include "support/contest.h"

int contest_count(const struct contest *contest, int job, enum contest_state state)
{
    int count = 0;

    VECTOR_EACH (pod, &contest->pods)
        count += pod->job == job && pod->state == state;
    return count;
}

static bool is_within(const struct contest_job *job, int queue)
{
    return !job->foreign && (job->queue == queue || (queue == CONTEST_PARENT && job->queue < 2));
}

static int queue_sum(const struct contest *contest, int queue, int resource,
                     enum contest_state state)
{
    int sum = 0;

    VECTOR_EACH (pod, &contest->pods) {
        if (pod->state == state && is_within(&contest->jobs[pod->job], queue))
            sum += contest->jobs[pod->job].request[resource];
    }
    return sum;
}

/* Who may be evicted */

static bool has_a_share(const struct contest *contest, const struct contest_queue *queue,
                        int resource)
{
    return contest->rules.reclaim && (contest->rules.by_weight || queue->deserved[resource]);
}

static const char *judge_queues(const struct contest *contest, const struct contest_job *winner,
                                const struct contest_job *loser)
{
    for (int queue = 0; queue < CONTEST_QUEUES; queue++) {
        const struct contest_queue *settings = &contest->queues[queue];
        bool from_outside = is_within(loser, queue) && !is_within(winner, queue);
        bool guaranteed = false;
        bool borrowed = false;

        if (settings->fenced && is_within(winner, queue) && !is_within(loser, queue))
            return "a claim crossed a fence";
        if (from_outside && settings->unreclaimable)
            return "a victim's queue is not reclaimable";
        for (int resource = 0; from_outside && resource < CONTEST_RESOURCES; resource++) {
            int least = settings->guaranteed[resource];
            int left = queue_sum(contest, queue, resource, CONTEST_RUNNING);
            int had = left + queue_sum(contest, queue, resource, CONTEST_DOOMED);

            if (!loser->request[resource])
                continue;
            if (had >= least && left < least)
                return "a queue is left below its guarantee";
            guaranteed |= least > 0;
            borrowed |= had > least && (least || has_a_share(contest, settings, resource));
        }
        if (guaranteed && !borrowed)
            return "a victim's queue was within its guarantee";
    }
    return NULL;
}

static bool has_ground(const struct contest_rules *rules, const struct contest_job *winner,
                       const struct contest_job *loser)
{
    bool by_priority = rules->by_priority && loser->priority < winner->priority;

    if (loser->foreign)
        return by_priority && rules->foreign_victims;
    if (loser->queue == winner->queue)
        return by_priority;
    return (by_priority && !rules->within_queue) ||
           (rules->reclaim && !(rules->spares_higher && loser->priority > winner->priority));
}

static const char *judge_victim(const struct contest *contest, const struct contest_job *winner,
                                const struct contest_pod *victim)
{
    const struct contest_job *loser = &contest->jobs[victim->job];
    int left = contest_count(contest, victim->job, CONTEST_RUNNING);

    if (!has_ground(&contest->rules, winner, loser))
        return "no rule gives the claimant this victim";
    if (loser->refuses || (contest->rules.needs_consent && !loser->consents))
        return "a victim did not consent";
    if (contest->now - victim->started < contest->rules.minimum_run_time)
        return "a victim was too young";
    if (left && left < loser->minimum)
        return "a gang is left broken";
    return judge_queues(contest, winner, loser);
}

const char *contest_find_wrong(const struct contest *contest, const struct contest_pod *claimant)
{
    const struct contest_job *winner = &contest->jobs[claimant->job];
    const char *fault = NULL;
    int disruptions = 0;

    if (!contest->rules.enabled || winner->never_preempts)
        return "the claimant may not evict";
    if (contest->now - claimant->created < contest->rules.delay)
        return "the claimant did not wait";
    VECTOR_EACH (pod, &contest->pods) {
        if (pod->state == CONTEST_DOOMED && !fault) {
            fault = judge_victim(contest, winner, pod);
            disruptions += contest->jobs[pod->job].budgeted;
        }
    }
    if (contest->rules.strict_budgets && disruptions > MAX(contest->budget, 0))
        return "a budget is overspent";
    return fault;
}

bool contest_excuses_wait(const struct contest *contest, const struct contest_pod *claimant)
{
    const struct contest_job *job = &contest->jobs[claimant->job];
    bool sheltered = contest->rules.reclaim || contest->rules.within_queue;

    VECTOR_EACH (pod, &contest->pods) {
        const struct contest_job *other = &contest->jobs[pod->job];

        if (pod->state != CONTEST_WAITING && pod->started >= claimant->claimed &&
            other->priority > job->priority && (!sheltered || other->queue == job->queue))
            return true;
        if (pod->job == claimant->job && job->minimum && pod->state == CONTEST_GONE &&
            pod->ends > claimant->claimed)
            return true;
    }
    return false;
}

/* Who need not have been */

struct usage {
    int of_node[CONTEST_MOST_NODES][CONTEST_RESOURCES];
    int of_queue[CONTEST_QUEUES][CONTEST_RESOURCES];
    bool port_taken[CONTEST_MOST_NODES];
};

static struct usage with_pod(struct usage usage, const struct contest_job *job, int node)
{
    for (int resource = 0; resource < CONTEST_RESOURCES; resource++) {
        usage.of_node[node][resource] += job->request[resource];
        for (int queue = 0; queue < CONTEST_QUEUES; queue++)
            usage.of_queue[queue][resource] += is_within(job, queue) ? job->request[resource] : 0;
    }
    usage.port_taken[node] |= job->has_port;
    return usage;
}

static bool fits(const struct contest *contest, const struct usage *usage,
                 const struct contest_job *job, int node)
{
    for (int resource = 0; resource < CONTEST_RESOURCES; resource++) {
        int asked = job->request[resource];

        if (asked && usage->of_node[node][resource] + asked > contest->capacity[node][resource])
            return false;
        for (int queue = 0; asked && queue < CONTEST_QUEUES; queue++) {
            int most = contest->queues[queue].maximum[resource];

            if (most && is_within(job, queue) && usage->of_queue[queue][resource] + asked > most)
                return false;
        }
    }
    return !(job->has_port && usage->port_taken[node]);
}

static bool can_place(const struct contest *contest, struct usage usage,
                      const struct contest_job *job, int count, int zone)
{
    for (int node = 0; count && node < contest->node_count; node++) {
        if ((zone == NOWHERE || node % CONTEST_ZONES == zone) && fits(contest, &usage, job, node) &&
            can_place(contest, with_pod(usage, job, node), job, count - 1,
                      job->in_one_zone ? node % CONTEST_ZONES : NOWHERE))
            return true;
    }
    return !count;
}

/* Whether the claimant's unit fits if the job keeps the doomed pods whose bits are set. */
static bool fits_sparing(const struct contest *contest, const struct contest_pod *claimant,
                         int spared_job, unsigned spared)
{
    const struct contest_job *job = &contest->jobs[claimant->job];
    int shortfall = job->minimum - contest_count(contest, claimant->job, CONTEST_RUNNING);
    struct usage usage = {0};
    int zone = NOWHERE;

    VECTOR_EACH (pod, &contest->pods) {
        bool of_unit = pod == claimant || (shortfall > 0 && pod->job == claimant->job);
        bool stays = pod->state == CONTEST_RUNNING ||
                     (pod->state == CONTEST_WAITING && pod->node != NOWHERE && !of_unit);

        if (pod->state == CONTEST_DOOMED && pod->job == spared_job) {
            stays = spared & 1;
            spared >>= 1;
        }
        if (stays)
            usage = with_pod(usage, &contest->jobs[pod->job], pod->node);
        if (stays && job->in_one_zone && pod->job == claimant->job)
            zone = pod->node % CONTEST_ZONES;
    }
    return can_place(contest, usage, job, MAX(shortfall, 1), zone);
}

const char *contest_find_waste(const struct contest *contest, const struct contest_pod *claimant)
{
    for (int job = 0; job < contest->job_count; job++) {
        unsigned choices = 1U << contest_count(contest, job, CONTEST_DOOMED);
        int lacking = contest->jobs[job].minimum - contest_count(contest, job, CONTEST_RUNNING);

        for (unsigned spared = 1; spared < choices; spared++) {
            if (__builtin_popcount(spared) >= lacking &&
                fits_sparing(contest, claimant, job, spared))
                return "a victim could have been spared";
        }
    }
    return NULL;
}
