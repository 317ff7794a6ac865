/* run_options.h - the flags of `berth run`, read and checked. Strings are borrowed from argv. */
#pragma once

#include "base/log.h"
#include "cli/flags.h"
#include "kube/lease.h"
#include "model/instance.h"
#include "net/server.h"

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

/* As flags_parse. The options must be freed either way. */
bool run_options_parse(struct run_options *options, int argc, char **argv, int *status);
void run_options_free(struct run_options *options);

enum log_level run_options_log_level(const struct run_options *options);
