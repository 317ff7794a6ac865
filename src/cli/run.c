/* run.c - `berth run`: the scheduler, on a cluster. */
#include <inttypes.h>
#include <signal.h>

#include "base/log.h"
#include "cli/commands.h"
#include "cli/findings.h"
#include "cli/run_options.h"
#include "live/reload.h"
#include "serve/access.h"
#include "serve/history.h"
#include "serve/routes.h"
#include "serve/tracing/tracer.h"

struct run {
    const struct run_options *options;
    struct reloader *reloader;
    struct loop *loop;
    struct kube_config *config;
    struct kube_client *client;
    struct engine *engine;
    struct website site;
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

    run->site = (struct website){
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
    log_set_level(run_options_log_level(options));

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
    struct run_options options;
    int status = EXIT_DONE;

    if (run_options_parse(&options, argc, argv, &status))
        status = run_with(&options);
    run_options_free(&options);
    return status;
}
