/* url.h - the parts of a server's URL, and the proxy that the environment gives it. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/text.h"

struct url {
    bool secure;
    const char *host; /* an IPv6 address keeps its brackets */
    const char *port;
    const char *prefix; /* the path, with no slash at its end */
};

/* Takes http and https; with no scheme, https. The parts belong to the arena. */
bool url_parse(const char *string, struct arena *arena, struct url *out, struct error *error);
/* Appends the string with everything but unreserved characters percent-encoded. */
void url_append_escaped(struct text *url, const char *string);

/* HTTPS_PROXY or HTTP_PROXY, in either case. NULL if it is unset, if NO_PROXY covers the server,
 * or if the server is on loopback, as with kubectl. */
const char *url_environment_proxy(const struct url *url);
/* True if a comma-separated list of "*", domains, addresses and CIDR blocks covers the server.
 * Domains and addresses may have a port. */
bool url_in_host_list(const struct url *url, const char *list);
