#include "cli/run_options.h"

#include "cli/commands.h"
#include "cli/configure.h"
#include "dialect/kubernetes/names.h"
#include "dialect/kubernetes/selector_text.h"
#include "live/peers.h"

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

static const struct run_options defaults = {
    .log_level = "info",
    .log_format = "text",
    .max_in_flight = 64,
    .leader_elect = true,
    .lease_name = "berth",
    .lease_times = {SECONDS(15), .renew_deadline = SECONDS(10), .retry_period = SECONDS(2)},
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

bool run_options_parse(struct run_options *options, int argc, char **argv, int *status)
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
         "the names that the configuration brings.",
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

    *options = defaults;
    if (!flags_parse(&usage, argc, argv, status))
        return false;
    *status = check_options(&usage, options);
    return *status == EXIT_DONE;
}

void run_options_free(struct run_options *options)
{
    vector_free(&options->configs);
    vector_free(&options->config_maps);
    vector_free(&options->scheduler_names);
    arena_free(&options->arena);
}

enum log_level run_options_log_level(const struct run_options *options)
{
    for (enum log_level level = 0; log_levels[level]; level++) {
        if (string_equal(options->log_level, log_levels[level]))
            return level;
    }
    return LOG_LEVEL_INFO;
}
