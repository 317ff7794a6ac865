#include "kube/config.h"

#include <errno.h>
#include <unistd.h>

#include "kube/secret.h"

#define SERVICE_ACCOUNT_FOLDER "/var/run/secrets/kubernetes.io/serviceaccount"

void kube_config_free(struct kube_config *config)
{
    if (!config)
        return;
    arena_free(&config->arena);
    free(config);
}

static bool read_service_account(struct kube_config *config, const char *folder,
                                 struct error *error)
{
    struct arena *arena = &config->arena;
    char *name = secret_read_file(arena, arena_format(arena, "%s/namespace", folder), error);

    if (name)
        name = secret_clean_token(arena, name, error);
    config->namespace = name ? name : "default";
    config->user.token_file = arena_format(arena, "%s/token", folder);
    config->http.authority =
        secret_read_file(arena, arena_format(arena, "%s/ca.crt", folder), error);
    return config->http.authority && secret_check_certificate(config->http.authority, error);
}

struct kube_config *kube_config_in_cluster(const char *host, const char *port, const char *folder,
                                           struct error *error)
{
    struct kube_config *config = xcalloc(1, sizeof(*config));
    struct arena *arena = &config->arena;

    config->origin = "the pod's service account";
    config->server = strchr(host, ':') ? arena_format(arena, "https://[%s]:%s", host, port)
                                       : arena_format(arena, "https://%s:%s", host, port);
    if (url_parse(config->server, arena, &config->http.server, error) &&
        read_service_account(config, folder, error))
        return config;
    error_wrap(error, "%s", config->origin);
    kube_config_free(config);
    return NULL;
}

static bool is_missing(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

static struct kube_config *from_list(const char *list, const char *context, struct error *error)
{
    VECTOR(const char *) paths = {0};
    struct kube_config *config = NULL;
    char *copy = xstrdup(list);
    char *rest = NULL;

    for (char *path = strtok_r(copy, ":", &rest); path; path = strtok_r(NULL, ":", &rest)) {
        if (!is_missing(path))
            vector_push(&paths, path);
    }
    if (paths.count)
        config = kube_config_from_files(paths.items, paths.count, context, error);
    else
        error_set(error, "KUBECONFIG names no file that exists: %s", list);
    vector_free(&paths);
    free(copy);
    return config;
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

static struct kube_config *from_home(const char *context, struct error *error)
{
    const char *home = variable("HOME");
    struct kube_config *config = NULL;
    struct text path = {0};

    text_format(&path, "%s/.kube/config", home ? home : "");
    if (home && !is_missing(path.bytes))
        config = kube_config_from_files(&(const char *){path.bytes}, 1, context, error);
    else
        error_set(error, "no cluster to connect to: give --kubeconfig, set KUBECONFIG, create "
                         "~/.kube/config, or run berth in a pod");
    text_free(&path);
    return config;
}

struct kube_config *kube_config_find(const char *file, const char *context, struct error *error)
{
    const char *list = variable("KUBECONFIG");
    const char *host = variable("KUBERNETES_SERVICE_HOST");
    const char *port = variable("KUBERNETES_SERVICE_PORT");

    if (file)
        return kube_config_from_files(&file, 1, context, error);
    if (list)
        return from_list(list, context, error);
    if (host && port && !context)
        return kube_config_in_cluster(host, port, SERVICE_ACCOUNT_FOLDER, error);
    return from_home(context, error);
}
