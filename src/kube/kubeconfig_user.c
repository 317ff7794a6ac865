/* kubeconfig_user.c - a kubeconfig's user: tokens, certificates, plugins and impersonation. */
#include "codec/json_writer.h"
#include "kube/kubeconfig.h"
#include "kube/secret.h"

static bool read_authorization(const struct kubeconfig_entry *entry, struct kube_user *user,
                               struct error *error)
{
    struct arena *arena = entry->arena;
    const char *token;
    const char *name;
    const char *password;
    struct error cause;

    if (!kubeconfig_string(entry->body, "token", &token, error) ||
        !kubeconfig_string(entry->body, "tokenFile", &user->token_file, error) ||
        !kubeconfig_string(entry->body, "username", &name, error) ||
        !kubeconfig_string(entry->body, "password", &password, error))
        return false;
    user->token_file = kubeconfig_path(entry, user->token_file);
    if (name && (token || user->token_file))
        return value_fail(entry->body, error, "give a token or a username, not both");
    if (name) {
        const char *pair = arena_format(arena, "%s:%s", name, password ? password : "");

        user->authorization = arena_format(arena, "Basic %s", secret_encode_base64(arena, pair));
    } else if (token) {
        token = secret_clean_token(arena, token, &cause);
        if (!token)
            return value_fail(value_get(entry->body, "token"), error, "%s", cause.message);
        user->authorization = arena_format(arena, "Bearer %s", token);
    }
    return true;
}

static bool read_certificate(const struct kubeconfig_entry *entry, struct kube_user *user,
                             struct error *error)
{
    struct error cause;

    if (!kubeconfig_secret(entry, "client-certificate", &user->certificate, &user->certificate_file,
                           error) ||
        !kubeconfig_secret(entry, "client-key", &user->key, &user->key_file, error))
        return false;
    if (!user->certificate != !user->key)
        return value_fail(entry->body, error, "client-certificate and client-key go together");
    if (user->certificate && !secret_check_key_pair(user->certificate, user->key, &cause))
        return value_fail(entry->body, error, "%s", cause.message);
    return true;
}

/* The value is a string, an array of them, or absent. The user has room for the headers. */
static bool add_headers(struct arena *arena, struct kube_user *user, const char *name,
                        const struct value *value, struct error *error)
{
    bool is_array = value && value->type == VALUE_ARRAY;

    for (const struct value *item = is_array ? value->first : value; item;
         item = is_array ? item->next : NULL) {
        const char *text = "";

        if (!value_as_string(item, &text, error))
            return false;
        if (strpbrk(text, "\r\n"))
            return value_fail(item, error, "must be one line");
        if (*text)
            user->impersonation.items[user->impersonation.count++] =
                arena_format(arena, "Impersonate-%s: %s", name, text);
    }
    return true;
}

static size_t count_values(const struct value *value)
{
    return value ? 1 + value->count : 0;
}

static bool read_impersonation(const struct kubeconfig_entry *entry, struct kube_user *user,
                               struct error *error)
{
    const struct value *name = value_get(entry->body, "as");
    const struct value *uid = value_get(entry->body, "as-uid");
    const struct value *groups = value_get(entry->body, "as-groups");
    const struct value *extra = value_get(entry->body, "as-user-extra");
    size_t most = count_values(name) + count_values(uid) + count_values(groups);
    struct text header = {0};

    VALUE_EACH (values, extra)
        most += count_values(values);
    user->impersonation.items = arena_alloc(entry->arena, most, sizeof(const char *));

    bool valid = value_check_object(extra, error) &&
                 add_headers(entry->arena, user, "User", name, error) &&
                 add_headers(entry->arena, user, "Uid", uid, error) &&
                 add_headers(entry->arena, user, "Group", groups, error);

    for (const struct value *values = value_first(extra); valid && values; values = values->next) {
        text_truncate(&header, 0);
        text_append(&header, "Extra-");
        url_append_escaped(&header, values->key);
        valid = add_headers(entry->arena, user, header.bytes, values, error);
    }
    text_free(&header);
    return valid;
}

static void write_cluster_info(struct json_writer *json, const struct value *cluster,
                               struct kube_config *config)
{
    const struct http_settings *http = &config->http;
    bool has_extension;
    const struct value *extension =
        kubeconfig_named(value_get(cluster, "extensions"), "client.authentication.k8s.io/exec",
                         "extension", &has_extension);

    json_begin_object(json, "cluster");
    json_string(json, "server", config->server);
    if (http->server_name)
        json_string(json, "tls-server-name", http->server_name);
    if (http->insecure)
        json_bool(json, "insecure-skip-tls-verify", true);
    if (http->authority)
        json_string(json, "certificate-authority-data",
                    secret_encode_base64(&config->arena, http->authority));
    if (http->proxy)
        json_string(json, "proxy-url", http->proxy);
    if (has_extension)
        json_value(json, "config", extension);
    json_end_object(json);
}

/* The cluster is NULL unless the plugin has asked to be told about it. */
static const char *exec_info_variable(const char *api_version, const struct value *cluster,
                                      struct kube_config *config)
{
    struct text info = {0};
    struct json_writer json = {.out = &info};

    json_begin_object(&json, NULL);
    json_string(&json, "kind", "ExecCredential");
    json_string(&json, "apiVersion", api_version);
    json_begin_object(&json, "spec");
    if (cluster)
        write_cluster_info(&json, cluster, config);
    json_bool(&json, "interactive", false);
    json_end_object(&json);
    json_end_object(&json);

    const char *variable = arena_format(&config->arena, "KUBERNETES_EXEC_INFO=%s", info.bytes);

    text_free(&info);
    return variable;
}

static bool read_command(const struct kubeconfig_entry *entry, const struct value *exec,
                         struct exec_plugin *plugin, struct error *error)
{
    const struct value *arguments = value_get(exec, "args");
    const char *command;
    size_t count = 0;

    if (!kubeconfig_string(exec, "command", &command, error) ||
        !value_check_array(arguments, error))
        return false;
    if (!command)
        return value_fail(exec, error, "it has no command");
    plugin->arguments = arena_alloc(entry->arena, count_values(arguments) + 2, sizeof(char *));
    plugin->arguments[count++] = strchr(command, '/') ? kubeconfig_path(entry, command) : command;
    VALUE_EACH (argument, arguments) {
        plugin->arguments[count] = "";
        if (!value_as_string(argument, &plugin->arguments[count++], error))
            return false;
    }
    return true;
}

static bool read_environment(struct arena *arena, const struct value *variables, const char *info,
                             struct exec_plugin *plugin, struct error *error)
{
    size_t count = 0;

    if (!value_check_array(variables, error))
        return false;
    plugin->environment = arena_alloc(arena, count_values(variables) + 2, sizeof(char *));
    plugin->environment[count++] = info;
    VALUE_EACH (variable, variables) {
        const char *name;
        const char *value;

        if (!kubeconfig_string(variable, "name", &name, error) ||
            !kubeconfig_string(variable, "value", &value, error))
            return false;
        if (!name)
            return value_fail(variable, error, "it has no name");
        plugin->environment[count++] = arena_format(arena, "%s=%s", name, value ? value : "");
    }
    return true;
}

static bool read_exec(const struct kubeconfig_entry *entry, const struct value *exec,
                      const struct value *cluster, struct kube_config *config, struct error *error)
{
    static const char *const versions[] = {"client.authentication.k8s.io/v1",
                                           "client.authentication.k8s.io/v1beta1", NULL};
    struct exec_plugin *plugin = arena_new(entry->arena, struct exec_plugin);
    bool wants_cluster = false;
    int version = 0;

    if (!value_check_object(exec, error) || !value_require(exec, "apiVersion", error) ||
        !value_as_choice(value_get(exec, "apiVersion"), versions, &version, error) ||
        !value_as_bool(value_get(exec, "provideClusterInfo"), &wants_cluster, error) ||
        !kubeconfig_string(exec, "installHint", &plugin->install_hint, error))
        return false;
    if (string_equal(value_text_at(exec, "interactiveMode"), "Always"))
        return value_fail(value_get(exec, "interactiveMode"), error,
                          "berth gives a plugin no terminal, so it can't be Always");
    plugin->api_version = versions[version];
    config->user.exec = plugin;

    const char *info =
        exec_info_variable(versions[version], wants_cluster ? cluster : NULL, config);

    return read_command(entry, exec, plugin, error) &&
           read_environment(entry->arena, value_get(exec, "env"), info, plugin, error);
}

bool kubeconfig_read_user(const struct kubeconfig_entry *user, const struct value *cluster,
                          struct kube_config *config, struct error *error)
{
    const struct value *provider = value_get(user->body, "auth-provider");
    const struct value *exec = value_get(user->body, "exec");
    struct kube_user *out = &config->user;

    if (provider)
        return value_fail(provider, error, "not supported: use the provider's exec plugin");
    if (!read_authorization(user, out, error) || !read_certificate(user, out, error) ||
        !read_impersonation(user, out, error))
        return false;
    if (!exec || out->authorization || out->token_file || out->certificate)
        return true;
    return read_exec(user, exec, cluster, config, error);
}
