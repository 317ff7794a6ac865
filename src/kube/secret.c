#include "kube/secret.h"

#include <ctype.h>
#include <errno.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdio.h>

enum {
    MAX_SECRET_BYTES = 4 << 20
};

/* With no passphrase at all, OpenSSL would prompt for one. */
static char empty_passphrase[] = "";

char *secret_read_file(struct arena *arena, const char *path, struct error *error)
{
    FILE *file = fopen(path, "re");

    if (!file) {
        error_set(error, "can't read %s: %s", path, strerror(errno));
        return NULL;
    }

    char *bytes = xmalloc(MAX_SECRET_BYTES);
    size_t length = fread(bytes, 1, MAX_SECRET_BYTES, file);
    char *content = NULL;

    if (ferror(file))
        error_set(error, "can't read %s: %s", path, strerror(errno));
    else if (length == MAX_SECRET_BYTES)
        error_set(error, "%s is larger than %d MiB", path, MAX_SECRET_BYTES >> 20);
    else
        content = arena_copy_bytes(arena, bytes, length);
    free(bytes);
    fclose(file);
    return content;
}

char *secret_encode_base64(struct arena *arena, const char *string)
{
    size_t length = strlen(string);
    unsigned char *encoded = arena_alloc(arena, (length + 2) / 3 * 4 + 1, 1);

    EVP_EncodeBlock(encoded, (const unsigned char *)string, (int)length);
    return (char *)encoded;
}

char *secret_clean_token(struct arena *arena, const char *token, struct error *error)
{
    const char *start = token + strspn(token, " \t\r\n");
    size_t length = strlen(start);

    while (length && isspace((unsigned char)start[length - 1]))
        length--;
    if (!length) {
        error_set(error, "the token is empty");
        return NULL;
    }
    for (size_t i = 0; i < length; i++) {
        if (!isprint((unsigned char)start[i])) {
            error_set(error, "the token is not one line of ASCII");
            return NULL;
        }
    }
    return arena_copy_bytes(arena, start, length);
}

static X509 *parse_certificate(const char *pem, struct error *error)
{
    BIO *input = BIO_new_mem_buf(pem, -1);
    X509 *certificate = PEM_read_bio_X509(input, NULL, NULL, empty_passphrase);

    BIO_free(input);
    ERR_clear_error();
    if (!certificate)
        error_set(error, "the certificate is not in PEM form");
    return certificate;
}

bool secret_check_certificate(const char *certificate, struct error *error)
{
    X509 *parsed = parse_certificate(certificate, error);
    bool valid = parsed != NULL;

    X509_free(parsed);
    return valid;
}

bool secret_check_key_pair(const char *certificate, const char *key, struct error *error)
{
    X509 *parsed_certificate = parse_certificate(certificate, error);

    if (!parsed_certificate)
        return false;

    BIO *input = BIO_new_mem_buf(key, -1);
    EVP_PKEY *parsed_key = PEM_read_bio_PrivateKey(input, NULL, NULL, empty_passphrase);
    bool valid = parsed_key && X509_check_private_key(parsed_certificate, parsed_key) == 1;

    if (!parsed_key)
        error_set(error, "the key is not in unencrypted PEM form");
    else if (!valid)
        error_set(error, "the key does not belong to the certificate");
    EVP_PKEY_free(parsed_key);
    BIO_free(input);
    X509_free(parsed_certificate);
    ERR_clear_error();
    return valid;
}
