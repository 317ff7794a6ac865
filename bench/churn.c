/* Measures the engine's CPU time when a pod ends on a full cluster, with a backlog waiting.
 *
 * It plays the API server, the kubelets and the users, on a simulated clock, and prints its figures
 * as JSON. Only the engine's own calls are timed. docs/performance.md describes the workload.
 */
#include <stdio.h>
#include <time.h>

#include "base/random.h"
#include "engine/engine.h"
#include "manifest.h"

enum {
    PODS_IN_JOB = 100,
    QUEUES = 50,
    PRIORITIES = 10,
    MOST_CPUS = 8, /* of one pod */
    WARM_UP_ENDS = 200,
    MILLIS_BETWEEN_ENDS = 100,
    NO_NODE = -1,
};

struct job_spec {
    int number;
    int millicpus;
    int mebibytes;
    int priority;
    bool is_gang;
};

struct member {
    struct job_spec job;
    int node;
    size_t running_at; /* its index in `running`, while it runs */
};

struct figures {
    double cpu_seconds;
    size_t started;
    size_t evicted;
    size_t statuses;
    size_t reserved;
};

struct churn {
    struct engine *engine;
    millis now;
    bool gangs;
    size_t backlog; /* how many should wait */
    size_t waiting;
    int jobs;
    struct random job_dice;
    struct random end_dice;
    VECTOR(struct member) pods; /* by the number in their names */
    VECTOR(size_t) running;
    VECTOR(struct event) events; /* decoded, and not yet applied */
    struct effects effects;
    struct figures figures;
};

static void die(const char *cause)
{
    fprintf(stderr, "churn: %s\n", cause);
    exit(1);
}

static double cpu_seconds(void)
{
    struct timespec time;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* The API server */

static void send_node(struct churn *churn, int node, int cpus)
{
    struct text out = {0};

    text_format(&out,
                "{\"metadata\": {\"name\": \"n%d\", \"labels\": {\"kubernetes.io/hostname\": "
                "\"n%d\", \"topology.kubernetes.io/zone\": \"zone%d\"}}, \"status\": "
                "{\"allocatable\": {\"cpu\": \"%d\", \"memory\": \"%dGi\", \"pods\": \"110\"}}}",
                node, node, node % 3, cpus, 4 * cpus);
    vector_push(&churn->events,
                (struct event){EVENT_UPSERT, .object = manifest_decode("Node", &out)});
}

static void write_metadata(struct text *out, size_t pod, const struct job_spec *job)
{
    text_format(out,
                "\"metadata\": {\"name\": \"p%zu\", \"namespace\": \"team%d\", "
                "\"ownerReferences\": [{\"apiVersion\": \"batch/v1\", \"kind\": \"Job\", "
                "\"name\": \"job%d\", \"uid\": \"job%d\", \"controller\": true}], "
                "\"labels\": {\"batch.kubernetes.io/job-name\": \"job%d\"",
                pod, job->number % QUEUES, job->number, job->number, job->number);
    if (job->is_gang)
        text_format(out,
                    ", \"berth.dev/gang\": \"job%d\"}, "
                    "\"annotations\": {\"berth.dev/min-members\": \"%d\"",
                    job->number, PODS_IN_JOB);
    text_append(out, "}}");
}

static struct object *pod_object(const struct churn *churn, size_t pod, const char *phase)
{
    const struct member *member = &churn->pods.items[pod];
    struct text out = {0};

    text_append(&out, "{");
    write_metadata(&out, pod, &member->job);
    text_format(&out, ", \"status\": {\"phase\": \"%s\"}, \"spec\": {", phase);
    if (member->node != NO_NODE)
        text_format(&out, "\"nodeName\": \"n%d\", ", member->node);
    text_format(&out,
                "\"schedulerName\": \"berth\", \"priority\": %d, \"containers\": [{\"name\": "
                "\"main\", \"image\": \"work\", \"resources\": {\"requests\": "
                "{\"cpu\": \"%dm\", \"memory\": \"%dMi\"}}}]}}",
                member->job.priority, member->job.millicpus, member->job.mebibytes);
    return manifest_decode("Pod", &out);
}

static void send_pod(struct churn *churn, enum event_type type, size_t pod, const char *phase)
{
    vector_push(&churn->events, (struct event){type, .object = pod_object(churn, pod, phase)});
}

/* The kubelets */

/* The event that shows it running. */
static struct event start_pod(struct churn *churn, size_t pod, int node)
{
    churn->pods.items[pod].node = node;
    churn->pods.items[pod].running_at = churn->running.count;
    vector_push(&churn->running, pod);
    return (struct event){EVENT_UPSERT, .object = pod_object(churn, pod, "Running")};
}

static void stop_pod(struct churn *churn, size_t pod, enum event_type type, const char *phase)
{
    size_t index = churn->pods.items[pod].running_at;
    size_t last = vector_pop(&churn->running);

    churn->running.items[index] = last;
    churn->pods.items[last].running_at = index;
    send_pod(churn, type, pod, phase);
}

/* The driver */

/* Names are a letter and a number. */
static size_t number_in(const char *name)
{
    return strtoul(name + 1, NULL, 10);
}

static void bind_pod(struct churn *churn, const struct effect *effect)
{
    struct event seen =
        start_pod(churn, number_in(effect->pod->object.name), (int)number_in(effect->node));

    vector_push(&churn->events, (struct event){EVENT_BIND_DONE, .pod_uid = seen.object->uid});
    vector_push(&churn->events, seen);
    churn->waiting--;
}

/* Every write succeeds, and a victim goes at once. */
static void carry_out(struct churn *churn, const struct effect *effect)
{
    if (effect->type == EFFECT_BIND) {
        bind_pod(churn, effect);
        churn->figures.started++;
    } else if (effect->type == EFFECT_EVICT) {
        stop_pod(churn, number_in(effect->pod->object.name), EVENT_DELETE, "Running");
        churn->figures.evicted++;
    } else if (effect->type == EFFECT_WAITING) {
        churn->figures.statuses++;
    } else if (effect->type == EFFECT_INCIDENT) {
        churn->figures.reserved += effect->incident->kind == INCIDENT_RESERVED;
    }
}

/* Applies the events and takes steps, until the engine has no more to do at this moment. */
static void settle(struct churn *churn)
{
    bool again = true;

    while (again || churn->events.count) {
        double began = cpu_seconds();

        VECTOR_EACH (event, &churn->events)
            engine_apply(churn->engine, event, churn->now);
        again = engine_step(churn->engine, churn->now, STEP_UNLIMITED, &churn->effects);
        churn->figures.cpu_seconds += cpu_seconds() - began;
        churn->events.count = 0;
        VECTOR_EACH (effect, &churn->effects.list)
            carry_out(churn, effect);
        effects_clear(&churn->effects);
    }
}

/* The users */

/* Takes every CPU of the node, with pods that nothing in the backlog outranks. `open` has the job
 * that is being filled for each size, and `members` its pods so far. */
static void fill_node(struct churn *churn, int node, int cpus, struct job_spec *open, int *members)
{
    while (cpus > 0) {
        int size = (int)random_between(&churn->job_dice, 1, MIN(cpus, MOST_CPUS));

        if (members[size]++ % PODS_IN_JOB == 0)
            open[size] = (struct job_spec){.number = churn->jobs++,
                                           .millicpus = 1000 * size,
                                           .mebibytes = 2048 * size,
                                           .priority = PRIORITIES};
        vector_push(&churn->pods, (struct member){.job = open[size]});
        vector_push(&churn->events, start_pod(churn, churn->pods.count - 1, node));
        cpus -= size;
    }
}

static void create_full_cluster(struct churn *churn, int nodes)
{
    struct job_spec open[MOST_CPUS + 1] = {0};
    int members[MOST_CPUS + 1] = {0};

    for (int node = 0; node < nodes; node++) {
        int cpus = 16 * (int)random_between(&churn->job_dice, 2, 4);

        send_node(churn, node, cpus);
        fill_node(churn, node, cpus, open, members);
    }
    settle(churn);
}

static void submit_job(struct churn *churn)
{
    struct job_spec job = {.number = churn->jobs++, .is_gang = churn->gangs};
    int quarter_cpus = (int)random_between(&churn->job_dice, 4, INT64_C(4) * MOST_CPUS);

    job.millicpus = 250 * quarter_cpus;
    job.mebibytes = 64 * quarter_cpus * (int)random_between(&churn->job_dice, 4, 16);
    job.priority = (int)random_between(&churn->job_dice, 0, PRIORITIES - 1);
    for (int member = 0; member < PODS_IN_JOB; member++) {
        vector_push(&churn->pods, (struct member){.job = job, .node = NO_NODE});
        send_pod(churn, EVENT_UPSERT, churn->pods.count - 1, "Pending");
    }
    churn->waiting += PODS_IN_JOB;
}

/* What an arrival costs is left out: it is much the same for any backlog, so it would flatter the
 * ratio between two. */
static void top_up_backlog(struct churn *churn)
{
    struct figures before = churn->figures;

    while (churn->waiting + PODS_IN_JOB <= churn->backlog) {
        while (churn->waiting + PODS_IN_JOB <= churn->backlog)
            submit_job(churn);
        settle(churn);
    }
    churn->figures = before;
}

/* Timers that come due between two ends are served with the second, and count towards it. */
static void end_pods(struct churn *churn, int count)
{
    for (int end = 0; end < count; end++) {
        top_up_backlog(churn);
        if (!churn->running.count)
            die("no pod is left running: the cluster is too small for these jobs");

        size_t index = random_next(&churn->end_dice) % churn->running.count;

        churn->now += MILLIS_BETWEEN_ENDS;
        stop_pod(churn, churn->running.items[index], EVENT_UPSERT, "Succeeded");
        settle(churn);
    }
}

/* The run */

static void report(const struct churn *churn, int ends)
{
    const struct figures *figures = &churn->figures;
    struct arena arena = {0};
    struct cluster_view cluster;
    struct error error;

    engine_view_cluster(churn->engine, &arena, &cluster);
    if (!engine_audit(churn->engine, &error))
        die(error.message);
    if (cluster.waiting_pods != churn->waiting || cluster.bound_pods != churn->running.count)
        die("the engine has lost count of the pods");
    if (!figures->started)
        die("no waiting pod started");
    printf("{\"CPU us/end\": %.3f, \"started\": %zu, \"evicted\": %zu, \"statuses\": %zu, "
           "\"reserved\": %zu, \"holds\": %zu}\n",
           1e6 * figures->cpu_seconds / ends, figures->started, figures->evicted, figures->statuses,
           figures->reserved, cluster.holds);
    arena_free(&arena);
}

static int parse_count(const char *text)
{
    char *end = NULL;
    long count = strtol(text, &end, 10);

    if (*end || count <= 0 || count > INT32_MAX)
        die("NODES, WAITING and ENDS must be positive numbers");
    return (int)count;
}

int main(int argc, char **argv)
{
    if (argc != 5 || !(string_equal(argv[1], "jobs") || string_equal(argv[1], "gangs")))
        die("usage: churn jobs|gangs NODES WAITING ENDS");

    struct error error;
    int ends = parse_count(argv[4]);
    struct churn churn = {
        .engine = engine_create(policy_create_default(), &error),
        .now = SECONDS(1),
        .gangs = string_equal(argv[1], "gangs"),
        .backlog = (size_t)parse_count(argv[3]),
        .job_dice = {1},
        .end_dice = {2},
    };

    if (!churn.engine)
        die(error.message);
    create_full_cluster(&churn, parse_count(argv[2]));
    end_pods(&churn, WARM_UP_ENDS);
    churn.figures = (struct figures){0};
    end_pods(&churn, ends);
    report(&churn, ends);

    engine_destroy(churn.engine);
    effects_free(&churn.effects);
    vector_free(&churn.events);
    vector_free(&churn.running);
    vector_free(&churn.pods);
    return 0;
}
