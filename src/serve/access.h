/* access.h - who may ask what: Kubernetes judges a request's bearer token.
 *
 * A TokenReview names the user, and a SubjectAccessReview asks whether that user may use the path,
 * after ACCESS_PREFIX, as a non-resource URL. Verdicts are remembered briefly, by a digest of
 * token, method and path. Reviews are bounded in rate and number, and when in doubt the answer is
 * no.
 */
#pragma once

#include "kube/client.h"
#include "net/exchange.h"

/* Kubernetes lets every user get the API server's own /api and all beneath it. */
#define ACCESS_PREFIX "/berth"

struct access;

struct access_verdict {
    int status;          /* 200, 401, 403, 429 or 503 */
    const char *message; /* unless it is 200; borrowed for the call */
};

typedef void (*access_callback)(void *context, const struct access_verdict *verdict);

/* Borrows the client. */
struct access *access_create(struct kube_client *client);
/* Every reply must have ended. Accepts NULL. */
void access_destroy(struct access *access);
/* Calls back once, perhaps before it returns, unless the reply ends first. */
void access_check(struct access *access, const struct request *request, struct http_reply *reply,
                  access_callback on_verdict, void *context);

/* Whether a Host header is one that another site's page could not have made a browser send here,
 * by pointing its own name at loopback: an address, localhost, or the name that is listened on. */
bool access_host_is_safe(const char *header, const char *listen_host);
