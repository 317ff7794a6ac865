/* secret.h - reading and checking tokens, certificates and keys. No error quotes a secret. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* The results belong to the arena, and are NULL on failure. */
char *secret_read_file(struct arena *arena, const char *path, struct error *error);
/* The token without the white space around it. Fails if it could not go in a header. */
char *secret_clean_token(struct arena *arena, const char *token, struct error *error);
NEVER_NULL char *secret_encode_base64(struct arena *arena, const char *string);

/* Fails unless the text holds a PEM certificate. */
bool secret_check_certificate(const char *certificate, struct error *error);
/* Fails unless both are PEM, and the key is the certificate's. */
bool secret_check_key_pair(const char *certificate, const char *key, struct error *error);
