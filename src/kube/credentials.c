#include "kube/credentials.h"

#include "base/log.h"
#include "codec/json.h"
#include "codec/time.h"
#include "kube/secret.h"
#include "net/process.h"

#define FILE_LIFETIME SECONDS(50)
#define PLUGIN_TIMEOUT SECONDS(60)

struct credentials {
    struct loop *loop;
    const struct kube_user *user;
    struct http_client *http;
    credentials_callback on_fetched;
    void *context;
    struct text header;
    millis expires; /* on the loop's clock */
    uint64_t generation;
    bool fetching;
    struct timer *start; /* of the plugin, so that even a failure to start comes from the loop */
    struct process *plugin;
};

static bool set_token(struct credentials *credentials, struct arena *scratch, const char *token,
                      struct error *error)
{
    const char *clean = secret_clean_token(scratch, token, error);

    if (!clean)
        return false;
    text_truncate(&credentials->header, 0);
    text_format(&credentials->header, "Authorization: Bearer %s", clean);
    return true;
}

static bool set_key_pair(struct credentials *credentials, const char *certificate, const char *key,
                         struct error *error)
{
    if (!secret_check_key_pair(certificate, key, error))
        return false;
    http_client_set_certificate(credentials->http, certificate, key);
    return true;
}

static bool read_token_file(struct credentials *credentials, struct arena *scratch,
                            struct error *error)
{
    const char *path = credentials->user->token_file;
    const char *token = secret_read_file(scratch, path, error);

    return token &&
           (set_token(credentials, scratch, token, error) || error_wrap(error, "%s", path));
}

static bool read_key_pair_files(struct credentials *credentials, struct arena *scratch,
                                struct error *error)
{
    const struct kube_user *user = credentials->user;
    const char *certificate = secret_read_file(scratch, user->certificate_file, error);
    const char *key = certificate ? secret_read_file(scratch, user->key_file, error) : NULL;

    return key && (set_key_pair(credentials, certificate, key, error) ||
                   error_wrap(error, "%s", user->certificate_file));
}

static bool read_files(struct credentials *credentials, struct error *error)
{
    const struct kube_user *user = credentials->user;
    struct arena scratch = {0};
    bool read = !user->token_file || read_token_file(credentials, &scratch, error);

    if (user->certificate_file && user->key_file)
        read = read_key_pair_files(credentials, &scratch, error) && read;
    arena_free(&scratch);
    credentials->expires = loop_now(credentials->loop) + FILE_LIFETIME;
    credentials->generation++;
    return read;
}

static bool take_answer(struct credentials *credentials, struct arena *scratch, const char *output,
                        struct error *error)
{
    const char *version = credentials->user->exec->api_version;
    const struct value *answer = json_parse(scratch, output, strlen(output), error);
    const struct value *status = value_get(answer, "status");
    const char *token = value_text_at(status, "token");
    const char *certificate = value_text_at(status, "clientCertificateData");
    const char *key = value_text_at(status, "clientKeyData");
    const char *expiry = value_text_at(status, "expirationTimestamp");
    bool has_token = token && *token;
    bool has_certificate = certificate && *certificate;
    millis expires = NEVER;

    if (!string_equal(value_text_at(answer, "apiVersion"), version))
        return error_set(error, "it did not print an ExecCredential of %s", version);
    if (!has_token && !has_certificate)
        return error_set(error, "it gave neither a token nor a certificate");
    if (expiry && !time_parse(expiry, &expires))
        return error_set(error, "its expirationTimestamp is not a time");
    text_truncate(&credentials->header, 0);
    http_client_set_certificate(credentials->http, NULL, NULL);
    if ((has_token && !set_token(credentials, scratch, token, error)) ||
        (has_certificate && !set_key_pair(credentials, certificate, key ? key : "", error)))
        return false;
    credentials->expires = saturating_add(expires - wall_clock(), loop_now(credentials->loop));
    credentials->generation++;
    return true;
}

static void on_plugin_done(void *context, const char *output, const char *failure)
{
    struct credentials *credentials = context;
    struct arena scratch = {0};
    struct error error;
    bool fetched = failure ? error_set(&error, "%s", failure)
                           : take_answer(credentials, &scratch, output, &error);

    arena_free(&scratch);
    credentials->plugin = NULL;
    credentials->fetching = false;
    if (!fetched)
        error_wrap(&error, "the credential plugin %s failed",
                   credentials->user->exec->arguments[0]);
    credentials->on_fetched(credentials->context, fetched ? NULL : error.message);
}

static void start_plugin(void *context)
{
    struct credentials *credentials = context;
    const struct exec_plugin *exec = credentials->user->exec;
    struct process_request request = {
        .arguments = exec->arguments,
        .environment = exec->environment,
        .timeout = PLUGIN_TIMEOUT,
        .on_done = on_plugin_done,
        .context = credentials,
    };
    struct error cause;
    struct error hinted;

    credentials->plugin = process_start(credentials->loop, &request, &cause);
    if (credentials->plugin)
        return;
    if (exec->install_hint)
        error_set(&hinted, "%s. %s", cause.message, exec->install_hint);
    on_plugin_done(credentials, "", exec->install_hint ? hinted.message : cause.message);
}

struct credentials *credentials_create(struct loop *loop, const struct kube_user *user,
                                       struct http_client *http, credentials_callback on_fetched,
                                       void *context, struct error *error)
{
    struct credentials *credentials = xmalloc(sizeof(*credentials));

    *credentials = (struct credentials){
        .loop = loop,
        .user = user,
        .http = http,
        .on_fetched = on_fetched,
        .context = context,
        .start = timer_new(loop, start_plugin, credentials),
    };
    http_client_set_certificate(http, user->certificate, user->key);
    if (user->authorization) {
        text_format(&credentials->header, "Authorization: %s", user->authorization);
    } else if (user->token_file && !read_files(credentials, error)) {
        credentials_destroy(credentials);
        return NULL;
    }
    return credentials;
}

void credentials_destroy(struct credentials *credentials)
{
    if (!credentials)
        return;
    process_cancel(credentials->plugin);
    timer_free(credentials->start);
    text_free(&credentials->header);
    free(credentials);
}

bool credentials_ready(struct credentials *credentials)
{
    struct error error;

    if (loop_now(credentials->loop) < credentials->expires)
        return true;
    if (!credentials->user->exec) {
        if (!read_files(credentials, &error))
            log_warning("keeping the old credentials: %s", error.message);
        return true;
    }
    if (!credentials->fetching)
        timer_defer(credentials->start);
    credentials->fetching = true;
    return false;
}

const char *credentials_header(const struct credentials *credentials)
{
    return credentials->header.length ? credentials->header.bytes : NULL;
}

uint64_t credentials_generation(const struct credentials *credentials)
{
    return credentials->generation;
}

void credentials_refused(struct credentials *credentials, uint64_t generation)
{
    if (generation == credentials->generation)
        credentials->expires = 0;
}
