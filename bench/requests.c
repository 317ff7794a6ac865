/* Measures the longest turn of the event loop that a request to /api/v1 causes.
 *
 * It fills an engine with nodes and pods, half of which wait, serves it on loopback, and has curl
 * fetch each path. Turns are measured in this thread's CPU time, so curl's own doesn't count.
 */
#include <stdio.h>
#include <time.h>

#include "manifest.h"
#include "model/activity.h"
#include "net/process.h"
#include "serve/routes.h"

enum {
    NODES = 5000,
    PODS = 100000,
    ROUNDS = 5,
};

struct layout {
    const char *name;
    int pods_per_job;
    int namespaces;
    bool gated; /* a gated pod has a lane to itself */
};

static const struct layout layouts[] = {
    {"1,000 jobs in 50 queues", 100, 50, false},
    {"100,000 jobs in 5,000 queues, the waiting ones gated", 1, 5000, true},
};

static const char *const paths[] = {
    "summary",
    "queues?limit=5000",
    "nodes?limit=5000&label=rack",
    "nodes/n7",
    "jobs?limit=5000",
    "jobs?state=waiting",
    "jobs?search=nothing",
    "pods?limit=5000",
    "pods?limit=5000&state=waiting",
    "holds",
    "explain/team0/p95000",
};

static void die(const char *cause)
{
    fprintf(stderr, "requests: %s\n", cause);
    exit(1);
}

/* The cluster */

static void apply(struct engine *engine, millis now, const char *kind, struct text *manifest)
{
    struct event event = {EVENT_UPSERT, .object = manifest_decode(kind, manifest)};

    engine_apply(engine, &event, now);
}

static void write_node(struct text *out, int node)
{
    text_format(out, "{\"metadata\": {\"name\": \"n%d\", \"labels\": {", node);
    for (int label = 0; label < 20; label++)
        text_format(out, "\"example.com/l%d\": \"v%d\", ", label, node % (label + 1));
    text_format(out,
                "\"rack\": \"r%d\"}}, \"status\": {\"allocatable\": "
                "{\"cpu\": \"10\", \"memory\": \"64Gi\", \"pods\": \"110\"}}}",
                node / 20);
}

/* The first half fill the nodes. */
static void write_pod(struct text *out, const struct layout *layout, int pod)
{
    int job = pod / layout->pods_per_job;

    text_format(out,
                "{\"metadata\": {\"name\": \"p%d\", \"namespace\": \"team%d\", "
                "\"ownerReferences\": [{\"apiVersion\": \"batch/v1\", \"kind\": \"Job\", "
                "\"name\": \"job%d\", \"uid\": \"job%d\", \"controller\": true}]}, \"spec\": {",
                pod, job % layout->namespaces, job, job);
    if (pod < PODS / 2)
        text_format(out, "\"nodeName\": \"n%d\", ", pod % NODES);
    else if (layout->gated)
        text_append(out, "\"schedulingGates\": [{\"name\": \"example.com/later\"}], ");
    text_append(out, "\"schedulerName\": \"berth\", \"containers\": [{\"name\": \"main\", "
                     "\"image\": \"work\", \"resources\": {\"requests\": "
                     "{\"cpu\": \"1\", \"memory\": \"1Gi\"}}}]}}");
}

static struct engine *create_cluster(const struct layout *layout, millis now)
{
    struct error error;
    struct engine *engine = engine_create(policy_create_default(), &error);
    struct effects effects = {0};
    struct text manifest = {0};

    if (!engine)
        die(error.message);
    for (int node = 0; node < NODES; node++) {
        write_node(&manifest, node);
        apply(engine, now, "Node", &manifest);
    }
    for (int pod = 0; pod < PODS; pod++) {
        write_pod(&manifest, layout, pod);
        apply(engine, now, "Pod", &manifest);
    }
    /* Late enough for reservations. */
    engine_step(engine, now + SECONDS(10), STEP_UNLIMITED, &effects);
    effects_free(&effects);
    return engine;
}

/* Measuring */

struct watch {
    struct timer *each_turn;
    double last_turn;
    double longest;
};

static double cpu_millis(void)
{
    struct timespec time;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void on_turn(void *context)
{
    struct watch *watch = context;
    double now = cpu_millis();

    watch->longest = MAX(watch->longest, now - watch->last_turn);
    watch->last_turn = now;
    timer_start(watch->each_turn, 0);
}

static void on_fetched(void *context, const char *output, const char *failure)
{
    (void)output;
    if (failure)
        die(failure);
    loop_stop(context);
}

static double longest_turn(struct loop *loop, const char *url)
{
    const char *const arguments[] = {"curl", "-fsS",      "--noproxy", "*",
                                     "-o",   "/dev/null", url,         NULL};
    struct process_request request = {arguments, (const char *const[]){NULL}, SECONDS(60),
                                      on_fetched, loop};
    struct watch watch = {.each_turn = timer_new(loop, on_turn, &watch)};
    struct error error;

    if (!process_start(loop, &request, &error))
        die(error.message);
    watch.last_turn = cpu_millis();
    timer_start(watch.each_turn, 0);
    loop_run(loop);
    timer_free(watch.each_turn);
    return watch.longest;
}

static int compare_times(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

static void report_path(struct loop *loop, int port, const char *path)
{
    struct text url = {0};
    double times[ROUNDS];

    text_format(&url, "http://127.0.0.1:%d/api/v1/%s", port, path);
    for (size_t round = 0; round < ROUNDS; round++)
        times[round] = longest_turn(loop, text_string(&url));
    qsort(times, ROUNDS, sizeof(*times), compare_times);
    printf("  %-32s %6.2f %6.2f\n", path, times[ROUNDS / 2], times[ROUNDS - 1]);
    text_free(&url);
}

static bool is_ready(void *context)
{
    (void)context;
    return true;
}

static void report_layout(struct loop *loop, const struct layout *layout)
{
    struct website site = {
        .loop = loop,
        .engine = create_cluster(layout, loop_now(loop)),
        .status = &(struct run_status){0},
        .activity = &(struct activity){0},
        .is_ready = is_ready,
    };
    struct http_server_options options = {.address.host = "127.0.0.1",
                                          .limits = HTTP_DEFAULT_LIMITS,
                                          .handler = routes_handle,
                                          .context = &site};
    struct error error;
    struct http_server *server = http_server_create(loop, &options, &error);

    if (!server)
        die(error.message);
    printf("%s: the longest turn in ms (median and worst of %d)\n", layout->name, ROUNDS);
    for (size_t i = 0; i < ARRAY_LEN(paths); i++)
        report_path(loop, http_server_port(server), paths[i]);
    http_server_destroy(server);
    engine_destroy(site.engine);
}

int main(void)
{
    struct loop *loop = loop_create();

    for (size_t i = 0; i < ARRAY_LEN(layouts); i++)
        report_layout(loop, &layouts[i]);
    loop_destroy(loop);
    return 0;
}
