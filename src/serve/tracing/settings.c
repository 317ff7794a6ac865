#include "serve/tracing/settings.h"

#include <ctype.h>
#include <curl/curl.h>
#include <inttypes.h>
#include <strings.h>

#include "base/log.h"
#include "codec/source.h"

#define DEFAULT_ENDPOINT "http://localhost:4318"
#define HEADER_NAME_MARKS "!#$%&'*+-.^_`|~"

enum {
    MAX_MILLIS = 3600 * 1000,
    MAX_SPANS = 1 << 20,
};

struct variable {
    const char *name;
    const char *value; /* NULL if it is unset or blank */
};

static char *trimmed(struct arena *arena, const char *start, size_t length)
{
    while (length && isspace((unsigned char)*start)) {
        start++;
        length--;
    }
    while (length && isspace((unsigned char)start[length - 1]))
        length--;
    return arena_copy_bytes(arena, start, length);
}

static struct variable variable(struct arena *arena, const char *name)
{
    const char *raw = getenv(name);
    const char *value = raw ? trimmed(arena, raw, strlen(raw)) : "";

    return (struct variable){name, *value ? value : NULL};
}

/* The one for traces goes before the one for all signals. */
static struct variable exporter_variable(struct arena *arena, const char *suffix)
{
    struct variable own =
        variable(arena, arena_format(arena, "OTEL_EXPORTER_OTLP_TRACES_%s", suffix));

    return own.value ? own : variable(arena, arena_format(arena, "OTEL_EXPORTER_OTLP_%s", suffix));
}

static bool says(struct variable variable, const char *word)
{
    return variable.value && strcasecmp(variable.value, word) == 0;
}

static int64_t read_number(struct variable variable, int64_t fallback, int64_t most)
{
    int64_t number = fallback;

    if (!variable.value ||
        (parse_whole_number(variable.value, &number) && number >= 1 && number <= most))
        return number;
    log_warning("%s must be a whole number from 1 to %" PRId64 ", so %" PRId64 " is used",
                variable.name, most, fallback);
    return fallback;
}

/* NULL if it would hold a NUL. */
static const char *percent_decoded(struct arena *arena, const char *encoded)
{
    int length = 0;
    char *decoded = curl_easy_unescape(NULL, encoded, 0, &length);
    bool whole = decoded && strlen(decoded) == (size_t)length;
    const char *copy = whole ? arena_copy(arena, decoded) : NULL;

    curl_free(decoded);
    return copy;
}

static void set_attribute(struct attributes *list, struct arena *arena, const char *key,
                          const char *text)
{
    VECTOR_EACH (attribute, list) {
        if (string_equal(attribute->key, key)) {
            attribute->text = text;
            return;
        }
    }
    *arena_append(arena, list) = (struct attribute){key, .text = text};
}

/* "key=value,key=value". The error quotes nothing, since a value may be a secret. */
static bool read_pairs(struct variable variable, struct arena *arena, struct attributes *out,
                       struct error *error)
{
    size_t place = 0;

    for (const char *rest = variable.value; rest && *rest; rest += *rest == ',') {
        size_t length = strcspn(rest, ",");
        const char *pair = trimmed(arena, rest, length);
        const char *equals = strchr(pair, '=');

        rest += length;
        place++;
        if (!*pair)
            continue;

        const char *value =
            equals ? percent_decoded(arena, trimmed(arena, equals + 1, strlen(equals + 1))) : NULL;

        if (!value || equals == pair)
            return error_set(error, "item %zu of %s is not key=value", place, variable.name);
        set_attribute(out, arena, trimmed(arena, pair, (size_t)(equals - pair)), value);
    }
    return true;
}

static bool is_header(const struct attribute *pair)
{
    for (const char *at = pair->key; *at; at++) {
        if (!isalnum((unsigned char)*at) && !strchr(HEADER_NAME_MARKS, *at))
            return false;
    }
    for (const char *at = pair->text; *at; at++) {
        if (iscntrl((unsigned char)*at))
            return false;
    }
    return true;
}

static bool read_headers(struct trace_settings *settings, struct arena *arena, struct error *error)
{
    struct variable headers = exporter_variable(arena, "HEADERS");
    struct attributes pairs = {0};

    if (!read_pairs(headers, arena, &pairs, error))
        return false;
    VECTOR_EACH (pair, &pairs) {
        if (!is_header(pair))
            return error_set(error, "%s has a character that no header may have", headers.name);
        *arena_append(arena, &settings->headers) =
            arena_format(arena, "%s: %s", pair->key, pair->text);
    }
    *arena_append(arena, &settings->headers) = settings->encoding == OTLP_JSON
                                                   ? "Content-Type: application/json"
                                                   : "Content-Type: application/x-protobuf";
    *arena_append(arena, &settings->headers) = "Expect:"; /* libcurl would wait for a 100 */
    *arena_append(arena, &settings->headers) = NULL;
    return true;
}

static bool read_protocol(struct trace_settings *settings, struct arena *arena, struct error *error)
{
    struct variable protocol = exporter_variable(arena, "PROTOCOL");
    struct variable compression = exporter_variable(arena, "COMPRESSION");

    if (says(protocol, "http/json"))
        settings->encoding = OTLP_JSON;
    else if (protocol.value && !says(protocol, "http/protobuf"))
        return error_set(error, "%s is %s, and berth speaks only http/protobuf and http/json",
                         protocol.name, protocol.value);
    if (compression.value && !says(compression, "none"))
        log_warning("%s is ignored: berth sends traces uncompressed", compression.name);
    return true;
}

static bool read_endpoint(struct trace_settings *settings, struct arena *arena, struct error *error)
{
    struct variable endpoint = exporter_variable(arena, "ENDPOINT");
    const char *url = endpoint.value ? endpoint.value : DEFAULT_ENDPOINT;
    const char *after_scheme = strstr(url, "://");
    struct url *server = &settings->http.server;

    if (!after_scheme || !url_parse(url, arena, server, error))
        return error_set(error, "%s is not a URL that starts with http:// or https://",
                         endpoint.name);

    const char *authority = after_scheme + strlen("://");
    const char *path = authority + strcspn(authority, "/?#");

    if (memchr(authority, '@', (size_t)(path - authority)))
        return error_set(error, "%s has a user; put credentials in OTEL_EXPORTER_OTLP_HEADERS",
                         endpoint.name);
    settings->path = strstr(endpoint.name, "TRACES")
                         ? path
                         : arena_format(arena, "%s/v1/traces", server->prefix);
    server->prefix = "";
    return true;
}

static bool read_pem(const char *suffix, struct arena *arena, const char **pem, struct error *error)
{
    struct variable path = exporter_variable(arena, suffix);
    struct source source = {0};

    if (!path.value)
        return true;
    if (source_open(&source, path.value, error))
        *pem = arena_copy_bytes(arena, source.length ? source.bytes : "", source.length);
    source_close(&source);
    if (!*pem)
        return error_wrap(error, "%s", path.name);
    return strstr(*pem, "-----BEGIN ") || error_set(error, "%s names no PEM file", path.name);
}

static bool read_tls(struct trace_settings *settings, struct arena *arena, struct error *error)
{
    if (!read_pem("CERTIFICATE", arena, &settings->http.authority, error) ||
        !read_pem("CLIENT_CERTIFICATE", arena, &settings->certificate, error) ||
        !read_pem("CLIENT_KEY", arena, &settings->key, error))
        return false;
    return !settings->certificate == !settings->key ||
           error_set(error, "OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE and _CLIENT_KEY go together");
}

static void read_resource(struct attributes *resource, struct arena *arena)
{
    const char *service = variable(arena, "OTEL_SERVICE_NAME").value;
    struct attributes given = {0};
    struct error error;

    set_attribute(resource, arena, "service.name", "berth");
    set_attribute(resource, arena, "service.version", BERTH_VERSION);
    if (!read_pairs(variable(arena, "OTEL_RESOURCE_ATTRIBUTES"), arena, &given, &error)) {
        log_warning("%s, so the variable is ignored", error.message);
        given.count = 0;
    }
    VECTOR_EACH (pair, &given)
        set_attribute(resource, arena, pair->key, pair->text);
    if (service)
        set_attribute(resource, arena, "service.name", service);
}

static double read_ratio(struct variable argument)
{
    char *end = NULL;
    double ratio = argument.value ? strtod(argument.value, &end) : 1;

    if (!(end && *end) && ratio >= 0 && ratio <= 1)
        return ratio;
    log_warning("%s must be a number from 0 to 1, so 1 is used", argument.name);
    return 1;
}

/* No trace has a parent outside berth, so a parent-based sampler is its root sampler. */
static double read_sampler(struct arena *arena)
{
    struct variable sampler = variable(arena, "OTEL_TRACES_SAMPLER");

    if (says(sampler, "always_off") || says(sampler, "parentbased_always_off"))
        return 0;
    if (says(sampler, "traceidratio") || says(sampler, "parentbased_traceidratio"))
        return read_ratio(variable(arena, "OTEL_TRACES_SAMPLER_ARG"));
    if (sampler.value && !says(sampler, "always_on") && !says(sampler, "parentbased_always_on"))
        log_warning("%s is %s, which berth lacks, so always_on is used", sampler.name,
                    sampler.value);
    return 1;
}

static void read_limits(struct trace_settings *settings, struct arena *arena)
{
    int64_t queue = read_number(variable(arena, "OTEL_BSP_MAX_QUEUE_SIZE"), 16384, MAX_SPANS);
    int64_t batch = read_number(variable(arena, "OTEL_BSP_MAX_EXPORT_BATCH_SIZE"), 512, MAX_SPANS);

    settings->timeout = read_number(exporter_variable(arena, "TIMEOUT"), SECONDS(10), MAX_MILLIS);
    settings->delay =
        read_number(variable(arena, "OTEL_BSP_SCHEDULE_DELAY"), SECONDS(5), MAX_MILLIS);
    settings->queue_spans = (size_t)queue;
    settings->batch_spans = (size_t)MIN(batch, queue);
}

static bool is_asked_for(struct arena *arena)
{
    struct variable exporter = variable(arena, "OTEL_TRACES_EXPORTER");

    if (says(variable(arena, "OTEL_SDK_DISABLED"), "true") || says(exporter, "none"))
        return false;
    if (!exporter.value)
        return exporter_variable(arena, "ENDPOINT").value != NULL;
    if (!says(exporter, "otlp"))
        log_warning("traces are off: %s is %s, and berth has only otlp", exporter.name,
                    exporter.value);
    return says(exporter, "otlp");
}

bool trace_settings_read(struct trace_settings *settings, struct arena *arena)
{
    struct error error;

    *settings = (struct trace_settings){0};
    if (!is_asked_for(arena))
        return false;
    if (!read_endpoint(settings, arena, &error) || !read_protocol(settings, arena, &error) ||
        !read_headers(settings, arena, &error) || !read_tls(settings, arena, &error)) {
        log_warning("traces are off: %s", error.message);
        return false;
    }
    read_resource(&settings->resource, arena);
    read_limits(settings, arena);
    settings->sampled_share = read_sampler(arena);
    return settings->sampled_share > 0;
}
