#include "net/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/vector.h"

struct watched_file {
    const char *path;
    struct stat seen;
};

struct tls {
    struct watched_file certificate;
    struct watched_file key;
    SSL_CTX *context;
};

/* It follows links, which is how the kubelet swaps a mounted Secret. */
static bool has_changed(struct watched_file *file)
{
    struct stat before = file->seen;
    struct stat *now = &file->seen;

    if (stat(file->path, now) != 0)
        *now = (struct stat){0};
    return now->st_ino != before.st_ino || now->st_size != before.st_size ||
           now->st_ctim.tv_sec != before.st_ctim.tv_sec ||
           now->st_ctim.tv_nsec != before.st_ctim.tv_nsec;
}

static bool either_has_changed(struct tls *tls)
{
    bool certificate_changed = has_changed(&tls->certificate);

    return has_changed(&tls->key) || certificate_changed;
}

static bool refuse_file(const char *path, const char *wanted, struct error *error)
{
    unsigned long code = ERR_peek_error();
    const char *cause = ERR_GET_LIB(code) == ERR_LIB_SYS ? strerror(ERR_GET_REASON(code))
                                                         : ERR_reason_error_string(code);

    ERR_clear_error();
    return error_set(error, "can't use %s as %s: %s", path, wanted, cause ? cause : "bad content");
}

static bool read_pair(const struct tls *tls, SSL_CTX *context, struct error *error)
{
    ERR_clear_error();
    if (SSL_CTX_use_certificate_chain_file(context, tls->certificate.path) != 1)
        return refuse_file(tls->certificate.path, "a PEM certificate", error);
    if (SSL_CTX_use_PrivateKey_file(context, tls->key.path, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return refuse_file(tls->key.path, "the certificate's unencrypted PEM key", error);
    return true;
}

static bool load(struct tls *tls, struct error *error)
{
    static char no_passphrase[] = "";
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());

    if (!context)
        return error_set(error, "OpenSSL can't be set up");
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    /* Otherwise an encrypted key would stop the loop at a prompt. */
    SSL_CTX_set_default_passwd_cb_userdata(context, no_passphrase);
    if (!read_pair(tls, context, error)) {
        SSL_CTX_free(context);
        return false;
    }
    SSL_CTX_free(tls->context); /* its sessions hold references of their own */
    tls->context = context;
    return true;
}

struct tls *tls_create(const char *certificate_path, const char *key_path, struct error *error)
{
    struct tls *tls = xmalloc(sizeof(*tls));

    *tls = (struct tls){.certificate.path = certificate_path, .key.path = key_path};
    either_has_changed(tls);
    if (load(tls, error))
        return tls;
    tls_destroy(tls);
    return NULL;
}

void tls_destroy(struct tls *tls)
{
    if (!tls)
        return;
    SSL_CTX_free(tls->context);
    free(tls);
}

struct ssl_st *tls_new_session(struct tls *tls)
{
    struct error error;

    if (either_has_changed(tls)) {
        if (load(tls, &error))
            log_info("serving the new certificate in %s", tls->certificate.path);
        else
            log_warning("keeping the last certificate: %s", error.message);
    }
    return SSL_new(tls->context);
}
