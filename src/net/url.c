#include "net/url.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <curl/curl.h>
#include <limits.h>
#include <strings.h>

static char *url_part(CURLU *parsed, CURLUPart part, struct arena *arena)
{
    char *found = NULL;

    curl_url_get(parsed, part, &found, CURLU_DEFAULT_PORT);

    char *copy = arena_copy(arena, found ? found : "");

    curl_free(found);
    return copy;
}

bool url_parse(const char *string, struct arena *arena, struct url *out, struct error *error)
{
    CURLU *parsed = curl_url();
    bool valid = curl_url_set(parsed, CURLUPART_URL, string, CURLU_DEFAULT_SCHEME) == CURLUE_OK;
    const char *scheme = url_part(parsed, CURLUPART_SCHEME, arena);
    char *path = url_part(parsed, CURLUPART_PATH, arena);

    for (size_t length = strlen(path); length && path[length - 1] == '/'; length--)
        path[length - 1] = '\0';
    *out = (struct url){
        .secure = string_equal(scheme, "https"),
        .host = url_part(parsed, CURLUPART_HOST, arena),
        .port = url_part(parsed, CURLUPART_PORT, arena),
        .prefix = path,
    };
    curl_url_cleanup(parsed);
    if (!valid || !(out->secure || string_equal(scheme, "http")))
        return error_set(error, "\"%s\" is not an http or https URL", string);
    return true;
}

void url_append_escaped(struct text *url, const char *string)
{
    for (const char *at = string; *at; at++) {
        if (isalnum((unsigned char)*at) || strchr("-._~", *at))
            text_append_char(url, *at);
        else
            text_format(url, "%%%02X", (unsigned char)*at);
    }
}

struct address {
    unsigned char bytes[sizeof(struct in6_addr)];
    long bits; /* 0 if the host is not an address */
};

static struct address address_of(const char *host)
{
    struct address address = {0};
    char *bare = *host == '[' ? xstrndup(host + 1, strcspn(host + 1, "]")) : xstrdup(host);

    if (inet_pton(AF_INET, bare, address.bytes) == 1)
        address.bits = 32;
    else if (inet_pton(AF_INET6, bare, address.bytes) == 1)
        address.bits = 128;
    free(bare);
    return address;
}

static bool in_block(const struct address *address, const struct address *block, long bits)
{
    if (address->bits != block->bits || bits < 0 || bits > block->bits)
        return false;
    for (long bit = 0; bit < bits; bit++) {
        long byte = bit / CHAR_BIT;

        if ((address->bytes[byte] ^ block->bytes[byte]) & (0x80 >> bit % CHAR_BIT))
            return false;
    }
    return true;
}

/* "example.com" covers itself and its subdomains; ".example.com" and "*.example.com" only those. */
static bool in_domain(const char *host, const char *domain)
{
    if (*domain == '*')
        domain++;

    size_t host_length = strlen(host);
    size_t length = strlen(domain);

    if (length > host_length || strcasecmp(host + host_length - length, domain) != 0)
        return false;
    return length == host_length || *domain == '.' || host[host_length - length - 1] == '.';
}

/* Cuts the entry up as it goes. */
static bool entry_covers(char *entry, const struct url *url)
{
    char *slash = strchr(entry, '/');
    char *colon = strrchr(entry, ':');

    if (string_equal(entry, "*"))
        return true;
    if (slash) {
        *slash = '\0';
    } else if (colon && (colon == strchr(entry, ':') || colon[-1] == ']')) {
        if (!string_equal(colon + 1, url->port))
            return false;
        *colon = '\0';
    }

    struct address address = address_of(url->host);
    struct address block = address_of(entry);

    if (block.bits)
        return in_block(&address, &block, slash ? strtol(slash + 1, NULL, 10) : block.bits);
    return !address.bits && in_domain(url->host, entry);
}

bool url_in_host_list(const struct url *url, const char *list)
{
    char *copy = xstrdup(list);
    char *rest = NULL;
    char *entry = strtok_r(copy, ", ", &rest);

    while (entry && !entry_covers(entry, url))
        entry = strtok_r(NULL, ", ", &rest);

    bool covered = entry != NULL;

    free(copy);
    return covered;
}

static const char *either_variable(const char *upper, const char *lower)
{
    const char *value = getenv(upper);

    if (!value || !*value)
        value = getenv(lower);
    return value && *value ? value : NULL;
}

const char *url_environment_proxy(const struct url *url)
{
    const char *exempt = either_variable("NO_PROXY", "no_proxy");

    if (url_in_host_list(url, "localhost,127.0.0.0/8,::1") ||
        (exempt && url_in_host_list(url, exempt)))
        return NULL;
    return url->secure ? either_variable("HTTPS_PROXY", "https_proxy")
                       : either_variable("HTTP_PROXY", "http_proxy");
}
