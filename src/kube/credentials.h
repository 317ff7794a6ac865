/* credentials.h - the user's current token and certificate, kept fresh.
 *
 * Files are read again every 50 seconds and after a 401; if that fails, the old content stays. An
 * exec plugin is run when its answer expires, and after a 401.
 */
#pragma once

#include "kube/config.h"

struct credentials;

/* Says that a plugin has finished. The failure is NULL if the credentials are now usable. */
typedef void (*credentials_callback)(void *context, const char *failure);

/* Borrows the user and the HTTP client, whose certificate it keeps set. Fails if a token file
 * can't be read and there is no other token. */
struct credentials *credentials_create(struct loop *loop, const struct kube_user *user,
                                       struct http_client *http, credentials_callback on_fetched,
                                       void *context, struct error *error);
/* Accepts NULL. */
void credentials_destroy(struct credentials *credentials);

/* Renews what is due. If it gives false, wait for the callback. */
bool credentials_ready(struct credentials *credentials);
/* The Authorization header, or NULL. Borrowed until the next renewal. */
const char *credentials_header(const struct credentials *credentials);
/* Counts renewals, so that late refusals of old credentials don't discard new ones. */
uint64_t credentials_generation(const struct credentials *credentials);
void credentials_refused(struct credentials *credentials, uint64_t generation);
