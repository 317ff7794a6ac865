/* client.h - requests to the API server, with credentials. The rules of net/http.h apply.
 * While an exec plugin runs, requests wait for it; if it fails, they fail unsent. */
#pragma once

#include "kube/config.h"

struct kube_client;
struct kube_call;

/* Borrows the config. */
struct kube_client *kube_client_create(struct loop *loop, const struct kube_config *config,
                                       struct error *error);
/* Every call must be over. Accepts NULL. */
void kube_client_destroy(struct kube_client *client);
struct loop *kube_client_loop(const struct kube_client *client);

/* Copies the request, but for its method and headers, which must be constants. */
struct kube_call *kube_send(struct kube_client *client, const struct http_request *request);
/* Accepts NULL. */
void kube_cancel(struct kube_call *call);

static inline bool kube_succeeded(const struct http_response *response)
{
    return response->status >= 200 && response->status < 300;
}

/* True if the same request may well succeed later. */
bool kube_is_transient(const struct http_response *response);
/* For such a failure: whether the server may have carried the request out nonetheless. */
bool kube_may_have_landed(const struct http_response *response);
/* Says why a request failed, in the server's words if it gave any. A refusal by RBAC starts with
 * "missing permission". */
void kube_explain(const struct http_response *response, struct error *out);
