#include "kube/kubeconfig.h"

#include "codec/binary.h"
#include "codec/document.h"
#include "kube/secret.h"

struct source {
    const char *path;
    const struct value *root;
};

struct sources {
    struct source *items;
    size_t count;
};

bool kubeconfig_string(const struct value *object, const char *key, const char **out,
                       struct error *error)
{
    *out = NULL;
    if (!value_as_string(value_get(object, key), out, error))
        return false;
    if (*out && !**out)
        *out = NULL;
    return true;
}

const char *kubeconfig_path(const struct kubeconfig_entry *entry, const char *path)
{
    const char *slash = strrchr(entry->file, '/');

    if (!path || *path == '/' || !slash)
        return path;
    return arena_format(entry->arena, "%.*s/%s", (int)(slash - entry->file), entry->file, path);
}

bool kubeconfig_secret(const struct kubeconfig_entry *entry, const char *key, const char **content,
                       const char **path, struct error *error)
{
    const char *data_key = arena_format(entry->arena, "%s-data", key);
    const char *data;
    struct error cause;

    if (!kubeconfig_string(entry->body, key, path, error) ||
        !kubeconfig_string(entry->body, data_key, &data, error))
        return false;
    if (*path && data)
        return value_fail(entry->body, error, "give %s or %s, not both", key, data_key);
    if (!*path && !data)
        return true;
    *path = kubeconfig_path(entry, *path);
    *content = data ? base64_decode(entry->arena, data, &(size_t){0}, &cause)
                    : secret_read_file(entry->arena, *path, &cause);
    return *content ||
           value_fail(value_get(entry->body, data ? data_key : key), error, "%s", cause.message);
}

const struct value *kubeconfig_named(const struct value *array, const char *name, const char *key,
                                     bool *found)
{
    *found = false;
    VALUE_EACH (item, array) {
        *found = string_equal(value_text_at(item, "name"), name);
        if (*found)
            return value_get(item, key);
    }
    return NULL;
}

static bool check_source(const struct value *root, struct error *error)
{
    static const char *const lists[] = {"clusters", "contexts", "users"};
    const char *kind = value_text_at(root, "kind");

    if (root->type == VALUE_NULL)
        return true;
    if (!value_check_object(root, error))
        return false;
    if (kind && !string_equal(kind, "Config"))
        return value_fail(root, error, "this is a %s, not a kubeconfig", kind);
    for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
        if (!value_check_array(value_get(root, lists[i]), error))
            return false;
    }
    return true;
}

/* The noun is "cluster", "context" or "user". */
static bool find_entry(const struct sources *sources, const char *noun, const char *name,
                       struct kubeconfig_entry *out, struct error *error)
{
    const char *list = arena_format(out->arena, "%ss", noun);

    VECTOR_EACH (source, sources) {
        bool found;

        out->file = source->path;
        out->body = kubeconfig_named(value_get(source->root, list), name, noun, &found);
        if (found)
            return value_check_object(out->body, error) || error_in_file(error, out->file);
    }
    return error_set(error, "no %s named \"%s\" in %s%s", noun, name, sources->items[0].path,
                     sources->count > 1 ? " or the files after it" : "");
}

static bool is_proxy_url(const char *url)
{
    return string_starts_with(url, "http://") || string_starts_with(url, "https://") ||
           string_starts_with(url, "socks5://");
}

static bool read_cluster(const struct kubeconfig_entry *entry, struct kube_config *config,
                         struct error *error)
{
    const struct value *body = entry->body;
    struct http_settings *http = &config->http;
    const char *authority_file;
    struct error cause;

    if (!kubeconfig_string(body, "server", &config->server, error) ||
        !kubeconfig_string(body, "tls-server-name", &http->server_name, error) ||
        !kubeconfig_string(body, "proxy-url", &http->proxy, error) ||
        !value_as_bool(value_get(body, "insecure-skip-tls-verify"), &http->insecure, error) ||
        !kubeconfig_secret(entry, "certificate-authority", &http->authority, &authority_file,
                           error))
        return false;
    if (!config->server)
        return body ? value_fail(body, error, "it has no server")
                    : error_set(error, "the cluster has no server");
    if (!url_parse(config->server, entry->arena, &http->server, &cause))
        return value_fail(value_get(body, "server"), error, "%s", cause.message);
    if (http->proxy && !is_proxy_url(http->proxy))
        return value_fail(value_get(body, "proxy-url"), error,
                          "must start with http://, https:// or socks5://");
    if (http->authority && http->insecure)
        return value_fail(body, error,
                          "give a certificate authority or insecure-skip-tls-verify, not both");
    if (http->authority && !secret_check_certificate(http->authority, &cause))
        return value_fail(body, error, "certificate-authority: %s", cause.message);
    return true;
}

static bool read_context(const struct sources *sources, const char *name,
                         struct kube_config *config, struct error *error)
{
    struct kubeconfig_entry context = {.arena = &config->arena};
    struct kubeconfig_entry cluster = context;
    struct kubeconfig_entry user = context;
    const char *cluster_name;
    const char *user_name;

    if (!find_entry(sources, "context", name, &context, error))
        return false;
    if (!kubeconfig_string(context.body, "cluster", &cluster_name, error) ||
        !kubeconfig_string(context.body, "user", &user_name, error) ||
        !kubeconfig_string(context.body, "namespace", &config->namespace, error))
        return error_in_file(error, context.file);
    if (!cluster_name)
        return error_set(error, "%s: context \"%s\" names no cluster", context.file, name);
    if (!find_entry(sources, "cluster", cluster_name, &cluster, error) ||
        (user_name && !find_entry(sources, "user", user_name, &user, error)))
        return false;
    if (!read_cluster(&cluster, config, error))
        return error_in_file(error, cluster.file);
    /* Credentials never travel in the clear. */
    if (config->http.server.secure && user.body &&
        !kubeconfig_read_user(&user, cluster.body, config, error))
        return error_in_file(error, user.file);
    if (!config->namespace)
        config->namespace = "default";
    config->origin = arena_format(&config->arena, "context \"%s\"", name);
    return true;
}

static bool read_files(const char *const *paths, size_t count, const char *context,
                       struct kube_config *config, struct error *error)
{
    struct sources sources;

    arena_slice(&config->arena, &sources, count);
    for (size_t i = 0; i < count; i++) {
        const struct value *root = document_load_file(&config->arena, paths[i], error);

        if (!root)
            return false;
        if (!check_source(root, error) ||
            (!context && !kubeconfig_string(root, "current-context", &context, error)))
            return error_in_file(error, paths[i]);
        sources.items[i] = (struct source){paths[i], root};
    }
    if (!context)
        return error_set(error, "%s has no current-context: set one, or give --context", paths[0]);
    return read_context(&sources, context, config, error);
}

struct kube_config *kube_config_from_files(const char *const *paths, size_t count,
                                           const char *context, struct error *error)
{
    struct kube_config *config = xcalloc(1, sizeof(*config));

    if (read_files(paths, count, context, config, error))
        return config;
    kube_config_free(config);
    return NULL;
}
