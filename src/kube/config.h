/* config.h - where the API server is and who berth is to it, found as kubectl finds them.
 * A config's arena holds all of it. */
#pragma once

#include "net/http.h"

struct exec_plugin {
    const char *api_version;
    const char **arguments;   /* ended by NULL; the first is the command */
    const char **environment; /* likewise, with KUBERNETES_EXEC_INFO */
    const char *install_hint; /* may be NULL */
};

/* Whatever doesn't apply is NULL. */
struct kube_user {
    const char *authorization; /* the header's value, for a fixed token or a password */
    const char *token_file;    /* beats that, and is read again from time to time */
    const char *certificate;   /* PEM, as first read */
    const char *key;
    const char *certificate_file; /* where those came from, to be read again */
    const char *key_file;
    const struct exec_plugin *exec;
    SLICE(const char *) impersonation; /* whole headers */
};

struct kube_config {
    struct arena arena;
    const char *origin;    /* for the log: `context "prod"` */
    const char *server;    /* for the log */
    const char *namespace; /* the pod's own or the context's, else "default" */
    struct http_settings http;
    struct kube_user user;
};

/* Uses the first that there is of: the file, $KUBECONFIG, the pod's service account (unless a
 * context is named) and ~/.kube/config. The file and the context may be NULL. */
struct kube_config *kube_config_find(const char *file, const char *context, struct error *error);
/* Merges the files, in which the first to define a thing wins. */
struct kube_config *kube_config_from_files(const char *const *paths, size_t count,
                                           const char *context, struct error *error);
/* The folder holds a service account's ca.crt, token and namespace. */
struct kube_config *kube_config_in_cluster(const char *host, const char *port, const char *folder,
                                           struct error *error);
/* Accepts NULL. */
void kube_config_free(struct kube_config *config);
