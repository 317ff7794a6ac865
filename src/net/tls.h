/* tls.h - a server's certificate and key, read again when their files change. */
#pragma once

#include "base/error.h"

struct tls;
struct ssl_st;

/* Borrows the paths of two PEM files. The first may hold a chain. */
struct tls *tls_create(const char *certificate_path, const char *key_path, struct error *error);
/* Accepts NULL. */
void tls_destroy(struct tls *tls);
/* A session for a new connection, which the caller owns. If the files have changed into something
 * unusable, it warns and keeps to the last good pair. */
struct ssl_st *tls_new_session(struct tls *tls);
