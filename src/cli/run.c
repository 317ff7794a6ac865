/* run.c - `berth run`: the scheduler, on a cluster. */
#include <inttypes.h>
#include <signal.h>

#include "base/log.h"
#include "cli/commands.h"
#include "cli/configure.h"
#include "cli/findings.h"
#include "cli/flags.h"
#include "dialect/kubernetes/names.h"
#include "dialect/kubernetes/selector_text.h"
#include "live/peers.h"
#include "live/reload.h"
#include "serve/access.h"
#include "serve/history.h"
#include "serve/routes.h"
#include "serve/tracing/tracer.h"

#define DEFAULT_LISTEN "127.0.0.1:9080"
#define LONGEST_LEASE SECONDS(3600)

static const char *const log_levels[] = {
    [LOG_LEVEL_DEBUG] = "debug",
    [LOG_LEVEL_INFO] = "info",
    [LOG_LEVEL_WARNING] = "warning",
    [LOG_LEVEL_ERROR] = "error",
    NULL,
};

static const char *const line_formats[] = {"text", "json", NULL};

struct run_options {
    const char *kubeconfig;
    const char *context;
    struct words configs;
    struct words config_maps;
    struct words scheduler_names;
    const char *listen; /* NULL for the default */
    struct listen_address address;
    const char *tls_certificate; /* these two are both set, or neither */
    const char *tls_key;
    bool require_auth;
    bool no_auth;
    const char *log_level;
    const char *log_format;
    int64_t max_in_flight;
    bool dry_run;
    const char *output;
    bool leader_elect;
    const char *lease_name;
    const char *lease_namespace; /* NULL for the default */
    struct lease_times lease_times;
    const char *node_selector; /* may be NULL */
    struct territory territory;
    struct arena arena;
};

struct run {
    const struct run_options *options;
    struct reloader *reloader;
    struct loop *loop;
    struct kube_config *config;
    struct kube_client *client;
    struct engine *engine;
    struct site site;
    struct last_audit last_audit;
    struct tls *tls;
    struct http_server *server;
    struct live *live; /* NULL until the configuration has been read */
    struct findings findings;
    struct dry_run dry_run;
    struct tracer *tracer; /* NULL unless traces are on */
    bool stopping;
    bool refused;
    struct error error; /* why it ended, unless it was told to */
};

static bool check_lease(const struct run_options *options, struct error *error)
{
    const struct lease_times *times = &options->lease_times;
    const char *namespace = options->lease_namespace;

    if (object_name_fault(options->lease_name))
        return error_set(error, "--lease-name must %s", object_name_fault(options->lease_name));
    if (namespace && namespace_name_fault(namespace))
        return error_set(error, "--lease-namespace must %s", namespace_name_fault(namespace));
    if (times->duration % SECONDS(1) || times->duration > LONGEST_LEASE)
        return error_set(error, "--lease-duration must be whole seconds, and at most 1h");
    if (times->renew_deadline >= times->duration)
        return error_set(error, "--lease-renew-deadline must be shorter than --lease-duration");
    if (times->retry_period > times->renew_deadline / 2)
        return error_set(error,
                         "--lease-retry-period must be at most half of --lease-renew-deadline");
    return true;
}

static bool read_territory(struct run_options *options, struct error *error)
{
    struct territory *territory = &options->territory;

    if (!territory_parse(options->node_selector, &options->arena, territory, error))
        return error_wrap(error, "--node-selector");
    if (!*territory->text)
        return error_set(error, "--node-selector is empty; leave it out to use every node");
    if (selectors_are_disjoint(&territory->selector, &territory->selector))
        return error_set(error, "--node-selector contradicts itself, so no node can match it");
    if (object_name_fault(peers_lease_name(&options->arena, options->lease_name, territory)))
        return error_set(
            error, "--lease-name is too long for --node-selector, which adds %d characters to it",
            LEASE_SUFFIX_LENGTH);
    return true;
}

static int check_options(const struct usage *usage, struct run_options *options)
{
    struct error error;

    if (!check_lease(options, &error) ||
        (options->node_selector && !read_territory(options, &error)))
        return usage_complain(usage, "%s", error.message);
    if (!listen_address_parse(options->listen ? options->listen : DEFAULT_LISTEN, &options->address,
                              &error))
        return usage_complain(usage, "--listen: %s", error.message);
    if (options->output && !options->dry_run)
        return usage_complain(usage, "--output goes only with --dry-run");
    if (!options->tls_certificate != !options->tls_key)
        return usage_complain(usage, "--tls-cert-file and --tls-key-file go together");
    if (options->require_auth && options->no_auth)
        return usage_complain(usage, "--require-auth contradicts --insecure-no-auth");
    VECTOR_EACH (name, &options->scheduler_names) {
        if (!**name || strpbrk(*name, ", "))
            return usage_complain(usage, "--scheduler-name takes one name; repeat it for more");
    }
    return EXIT_DONE;
}

static bool parse_options(int argc, char **argv, struct run_options *options, int *status)
{
    const struct flag flags[] = {
        {"kubeconfig", 0, "FILE",
         "The kubeconfig to use. Without it: $KUBECONFIG, then the pod's service account, then "
         "~/.kube/config.",
         .text = &options->kubeconfig},
        {"context", 0, "NAME", "The kubeconfig context to use, in place of the current one.",
         .text = &options->context},
        config_flag(&options->configs),
        {"config-map", 0, "NAMESPACE/NAME",
         "A ConfigMap in the cluster that holds configuration, read after the files. May be "
         "repeated. Changes to either are applied while berth runs.",
         .list = &options->config_maps},
        {"scheduler-name", 0, "NAME",
         "Schedule the pods with this schedulerName. May be repeated. The default is berth, and "
         "the "
         "names that the configuration brings.",
         .list = &options->scheduler_names},
        {"node-selector", 0, "SELECTOR",
         "Place pods only on the nodes with these labels, such as zone=a. Instances whose "
         "selectors can't overlap share the cluster, each with a Lease of its own.",
         .text = &options->node_selector},
        {"listen", 0, "HOST:PORT",
         "Where to serve the page, REST, health and metrics. The default is " DEFAULT_LISTEN
         ". Off loopback, REST needs a bearer token.",
         .text = &options->listen},
        {"tls-cert-file", 0, "FILE",
         "Serve HTTPS with this PEM certificate or chain, which is read again when it changes.",
         .text = &options->tls_certificate},
        {"tls-key-file", 0, "FILE", "The certificate's PEM key.", .text = &options->tls_key},
        {"require-auth", 0, NULL, "Ask for bearer tokens on loopback too.",
         .on = &options->require_auth},
        {"insecure-no-auth", 0, NULL,
         "Ask for no token on any address: whoever can connect sees every pod, job and node.",
         .on = &options->no_auth},
        {"max-in-flight", 0, "N", "The most writes at the API server at once. The default is 64.",
         .number = &options->max_in_flight, .least = 1, .most = 512},
        {"dry-run", 0, NULL,
         "Write nothing to the cluster, take no Lease, and print what berth would do. To compare "
         "with another scheduler, give that one's name to --scheduler-name.",
         .on = &options->dry_run},
        {"output", 'o', "FORMAT", "For --dry-run: text (the default), or json, an object a line.",
         .text = &options->output, .choices = line_formats},
        {"leader-elect", 0, NULL,
         "Schedule only while holding a Lease, so that other instances can stand by. The default "
         "is true.",
         .on = &options->leader_elect},
        {"lease-name", 0, "NAME", "The Lease's name. The default is berth.",
         .text = &options->lease_name},
        {"lease-namespace", 0, "NAME",
         "The Lease's namespace. The default is that of berth's pod, else the context's, else "
         "default.",
         .text = &options->lease_namespace},
        {"lease-duration", 0, "TIME",
         "How long others wait for a silent leader. The default is 15s.",
         .duration = &options->lease_times.duration},
        {"lease-renew-deadline", 0, "TIME",
         "How long a leader goes on writing without a renewal. The default is 10s.",
         .duration = &options->lease_times.renew_deadline},
        {"lease-retry-period", 0, "TIME",
         "How often the Lease is renewed or asked for. The default is 2s.",
         .duration = &options->lease_times.retry_period},
        {"log-level", 0, "LEVEL", "debug, info, warning or error. The default is info.",
         .text = &options->log_level, .choices = log_levels},
        {"log-format", 0, "FORMAT",
         "text, or json for an object on each line. The default is text.",
         .text = &options->log_format, .choices = line_formats},
    };
    const struct usage usage = {
        .verb = "run",
        .synopsis = "[flags]",
        .description = "Watch a cluster and bind the pods that name berth as their scheduler.",
        .examples = "  berth run\n"
                    "  berth run --context staging --scheduler-name batch",
        .flags = flags,
        .flag_count = ARRAY_LEN(flags),
    };

    if (!flags_parse(&usage, argc, argv, status))
        return false;
    *status = check_options(&usage, options);
    return *status == EXIT_DONE;
}

static bool is_ready(void *context)
{
    struct run *run = context;

    return run->live && live_is_ready(run->live);
}

static void end_loop(void *context)
{
    struct run *run = context;

    loop_stop(run->loop);
}

static void send_last_traces(void *context)
{
    struct run *run = context;

    if (run->tracer)
        tracer_stop(run->tracer, end_loop, run);
    else
        end_loop(run);
}

static void on_signal(void *context)
{
    struct run *run = context;

    if (run->stopping) {
        end_loop(run);
        return;
    }
    log_info("stopping");
    run->stopping = true;
    if (run->live)
        live_stop(run->live, send_last_traces, run);
    else
        end_loop(run);
}

static void on_refused(void *context, const char *cause)
{
    struct run *run = context;

    error_set(&run->error, "%s", cause);
    run->refused = true;
    on_signal(run);
}

static void log_start(const struct run *run, const struct atoms *scheduler_names)
{
    const struct kube_config *config = run->config;
    struct text names = {0};

    VECTOR_EACH (name, scheduler_names)
        text_format(&names, "%s%s", names.length ? " or " : "", *name);
    log_info("berth " BERTH_VERSION " is scheduling pods with schedulerName %s on %s, as %s",
             text_string(&names), config->server, config->origin);
    text_free(&names);
    if (run->options->node_selector && !run->options->leader_elect)
        log_warning("with --leader-elect=false it knows of no other instance, so it takes all such "
                    "pods for the nodes that match %s",
                    run->options->territory.text);
    if (run->options->dry_run)
        log_info("this is a dry run, so nothing will be written");
    if (!config->http.server.secure)
        log_warning("the server is not reached by https, so no credentials are sent");
    else if (config->http.insecure)
        log_warning("insecure-skip-tls-verify is set, so the server's identity is not checked");
}

static void log_end(const struct writer *writer)
{
    struct lane_counts all = {0};

    for (enum lane lane = 0; lane < LANE_COUNT; lane++) {
        struct lane_counts counts = writer_counts(writer, lane);

        all.sent += counts.sent;
        all.failed += counts.failed;
        all.dropped += counts.dropped + counts.pending;
    }
    log_info("stopped (binds: %" PRIu64 ", requests sent: %" PRIu64 ", failed: %" PRIu64
             ", writes dropped: %" PRIu64 ")",
             writer_counts(writer, LANE_BIND).done, all.sent, all.failed, all.dropped);
}

static void start_scheduling(void *context)
{
    struct run *run = context;
    const struct run_options *options = run->options;
    struct live_options live = {
        .max_in_flight = (size_t)options->max_in_flight,
        .lease_name = options->leader_elect && !options->dry_run ? options->lease_name : NULL,
        .lease_namespace =
            options->lease_namespace ? options->lease_namespace : run->config->namespace,
        .lease_times = options->lease_times,
        .territory = options->node_selector ? &options->territory : NULL,
        .on_refused = on_refused,
        .context = run,
        .dry_run = options->dry_run ? &run->dry_run : NULL,
    };
    struct policy *policy = reloader_load(run->reloader, &run->error);

    run->findings.json = string_equal(options->output, "json");
    run->dry_run = (struct dry_run){findings_print, &run->findings};
    if (policy)
        policy->volumes_bind_at_once = options->dry_run;
    if (!policy || !(run->engine = engine_create(policy, &run->error))) {
        end_loop(run);
        return;
    }
    log_start(run, &policy->scheduler_names);
    run->site.engine = run->engine;
    if (run->server)
        history_observe(run->site.history, run->engine);
    run->tracer = options->dry_run ? NULL : tracer_create(run->loop, run->engine);
    live.witness = tracer_witness(run->tracer);
    run->live = live_start(run->client, run->engine, &live);
    run->site.status = live_status(run->live);
    run->site.activity = live_activity(run->live);
    run->site.writer = live_writer(run->live);
    run->site.instance = live_host(run->live);
    run->site.tracer = run->tracer;
    reloader_drive(run->reloader, run->live, run->config->namespace);
}

static void guard_site(struct run *run)
{
    const struct run_options *options = run->options;
    bool on_loopback = http_server_is_on_loopback(run->server);

    if (options->require_auth || (!on_loopback && !options->no_auth))
        run->site.access = access_create(run->client);
    /* With TLS, a browser itself refuses a name that the certificate doesn't have. */
    if (on_loopback && !run->tls)
        run->site.own_host = options->address.host;
    if (!on_loopback && options->no_auth)
        log_warning("--insecure-no-auth is set, so whoever can connect sees every pod and node");
    else if (!on_loopback && !run->tls)
        log_warning("without --tls-cert-file, clients' tokens cross the network unencrypted");
}

/* False only if the user chose the address. */
static bool start_serving(struct run *run)
{
    const struct run_options *options = run->options;
    const struct http_server_options server = {options->address, run->tls, HTTP_DEFAULT_LIMITS,
                                               routes_handle, &run->site};
    struct error error;

    run->site = (struct site){
        .history = history_create(run->loop),
        .last_audit = &run->last_audit,
        .loop = run->loop,
        .started_at = loop_now(run->loop),
        .reloads = reloader_counts(run->reloader),
        .is_ready = is_ready,
        .context = run,
    };
    run->server = http_server_create(run->loop, &server, &error);
    if (run->server) {
        log_info("listening on %s:%d", options->address.host, http_server_port(run->server));
        guard_site(run);
    } else if (options->listen) {
        return error_set(&run->error, "%s", error.message);
    } else {
        log_warning("going on without /healthz, /readyz and /metrics: %s", error.message);
    }
    return true;
}

/* Any status but EXIT_DONE comes with an error. */
static int schedule(struct run *run)
{
    const struct run_options *options = run->options;
    const struct reload_options sources = {
        .files = {options->configs.items, options->configs.count},
        .config_maps = {options->config_maps.items, options->config_maps.count},
        .scheduler_names = {options->scheduler_names.items, options->scheduler_names.count},
    };

    run->reloader = reloader_create(&sources, &run->error);
    if (!run->reloader)
        return EXIT_BAD_INPUT;
    if (options->tls_key &&
        !(run->tls = tls_create(options->tls_certificate, options->tls_key, &run->error)))
        return EXIT_BAD_INPUT;
    run->config = kube_config_find(options->kubeconfig, options->context, &run->error);
    if (!run->config || !(run->client = kube_client_create(run->loop, run->config, &run->error)))
        return EXIT_BAD_INPUT;
    loop_on_signal(run->loop, SIGTERM, on_signal, run);
    loop_on_signal(run->loop, SIGINT, on_signal, run);
    reloader_start(run->reloader, run->client, start_scheduling, run);
    if (!start_serving(run))
        return EXIT_FAILED;
    loop_run(run->loop);
    if (run->live && options->dry_run)
        findings_log_sum(&run->findings);
    else if (run->live)
        log_end(live_writer(run->live));
    return (run->live || run->stopping) && !run->refused ? EXIT_DONE : EXIT_BAD_INPUT;
}

static int run_with(const struct run_options *options)
{
    struct run run = {.options = options, .loop = loop_create()};
    bool logs_json = string_equal(options->log_format, "json");

    log_set_format(logs_json ? LOG_FORMAT_JSON : LOG_FORMAT_TEXT);
    for (enum log_level level = 0; log_levels[level]; level++) {
        if (string_equal(options->log_level, log_levels[level]))
            log_set_level(level);
    }

    int status = schedule(&run);

    if (status != EXIT_DONE && logs_json)
        log_error("%s", run.error.message);
    else if (status != EXIT_DONE)
        command_say("%s", run.error.message);
    http_server_destroy(run.server);
    access_destroy(run.site.access);
    tls_destroy(run.tls);
    reloader_destroy(run.reloader);
    live_destroy(run.live);
    tracer_destroy(run.tracer);
    engine_destroy(run.engine);
    history_destroy(run.site.history);
    kube_client_destroy(run.client);
    kube_config_free(run.config);
    loop_destroy(run.loop);
    return status;
}

int run_command(int argc, char **argv)
{
    struct run_options options = {
        .log_level = "info",
        .log_format = "text",
        .max_in_flight = 64,
        .leader_elect = true,
        .lease_name = "berth",
        .lease_times = {SECONDS(15), .renew_deadline = SECONDS(10), .retry_period = SECONDS(2)},
    };
    int status = EXIT_DONE;

    if (parse_options(argc, argv, &options, &status))
        status = run_with(&options);
    vector_free(&options.configs);
    vector_free(&options.config_maps);
    vector_free(&options.scheduler_names);
    arena_free(&options.arena);
    return status;
}
